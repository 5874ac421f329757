import { f16, f32, fn, i16, i32, struct, u32, u8, vec3, type Infer } from "@texelate/dsl";
import { compact, scan, sort } from "@texelate/ops";
import { quickOn } from "../../conformance/test/harness/quick.js";
import { conform, expect, expectClose, expectRefusal, FULL, seeded } from "./support.js";

const indices = (length: number) => Array.from({ length }, (_, i) => i);

function runningSums(values: ArrayLike<number>, exclusive = false): number[] {
  let sum = 0;
  return Array.from(values, (value) => (sum += value) - (exclusive ? value : 0));
}

conform(
  "scan wraps integers, at lengths on both sides of a tile's",
  async (device) => {
    for (const length of [0, 1, 255, 3840, 3841, 4096, 4097, 20_000]) {
      const data = Uint32Array.from({ length }, seeded(length).bits);
      using sums = scan(device, device.array(u32, data));
      expectClose(await sums.read(), Uint32Array.from(runningSums(data)));
    }
  },
  quickOn("simd"),
);

conform(
  "scan widens bytes, and can be exclusive and reversed",
  async (device) => {
    const data = seeded("bytes").bytes(9001);
    const sums = scan(device, device.array(u8, data).view(3), { exclusive: true, reverse: true });
    expect(sums.element).toBe(i32);
    expectClose(await sums.read(), runningSums(data.slice(3).reverse(), true).reverse());
  },
  quickOn("js"),
);

conform(
  "scan takes vectors",
  async (device) => {
    const length = FULL ? 600_000 : 2000;
    const data = Float32Array.from({ length: 3 * length }, (_, i) => [1, -2, 0.5][i % 3]);
    const want = data.map((value, i) => value * (Math.floor(i / 3) + 1));
    expectClose(await scan(device, device.array(vec3, data)).read(), want);
  },
  quickOn("js"),
);

conform(
  "a scan of floats stays accurate, and an infinity spoils only what follows it",
  async (device) => {
    const data = new Float32Array(30_000).fill(0.7).with(29_000, Infinity);
    const sums = await scan(device, device.array(f32, data)).read();
    expectClose(sums.subarray(0, 29_000), runningSums(data).slice(0, 29_000), (want) => want * 1e-6);
    expect(sums.subarray(29_000).some(Number.isFinite)).toBe(false);
  },
  quickOn("simd"),
);

conform(
  "sort orders unsigned keys, and a recording of it sorts what is there then",
  async (device) => {
    for (const length of [0, 1, 3329, 10_000]) {
      const data = Uint32Array.from({ length }, seeded(length).bits).fill(0xffffffff, 5, 9);
      using keys = device.array(u32, length);
      using recording = device.record(() => sort(device, keys));
      keys.write(data);
      recording.replay();
      expectClose(await keys.read(), data.toSorted());
    }
  },
  quickOn("simd"),
);

conform(
  "sort is stable, puts NaN last and takes both zeros as equal",
  async (device) => {
    const special = [NaN, -0, 0, Infinity, -Infinity, 1e-30, -1e-30];
    const random = seeded("floats");
    const data = Float32Array.from({ length: 5000 }, (_, i) => (i % 3 ? random.between(-9, 9) : random.pick(special)));
    new Int32Array(data.buffer)[1] = -1; // A NaN with its sign set.
    const [keys, values] = [device.array(f32, data), device.array(i32, indices(data.length))];
    sort(device, keys, { values });
    const isNaN = (i: number) => Number(Number.isNaN(data[i]));
    const order = indices(data.length).sort((a, b) => isNaN(a) - isNaN(b) || data[a] - data[b] || 0);
    expectClose(await values.read(), order);
    expectClose(
      await keys.read(),
      order.map((i) => data[i]),
    );
  },
  quickOn("simd", "nvrtc"),
);

const Hit = struct({ place: vec3, id: i32 });
const hit = (id: number) => ({ place: [id, 0.5, -id], id });

conform(
  "sort takes small signed keys with structs, and leaves what is outside a view",
  async (device) => {
    const data = [9, 300, -32768, 32767, -1, 300, 0, -9];
    const [keys, values] = [device.array(i16, data), device.array(Hit, indices(6).map(hit))];
    sort(device, keys.view(1, 6), { values });
    expectClose(await keys.read(), [9, -32768, -1, 0, 300, 300, 32767, -9]);
    expect(await values.readValues()).toEqual([1, 3, 5, 0, 4, 2].map(hit));
  },
  quickOn("js"),
);

if (FULL) {
  conform("sort takes every other kind of key", async (device) => {
    for (const element of [u8, i32, f16]) {
      const { whole } = seeded("kinds");
      const data = indices(7001).map(() => whole(element === u8 ? 0 : -255, 255));
      const keys = device.array(element as typeof i32, data);
      sort(device, keys);
      expectClose(
        (await keys.readValues()) as number[],
        data.toSorted((a, b) => a - b),
      );
    }
  });
}

const isAbove = fn((value: f32, least: f32) => value > least);

conform(
  "compact keeps the order, and takes a threshold as an argument",
  async (device) => {
    for (const [length, least] of [
      [0, 0],
      [10_000, 0.7],
      [10_000, 2],
      [3841, -1],
    ]) {
      const { between } = seeded(length);
      const data = Float32Array.from({ length }, () => between(0, 1));
      const { kept, count } = compact(device, device.array(f32, data), isAbove, least);
      const want = data.filter((value) => value > least);
      expectClose(await count.read(), [want.length]);
      expectClose(await kept.read(0, want.length), want);
    }
  },
  quickOn("simd"),
);

conform(
  "compact compares integers with a whole number exactly, and with a fraction too",
  async (device) => {
    const isAtMost = fn((value, most) => value <= most);
    for (const [element, data, most, count] of [
      [u32, [4_000_000_000, 4_000_000_001, 4_000_000_002], 4_000_000_001, 2],
      [i32, [-123_456_790, -123_456_789, -123_456_788], -123_456_789, 2],
      [u8, [1, 2, 3], 1.5, 1],
    ] as const) {
      expectClose(await compact(device, device.array(element as typeof i32, data), isAtMost, most).count.read(), [
        count,
      ]);
    }
  },
  quickOn("js"),
);

conform(
  "compact takes structs",
  async (device) => {
    const isOdd = fn((one: Infer<typeof Hit>) => one.id % 2 === 1);
    const { kept, count } = compact(device, device.array(Hit, indices(6).map(hit)), isOdd);
    expectClose(await count.read(), [3]);
    expect(await kept.readValues(0, 3)).toEqual([1, 3, 5].map(hit));
  },
  quickOn("js"),
);

conform(
  "operators on arrays name what they refuse",
  async (device) => {
    const [three, hits] = [device.array(f32, 3), device.array(Hit, 2)];
    await expectRefusal(() => scan(device, [1, 2] as never), "`values` must be an array from device.array()");
    await expectRefusal(() => scan(device, hits), "numbers or vectors");
    await expectRefusal(() => scan(device, three, { inclusive: true } as never), "exclusive, reverse");
    await expectRefusal(() => scan(three as never, three), "device must be");
    await expectRefusal(() => sort(device, device.array(vec3, 2)), "`keys` must be an array of single numbers");
    await expectRefusal(() => sort(device, three, { values: hits }), "`values` must be another array of 3");
    await expectRefusal(() => compact(device, three, 1 as never), "`keep` must be");
    await expectRefusal(() => compact(device, three, (value) => value > 0), "fn");
  },
  quickOn("js"),
);
