import { onTestFinished } from "vitest";
import { webgpu } from "@texelate/backend-webgpu";
import { testNeeding } from "../../../test/support/needs.js";
import { findAdapter } from "../dist/adapter.js";

const probed = await webgpu.probe();
export const gpuTest = testNeeding("webgpu", probed.available ? undefined : probed.reason);

/** A device with no optional features and the default limits, and its GPUDevice. Both end with the test. */
export async function openBaseline() {
  const gpu = await (await findAdapter()).requestDevice();
  const device = await webgpu.open({ device: gpu });
  onTestFinished(async () => {
    await device.dispose();
    gpu.destroy();
  });
  return { gpu, device };
}
