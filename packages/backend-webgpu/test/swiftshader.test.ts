// SwiftShader ends the process on a shader with too many reads, so these only generate code.
import { dryDevice, f32, kernel, vec2, type DeviceArray, type Texture2D, type Thread } from "@texelate/dsl";
import { overrideChoices } from "@texelate/dsl/internal";
import { expect, test } from "vitest";
import { builderFor } from "../dist/builder.js";
import { BASELINE } from "../dist/profile.js";

function generate(architecture: string, reads: number, { members = 1, ids = 1 } = {}) {
  const { target, packer } = builderFor({ limits: BASELINE.limits, features: [], adapterInfo: { architecture } });
  const device = dryDevice({ ...target, generate: (...given) => packer.pack(target.generate(...given)) });
  overrideChoices(device, { schedule: () => ({ block: [64, 1, 1], perThread: [ids, 1, 1] }) });
  const sum = kernel(({ id }: Thread, list: Texture2D<f32>[], out: DeviceArray<f32>) => {
    const taps = Array.from({ length: reads }, (_, i) => list[id.x].sample(vec2(id.x * 0.3, i * 0.01)));
    out[id.x] = [...taps].reduce((a, b) => a + b);
  });
  const texture = device.texture({ size: [2, 2], format: "r8unorm" });
  const { source } = device.explain(sum(Array(members).fill(texture), device.array(f32, 64)));
  return source.match(/textureSampleLevel\(/g)!.length;
}

test("too many reads are refused on SwiftShader alone, and a list's count for each member", () => {
  expect(generate("swiftshader", 249, { members: 4 })).toBe(996);
  expect(() => generate("swiftshader", 250, { members: 4 })).toThrow(/1000 texture reads[^]*with a loop/);
  expect(generate("ampere", 250, { members: 4 })).toBe(1000);
});

test("a schedule that would copy too many reads gives way to one id for each thread", () => {
  expect(generate("ampere", 150, { ids: 8 })).toBeGreaterThanOrEqual(1200);
  expect(generate("swiftshader", 150, { ids: 8 })).toBe(150);
});
