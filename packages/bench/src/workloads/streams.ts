import { barrier, f32, fn, kernel, shared, subgroupAdd, vec4 } from "@texelate/dsl";
import type { DeviceArray, Thread, Vec4 } from "@texelate/dsl";
import { randomFloats } from "../data.js";
import type { Workload } from "./workload.js";

const FACTOR = 0.75;

const addScaled = kernel(({ id }: Thread, a: f32, x: DeviceArray<f32>, y: DeviceArray<f32>) => {
  y[id.x] += a * x[id.x];
});

export const saxpy: Workload = {
  id: "saxpy",
  title: "saxpy over 1 GiB",
  usesTextures: false,
  create(shrink) {
    const length = 2 ** 27 / shrink ** 2;
    const [x, y] = [randomFloats(length, 1), randomFloats(length, 2)];
    return {
      length,
      tolerance: 1e-6,
      bytes: length * 12,
      samples: 0,
      expected: (index) => FACTOR * x[index] + y[index],
      setUp(device) {
        const sums = device.array(f32, y);
        const call = addScaled(FACTOR, device.array(f32, x), sums);
        return { queue: () => device.run(length, call), read: () => sums.read(), explain: () => device.explain(call) };
      },
    };
  },
};

const GROUP = 256;
const VECTORS_PER_THREAD = 32;

/** Writes the sum of a workgroup's values to the workgroup's element of `sums`. */
const storeGroupSum = fn(({ local, group }: Thread, value: f32, sums: DeviceArray<f32>) => {
  const partials = shared(f32, GROUP / 32);
  const partial = subgroupAdd(value);
  if (local.x % 32 === 0) partials[local.x >> 5] = partial;
  barrier();
  let sum = 0.0;
  for (let i = 0; i < GROUP / 32; i++) sum += partials[i];
  if (local.x === 0) sums[group.x] = sum;
});

const addBlocks = kernel(
  (thread: Thread, values: DeviceArray<Vec4>, sums: DeviceArray<f32>) => {
    const first = thread.group.x * VECTORS_PER_THREAD * GROUP + thread.local.x;
    let own = vec4(0);
    for (let i = 0; i < VECTORS_PER_THREAD; i++) own = vec4(own + values[first + i * GROUP]);
    storeGroupSum(thread, own.x + own.y + own.z + own.w, sums);
  },
  { workgroup: GROUP },
);

const addSums = kernel(
  (thread: Thread, sums: DeviceArray<f32>, total: DeviceArray<f32>) => {
    let own = 0.0;
    for (let i = thread.local.x; i < sums.length; i += GROUP) own += sums[i];
    storeGroupSum(thread, own, total);
  },
  { workgroup: GROUP },
);

export const sum: Workload = {
  id: "sum",
  title: "Sum of 1 GiB",
  usesTextures: false,
  create(shrink) {
    const values = randomFloats(2 ** 28 / shrink ** 2, 1);
    let exact = 0;
    for (let i = 0; i < values.length; i++) exact += values[i];
    return {
      length: 1,
      tolerance: exact * 2e-5,
      bytes: values.byteLength,
      samples: 0,
      expected: () => exact,
      setUp(device) {
        const total = device.array(f32, 1);
        const sums = device.array(f32, Math.ceil(values.length / 4 / VECTORS_PER_THREAD / GROUP));
        const call = addBlocks(device.array(vec4, values), sums);
        return {
          queue() {
            device.run(sums.length * GROUP, call);
            device.run(GROUP, addSums(sums, total));
          },
          read: () => total.read(),
          explain: () => device.explain(call),
        };
      },
    };
  },
};
