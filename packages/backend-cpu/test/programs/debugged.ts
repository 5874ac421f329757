import { cpu } from "@texelate/backend-cpu";
import { fn, i32, kernel, type DeviceArray, type Thread } from "@texelate/dsl";

const triple = fn((value: i32) => {
  const tripled = value * 3;
  return tripled + 1; // breakpoint
});

const fill = kernel((thread: Thread, out: DeviceArray<i32>) => {
  const answer = triple(thread.id.x + 5);
  // oxlint-disable-next-line no-debugger
  debugger; // statement
  out[thread.id.x] = answer;
});

const device = await cpu.open({ engine: "js" });
device.run(1, fill(device.array(i32, 1)));
await device.finish();
