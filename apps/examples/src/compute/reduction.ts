// A sum: each thread adds a stride of the array, each subgroup adds its threads, and atomics add the subgroups.
import { atomicAdd, f32, kernel, subgroupAdd, subgroupLane } from "@texelate/dsl";
import type { Device, DeviceArray, HostArray, Thread } from "@texelate/dsl";

const WORKGROUP = 256;
const MOST_WORKGROUPS = 1024;
const VALUES_PER_THREAD = 32;

const addUp = kernel(
  (thread: Thread, values: DeviceArray<f32>, total: DeviceArray<f32>) => {
    let own = 0.0;
    for (let i = thread.id.x; i < values.length; i += thread.count.x) own += values[i];
    const subtotal = subgroupAdd(own);
    if (subgroupLane() === 0) atomicAdd(total, 0, subtotal);
  },
  { workgroup: WORKGROUP },
);

export async function sum(device: Device, values: HostArray<f32>): Promise<number> {
  using total = device.array(f32, 1);
  const workgroups = Math.min(Math.ceil(values.length / (WORKGROUP * VALUES_PER_THREAD)), MOST_WORKGROUPS);
  device.run(workgroups * WORKGROUP, addUp(values, total));
  return (await total.read())[0];
}

export default async function run(device: Device): Promise<string> {
  const strips = 1_000_000;
  const areas = Float32Array.from({ length: strips }, (_, i) => 4 / (1 + ((i + 0.5) / strips) ** 2) / strips);
  using values = device.array(f32, areas);
  return `A million strips under 4 / (1 + x²) add up to ${(await sum(device, values)).toFixed(5)}.`;
}
