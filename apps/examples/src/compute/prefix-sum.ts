// A prefix sum of any length: workgroups scan their own parts, and the parts' totals are scanned in turn.
import { barrier, i32, kernel, shared, subgroupInclusiveAdd, u32 } from "@texelate/dsl";
import type { Device, DeviceArray, HostArray, Thread } from "@texelate/dsl";

const PART = 256;
const SUBGROUP = 32;

const scanParts = kernel(
  (thread: Thread, values: DeviceArray<u32>, totals: DeviceArray<u32>) => {
    const subtotals = shared(u32, PART / SUBGROUP);
    const i = thread.id.x;
    const subgroup = i32(thread.local.x / SUBGROUP);
    let sum = subgroupInclusiveAdd(i < values.length ? values[i] : u32(0));
    if (i % SUBGROUP === SUBGROUP - 1) subtotals[subgroup] = sum;
    barrier();
    for (let earlier = 0; earlier < subgroup; earlier++) sum += subtotals[earlier];
    if (i < values.length) values[i] = sum;
    if (thread.local.x === PART - 1) totals[thread.group.x] = sum;
  },
  { workgroup: PART },
);

const addEarlierParts = kernel((thread: Thread, values: DeviceArray<u32>, totals: DeviceArray<u32>) => {
  values[PART + thread.id.x] += totals[i32(thread.id.x / PART)];
});

/** Replaces each value by the sum of itself and all before it. */
export function prefixSum(device: Device, values: HostArray<u32>): void {
  using totals = device.array(u32, Math.ceil(values.length / PART));
  device.run(values.length, scanParts(values, totals));
  if (totals.length === 1) return;
  prefixSum(device, totals);
  device.run(values.length - PART, addEarlierParts(values, totals));
}

export default async function run(device: Device): Promise<string> {
  using values = device.array(u32, new Uint32Array(1_000_000).fill(3));
  prefixSum(device, values);
  return `The running sum of a million threes ends ${(await values.read(values.length - 3)).join(", ")}.`;
}
