// The SIMD engine takes short cuts where it knows how a vector's lanes differ. Plain JavaScript gives the answers.
import { barrier, f32, floor, fn, i32, ivec2, kernel, round, shared, texelKernel, u32, vec4 } from "@texelate/dsl";
import type { DeviceArray, Texel, Texture2D, Thread, Vec4 } from "@texelate/dsl";
import { expect, test } from "vitest";
import { cpu } from "../dist/index.js";

const device = await cpu.open({ threads: 1 });
const hash = (i: number): number => Math.imul(i * i + 7, 2654435761);
const noise = (length: number) => Uint8Array.from({ length }, (_, i) => hash(i) >>> 24);
const clamped = (index: number, length: number): number => Math.min(Math.max(index, 0), length - 1);
const tabulate = (width: number, height: number, of: (x: number, y: number) => number | number[]): number[] =>
  Array.from({ length: width * height }, (_, i) => of(i % width, Math.floor(i / width))).flat();

const PARTS = 14;

const takeApart = fn(({ id }: Thread, words: DeviceArray<i32>, to: DeviceArray<i32>): void => {
  const { x } = id;
  const word = words[x];
  const parts = [
    x >> 1,
    (x - 3) >> 1,
    (x + 6) >> 3,
    (3 * x + 1) & 7,
    (x - 5) & -8,
    i32(u32(x - 2) >>> 1),
    (x + 2147483645) >> 2,
    i32(x / 8) + (x % 4),
    words[x >> 1] + words[(x >> 2) + 60] + words[(x >> 1) - 2],
    words[x >> 5] >> (x & 31),
    word << (x & 31),
    word << (word >> 9),
    word >> (16 * (word & 1)),
    i32(u32(word) >>> (word & 36)),
  ];
  for (let part = 0; part < PARTS; part++) to[x * PARTS + part] = parts[part];
});

test.for([undefined, 8, 6])("shifts and masks of the id, in workgroups of %s", async (workgroup) => {
  const length = 72;
  const data = Int32Array.from({ length }, (_, i) => hash(i));
  const run = workgroup
    ? kernel((thread: Thread, words: DeviceArray<i32>, to: DeviceArray<i32>) => takeApart(thread, words, to), {
        workgroup,
      })
    : kernel((thread: Thread, words: DeviceArray<i32>, to: DeviceArray<i32>) => takeApart(thread, words, to));
  const count = workgroup ? length : length - 1;
  const to = device.array(i32, count * PARTS);
  device.run(count, run(device.array(i32, data), to));
  const at = (index: number): number => data[index] ?? 0;
  const expected = tabulate(count, 1, (x) => [
    x >> 1,
    (x - 3) >> 1,
    (x + 6) >> 3,
    (3 * x + 1) & 7,
    (x - 5) & -8,
    (x - 2) >>> 1,
    (x + 2147483645) >> 2,
    Math.floor(x / 8) + (x % 4),
    at(x >> 1) + at((x >> 2) + 60) + at((x >> 1) - 2),
    at(x >> 5) >> x,
    at(x) << x,
    at(x) << (at(x) >> 9),
    at(x) >> (16 * (at(x) & 1)),
    at(x) >>> (at(x) & 36),
  ]);
  expect(await to.read()).toEqual(Int32Array.from(expected));
});

const stretch = texelKernel((at: Texel, source: Texture2D<u32>) => {
  const { x, y } = at.xy;
  return source.load(ivec2(x >> 1, y)) + 256 * source.load(ivec2((x >> 2) - 1, y)) + 65536 * u32(x & 3);
});

test.for([75, 64, 18])("a stretched row of %i texels", async (width) => {
  const data = noise(36 * 2);
  const target = device.texture({ size: [width, 2], format: "r32uint" });
  const call = stretch(device.texture({ size: [36, 2], format: "r8uint", data }));
  expect(device.explain(call, target).decisions.join(" ")).toMatch(/Away from the edges/);
  device.render(target, call);
  const at = (x: number, y: number): number => data[36 * y + clamped(x, 36)];
  const expected = tabulate(width, 2, (x, y) => at(x >> 1, y) + 256 * at((x >> 2) - 1, y) + 65536 * (x & 3));
  expect([...(await target.read())]).toEqual(expected);
});

const count = texelKernel(({ xy }: Texel) => vec4(0, 500, 1000, 1500) + (xy.x + 50 * xy.y));
const turn = texelKernel((at: Texel, source: Texture2D<Vec4>) => source.load(at.xy).yxwz);

test.for(["rgba32float", "rgba16float"] as const)("texels of %s are written whole", async (format) => {
  const [first, second] = [0, 1].map(() => device.texture({ size: [23, 3], format }));
  device.render(first, count());
  device.render(second, turn(first));
  const expected = tabulate(23, 3, (x, y) => [500, 0, 1500, 1000].map((start) => start + x + 50 * y));
  expect([...(await second.read({ as: "float32" }))]).toEqual(expected);
});

const recode = texelKernel((at: Texel, source: Texture2D<f32>) => {
  const value = source.load(at.xy);
  return vec4(round(value * 255), i32(value * 255 + 0.5), i32(round(value * 254.4)), floor(value * 256));
});

test("only a texel that rounds back to its code is taken for that", async () => {
  const data = Uint8Array.from({ length: 256 }, (_, code) => code);
  const target = device.texture({ size: [256, 1], format: "rgba32float" });
  device.render(target, recode(device.texture({ size: [256, 1], format: "r8unorm", data })));
  const expected = tabulate(256, 1, (code) => [code, code, Math.round((code * 254.4) / 255), code < 255 ? code : 256]);
  expect([...(await target.read())]).toEqual(expected);
});

const byTiles = kernel(
  ({ id, local }: Thread, source: Texture2D<u32>, from: DeviceArray<i32>, to: DeviceArray<i32>, trips: i32) => {
    const cells = shared(i32, 16);
    let sum = i32(source.load(id.xy + ivec2(-3, 1)));
    for (let trip = 0; trip < Math.ceil(trips / 2); trip++) sum += from[(id.y + trip) * source.width + id.x + 5];
    cells[local.y * 8 + local.x] = sum;
    barrier();
    if (id.x < source.width) to[id.y * source.width + id.x] = sum + 1000 * cells[15 - local.y * 8 - local.x];
  },
  { workgroup: [8, 2] },
);

test.for([
  [53, 14, 5],
  [48, 8, 0],
  [5, 2, 3],
])("workgroups at the edges of %i×%i keep their clamps and checks", async ([width, height, trips]) => {
  const data = noise(width * height);
  const source = device.texture({ size: [width, height], format: "r8uint", data });
  const to = device.array(i32, width * height);
  const call = byTiles(source, device.array(i32, Int32Array.from(data)), to, trips);
  expect(device.explain(call).decisions.join(" ")).toMatch(/workgroups run with no clamps/);
  device.run([8 * Math.ceil(width / 8), height], call);
  function sumAt(x: number, y: number): number {
    let sum = data[clamped(y + 1, height) * width + clamped(x - 3, width)];
    for (let trip = 0; trip < trips / 2; trip++) sum += data[(y + trip) * width + x + 5] ?? 0;
    return sum;
  }
  expect([...(await to.read())]).toEqual(tabulate(width, height, (x, y) => sumAt(x, y) + 1000 * sumAt(x ^ 7, y ^ 1)));
});
