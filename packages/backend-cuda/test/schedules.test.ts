// What the compiler chooses for a GPU, seen in the source that it generates.
import {
  atomicAdd,
  f32,
  ivec2,
  kernel,
  texelKernel,
  vec2,
  vec4,
  type i32,
  type Texel,
  type Thread,
} from "@texelate/dsl";
import { createDevice } from "@texelate/dsl/backend";
import { dryDriver } from "@texelate/dsl/internal";
import { expect, test } from "vitest";
import { limits } from "../dist/limits.js";
import { cudaTarget } from "../dist/target.js";

const device = createDevice(dryDriver(cudaTarget, limits));
const image = { size: [4096, 4096], format: "rgba8unorm" } as const;
const [source, target] = [device.texture(image), device.texture(image)];
const count = (text, part) => text.split(part).length - 1;

const pass = (dx, dy) =>
  texelKernel((at: Texel, src) => {
    let sum = vec4(0);
    for (let d = -4; d <= 4; d++) sum = vec4(sum + src.load(at.xy + ivec2(d * dx, d * dy)) * (0.1 + d * 0.01));
    return sum;
  });

test("the two passes of a blur fuse, and share their fetches", () => {
  const explained = device.explain(pass(0, 1)(pass(1, 0)(source).asTexture(image)), target);
  expect(explained.materialised).toEqual([]);
  expect(explained.schedule.staged).toBe(true);
  // A run of 16 and its margin, and one texel's taps for the edge.
  expect(count(explained.source, "= tx_fetch")).toBe(16 + 8 + 9);
});

test("a separable filter in one kernel fetches each texel of a run once", () => {
  const blur = texelKernel((at: Texel, src) => {
    let sum = vec4(0);
    for (let dy = -2; dy <= 2; dy++) {
      let row = vec4(0);
      for (let dx = -2; dx <= 2; dx++) row = vec4(row + src.load(at.xy + ivec2(dx, dy)) * (dx + 5));
      sum = vec4(sum + row * (dy + 9));
    }
    return sum;
  });
  // A run of 8 and its margin.
  expect(count(device.explain(blur(source), target).source, "= tx_fetch")).toBe(8 + 4);
});

test("a march asks for two samples at once, unless the second's place depends on the first", () => {
  const march = (follows) =>
    texelKernel((at: Texel, src) => {
      let [sum, depth] = [0.0, at.uv.y];
      while (sum < 9 && depth < 1) {
        const density = src.sample(vec2(at.uv.x, depth)).x;
        sum += density;
        depth += follows ? density + 0.01 : 0.01;
      }
      return vec4(sum);
    });
  const samples = (follows) => count(device.explain(march(follows)(source), target).source, "tex2D<");
  expect([samples(false), samples(true)]).toEqual([3, 1]);
});

test("reads with gaps get a patch of lanes, unless the kernel also scatters atomics", () => {
  const pool = (scatters) =>
    kernel(({ id }: Thread, src, out, rows: i32) => {
      let sum = 0.0;
      for (let i = 0; i < rows; i++) {
        const value = src.load(ivec2(id.x * 3, id.y * rows + i));
        if (scatters) atomicAdd(out, (id.y * 4096 + id.x) * rows + i, value);
        sum += value;
      }
      if (!scatters) out[id.y * 4096 + id.x] = sum;
    });
  const grey = device.texture({ size: [64, 64], format: "r32float" });
  const laneWidth = (scatters) => device.explain(pool(scatters)(grey, device.array(f32, 64), 3)).schedule.block[0];
  expect(laneWidth(false)).toBe(4);
  expect(laneWidth(true)).toBeGreaterThan(4);
});
