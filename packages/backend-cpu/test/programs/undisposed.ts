// Uses the pool, and ends without disposing of the device.
import { cpu } from "@texelate/backend-cpu";
import { atomicAdd, i32, kernel, type DeviceArray, type Thread } from "@texelate/dsl";

const count = kernel((thread: Thread, total: DeviceArray<i32>) => {
  for (let i = 0; i < thread.id.x % 3; i++) atomicAdd(total, 0, 1);
});

const totals = (["simd", "js"] as const).map(async (engine) => {
  const device = await cpu.open({ engine, threads: 2 });
  const total = device.array(i32, 1);
  device.run(30_000, count(total));
  return (await total.read())[0];
});
console.log(JSON.stringify(await Promise.all(totals)));
