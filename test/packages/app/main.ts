import { cpu } from "@texelate/backend-cpu";
import { f32, fn, kernel, type DeviceArray, type Thread, type u32 } from "@texelate/dsl";
import { STEP } from "./constants.js";

const previous = fn((count: u32) => count - 1);

const fill = kernel((thread: Thread, out: DeviceArray<f32>, count: u32) => {
  const big = STEP * STEP;
  out[thread.id.x] = thread.id.x === 0 ? big : f32(previous(count) >>> 28);
});

export async function compute(): Promise<number[]> {
  const device = await cpu.open();
  const out = device.array(f32, 2);
  device.run(2, fill(out, 0));
  const values = [...(await out.read())];
  await device.dispose();
  return values;
}

console.log("kernel gave:", (await compute()).join(" "));
