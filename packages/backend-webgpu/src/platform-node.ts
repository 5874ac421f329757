// Finds WebGPU in Node.js, where Dawn provides it. platform-browser.ts has the same exports.
import { TexelateError } from "@texelate/dsl";

export const NO_ADAPTER_REMEDY =
  "Install a Vulkan, Metal or Direct3D 12 driver. With no GPU, install Chromium and point VK_ICD_FILENAMES at its vk_swiftshader_icd.json.";

// Dawn crashes if this is collected while a device lives.
let gpu: GPU | undefined;

export async function loadGpu(): Promise<GPU> {
  const dawn = await import("webgpu").catch((cause: Error) => {
    const message = `Dawn could not be loaded (${cause.message.split("\n")[0]}). Run \`npm install webgpu\`.`;
    throw new TexelateError("unavailable", message, { cause });
  });
  // Coarse timestamps protect browsers from timing attacks, and would make short kernels take no time.
  return (gpu ??= dawn.create(["disable-dawn-features=timestamp_quantization"]));
}
