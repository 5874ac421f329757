// Skips loudly where WebGPU or a browser is absent, unless TEXELATE_REQUIRE names it.
import { onTestFinished, test } from "vitest";
import { webgpu } from "@texelate/backend-webgpu";
import { findAdapter } from "../dist/adapter.js";

export function testNeeding(requirement: string, absence: string | undefined) {
  if (!absence) return test;
  if (process.env.TEXELATE_REQUIRE?.split(",").includes(requirement)) throw new Error(absence);
  console.warn(`Skipping tests that need ${requirement}: ${absence}`);
  return test.skip;
}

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
