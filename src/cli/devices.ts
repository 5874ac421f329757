import type { Backend } from "@texelate/dsl";
import { BACKENDS } from "../backends.js";
import { parse } from "./usage.js";

const NOTES = `cuda needs an NVIDIA GPU with its driver, and NVRTC from a CUDA toolkit, conda or pip.
bestDevice() takes the one that TEXELATE_BACKEND names, or else the first that is available and is not a GPU in software.`;

async function status(backend: Backend): Promise<string> {
  const probed = await backend.probe();
  if (!probed.available) return `unavailable: ${probed.reason}`;
  try {
    await using device = await backend.open();
    return `available: ${device.description}`;
  } catch (error) {
    return `unavailable: ${(error as Error).message}`;
  }
}

export async function devices(args: string[]): Promise<number> {
  parse({ args });
  for (const backend of BACKENDS) console.log(`${backend.name.padEnd(7)} ${await status(backend)}`);
  console.log(`\n${NOTES}`);
  return 0;
}
