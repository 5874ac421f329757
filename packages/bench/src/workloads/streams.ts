import { atomicAdd, barrier, f32, kernel, shared, subgroupAdd, vec4 } from "@texelate/dsl";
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

const clear = kernel((_: Thread, total: DeviceArray<f32>) => {
  total[0] = 0;
});

const addUp = kernel(
  ({ local, group }: Thread, values: DeviceArray<Vec4>, total: DeviceArray<f32>) => {
    const partials = shared(f32, GROUP / 32);
    let own = vec4(0);
    for (let i = 0; i < VECTORS_PER_THREAD; i++)
      own = vec4(own + values[(group.x * VECTORS_PER_THREAD + i) * GROUP + local.x]);
    const partial = subgroupAdd(own.x + own.y + own.z + own.w);
    if (local.x % 32 === 0) partials[local.x >> 5] = partial;
    barrier();
    if (local.x > 0) return;
    let sum = 0.0;
    for (let i = 0; i < GROUP / 32; i++) sum += partials[i];
    atomicAdd(total, 0, sum);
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
        const call = addUp(device.array(vec4, values), total);
        return {
          queue() {
            device.run(1, clear(total));
            device.run(Math.ceil(values.length / 4 / VECTORS_PER_THREAD / GROUP) * GROUP, call);
          },
          read: () => total.read(),
          explain: () => device.explain(call),
        };
      },
    };
  },
};
