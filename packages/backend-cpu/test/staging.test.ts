// The SIMD engine works out what neighbouring ids share beforehand. That must not change a bit of any result.
import { clamp, exp, f32, ivec2, kernel, max, pow, sqrt, texelKernel, vec2, vec4 } from "@texelate/dsl";
import type { Device, DeviceArray, i32, Texel, Texture2D, Thread, Vec4 } from "@texelate/dsl";
import { overrideChoices } from "@texelate/dsl/internal";
import { expect, test } from "vitest";
import { cpu } from "../dist/index.js";

const [js, usual, tiled, unstaged] = await Promise.all(
  (["js", "simd", "simd", "simd"] as const).map((engine) => cpu.open({ engine, threads: 1 })),
);
overrideChoices(tiled, { schedule: () => ({ block: [43, 5, 1], perThread: [1, 1, 1], staged: true }) });
overrideChoices(unstaged, { schedule: () => ({ block: [1, 1, 1], perThread: [1, 1, 1], staged: false }) });

const noise = (length: number) => Uint8Array.from({ length }, (_, i) => Math.imul(i * i + 7, 2654435761) >>> 24);
const bitsOf = ({ buffer }: ArrayBufferView): Buffer => Buffer.from(buffer);

const SHARED = /neighbouring windows share/;
const SKEWED = /Two rows go through/;
const NESTED = /window inside a window/;
const MODES = ["clamp", "repeat", "mirror", "reflect101", "border"] as const;

/** No two orders of its taps give the same. */
const fading = texelKernel((at: Texel, source: Texture2D<Vec4>, r: i32) => {
  let sum = vec4(0);
  let taps = 0;
  for (let y = -r; y <= r; y++) {
    for (let x = -r; x <= 1; x++) sum = vec4(sum * 0.9 + source.load(at.xy + ivec2(x, y)) * (++taps & 3));
  }
  return sum / 30;
});

const upwards = texelKernel((at: Texel, source: Texture2D<f32>, r: i32) => {
  let sum = source.load(at.xy);
  for (let y = r; y > -r; y--) {
    for (let x = 0; x < 5; x++) {
      if (x === r) continue;
      sum = source.load(at.xy + ivec2(x, y)) * sqrt(x + 0.3 * (y + r + 1)) - sum * 0.3;
    }
  }
  return sum;
});

const widest = texelKernel((at: Texel, source: Texture2D<f32>, r: i32) => {
  let most = 0.0;
  for (let y = -r; y <= r; y++) {
    for (let x = 0; x <= r; x++) most = max(most, source.load(at.xy + ivec2(x, y)));
  }
  return most;
});

const cross = texelKernel((at: Texel, source: Texture2D<Vec4>, _r: i32) => {
  const tap = (x: i32, y: i32) => source.load(at.xy + ivec2(x, y));
  return 2 * tap(0, 0) - tap(1, 0) - 0.5 * tap(-1, 0) + 0.3 * tap(0, 1) - 0.2 * tap(0, -1);
});

const sampled = texelKernel((at: Texel, source: Texture2D<f32>, _r: i32) => {
  const tap = (x: f32, y: f32) => source.sampleAt(at.center + vec2(x, y));
  return tap(-1, -1) + 2 * tap(0, -1) - tap(1, -1) + 3 * tap(-1, 0) * tap(0, 0) - tap(1, 0);
});

const bell = texelKernel((at: Texel, source: Texture2D<f32>, r: i32) => {
  let sum = 0.0;
  for (let y = -r; y <= r; y++) {
    for (let x = -r; x <= r; x++) sum += source.load(at.xy + ivec2(x, y)) * exp(-(x * x + 2 * y * y) / 9);
  }
  return sum;
});

const byRows = texelKernel((at: Texel, source: Texture2D<Vec4>, r: i32) => {
  let sum = vec4(0);
  for (let y = -r; y <= r; y++) {
    let row = vec4(0);
    for (let x = -r; x <= 3; x++) row = vec4(row * 0.9 + source.load(at.xy + ivec2(x, y)) * sqrt(x * x + 0.3));
    sum = vec4(sum * 0.7 + row);
  }
  return sum;
});

const along = texelKernel((at: Texel, source: Texture2D<Vec4>, r: i32) => {
  let sum = vec4(0);
  for (let x = -r; x <= r; x++) sum = vec4(sum * 0.9 + source.load(at.xy + ivec2(x, 0)));
  return sum;
});

const down = texelKernel((at: Texel, source: Texture2D<Vec4>, r: i32) => {
  let sum = vec4(0);
  for (let y = -r; y <= r; y++) sum = vec4(sum * 0.7 + source.load(at.xy + ivec2(0, y)));
  return sum;
});

const gamma = texelKernel((at: Texel, source: Texture2D<Vec4>, r: i32) => pow(source.load(at.xy), vec4(r * 0.3 + 1)));

/** Several tiles with odd ends, a window wider than the picture, one of a single row, and an empty one. */
const TRIALS = [
  [[301, 37], 2],
  [[5, 3], 7],
  [[67, 11], 0],
  [[45, 6], -1],
] as const;

async function compare(reference: Device, filter, format, address, decisions: readonly RegExp[]): Promise<void> {
  const channels = format === "rgba8unorm" ? 4 : 1;
  for (const [size, r] of TRIALS) {
    const bytes = noise(size[0] * size[1] * channels);
    const data = format === "r32float" ? Float32Array.from(bytes, (byte) => (byte - 99) / 7) : bytes;
    const [expected, ...others] = await Promise.all(
      [reference, usual, tiled].map(async (device) => {
        const source = device.texture({ size, format, data, sampler: { address, border: [0.5, 0, 1, 0.25] } });
        const target = device.texture({
          size: [size[0] + 3, size[1] + 2],
          format: channels === 4 ? "rgba32float" : "r32float",
        });
        const call = filter(source, r);
        if (device === usual && r === 2) {
          const explained = device.explain(call, target).decisions.join(" ");
          for (const decision of decisions) expect(explained).toMatch(decision);
        }
        device.render(target, call);
        return bitsOf(await target.read());
      }),
    );
    expect(
      others.map((bits) => bits.equals(expected)),
      `${size}, ${r}`,
    ).toEqual([true, true]);
  }
}

test.for(MODES)("two rows keep the order of a window's taps, at a %s edge", (address) =>
  compare(js, fading, "rgba8unorm", address, [SHARED, SKEWED]),
);

test.for(["clamp", "border"])("a window inside a window keeps a %s edge", (address) =>
  compare(js, byRows, "rgba8unorm", address, [SHARED, NESTED]),
);

test("a fused pass along rows is staged, and still clamps a reader that is wider", async () => {
  const fused = await cpu.open({ threads: 1 });
  overrideChoices(fused, { fuse: true });
  const size = [301, 37] as const;
  for (const width of [301, 305]) {
    const [expected, actual] = await Promise.all(
      [js, fused].map(async (device) => {
        const source = device.texture({ size, format: "rgba8unorm", data: noise(4 * size[0] * size[1]) });
        const target = device.texture({ size: [width, 39], format: "rgba32float" });
        const call = down(along(source, 3).asTexture({ size, format: "rgba32float" }), 2);
        if (device === fused) expect(device.explain(call, target).decisions.join(" ")).toMatch(NESTED);
        device.render(target, call);
        return bitsOf(await target.read());
      }),
    );
    expect(actual.equals(expected), `${width}`).toBe(true);
  }
});

test.for(MODES)("taps that are written out keep a %s edge", async (address) => {
  await compare(js, cross, "rgba8unorm", address, [SHARED]);
  await compare(js, sampled, "r32float", address, address === "clamp" ? [SHARED] : []);
});

test("a window with holes and weights may be walked upwards", () =>
  compare(js, upwards, "r8unorm", "mirror", [SHARED, SKEWED]));

test("the maxima of rows are kept as bytes", () => compare(js, widest, "r8unorm", "repeat", [SHARED, /as bytes/]));

// The engines' elementary functions differ in their last bits.
test("weights come from a table", () => compare(unstaged, bell, "r8unorm", "clamp", [/loop's counters/]));
test("a function of a byte comes from a table", () => compare(unstaged, gamma, "rgba8unorm", "clamp", [/256 values/]));

type Floats = DeviceArray<f32>;

const product = kernel(({ id }: Thread, from: Floats, to: Floats, w: i32, _h: i32, r: i32) => {
  let sum = 0.0;
  for (let k = 0; k < r; k++) sum += from[id.y * r + k] * from[k * w + id.x];
  to[id.y * w + id.x] = sum;
});

const accumulate = kernel(({ id }: Thread, from: Floats, to: Floats, w: i32, h: i32, r: i32) => {
  let sum = 0.0;
  for (let y = -r; y <= r; y++) {
    for (let x = 0; x < r; x++) sum = from[clamp(id.y + y, 0, h - 1) * w + clamp(id.x + x, 0, w - 1)] - sum * 0.7;
  }
  to[id.y * w + id.x] += sum;
});

const turn = kernel(({ id }: Thread, from: Floats, to: Floats, w: i32, h: i32, _r: i32) => {
  to[id.x * h + (h - 1 - id.y)] = from[id.y * w + id.x];
});

const fixedTurn = kernel(({ id }: Thread, from: Floats, to: Floats, w: i32, _h: i32, _r: i32) => {
  to[id.y * w + id.x] = from[id.x * 129 + id.y];
});

test.for([
  ["a product's columns are copied", product, /all rows read/],
  ["no id runs twice where it adds to its output", accumulate, SKEWED],
  ["a turn moves blocks", turn, /blocks of 4×4/],
  ["so does one of a fixed size", fixedTurn, /blocks of 4×4/],
] as const)("on arrays, %s", async ([, run, decision]) => {
  for (const [[w, h], r] of TRIALS) {
    const [expected, ...others] = await Promise.all(
      [js, usual, tiled].map(async (device) => {
        const numbers = Float32Array.from(noise(w * h), (byte) => byte / 7);
        const [from, to] = [0, 1].map(() => device.array(f32, numbers));
        const call = run(from, to, w, h, r);
        if (device === usual && r === 2) expect(device.explain(call).decisions.join(" ")).toMatch(decision);
        device.run([w, h], call);
        return bitsOf(await to.read());
      }),
    );
    expect(
      others.map((bits) => bits.equals(expected)),
      `${w}×${h}, ${r}`,
    ).toEqual([true, true]);
  }
});
