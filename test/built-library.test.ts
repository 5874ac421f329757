// The fixture is test/packages/library as version 0.1 built it. It is never rebuilt: every later release must load it.
import { expect, test } from "vitest";
import { cpu, f32 } from "texelate";
import { brighten, makeWeightedSum } from "./fixtures/built-0.1/index.js";

test("a library built by version 0.1 still runs", async () => {
  await using device = await cpu.open();
  const source = device.texture({ size: [2, 1], format: "rgb32float", data: Float32Array.of(4, 8, 12, 0, 2, 0) });
  const target = device.texture({ size: [2, 1], format: "r32float" });
  device.render(target, brighten(source, { gain: 2, bias: 1 }));
  expect([...(await target.read())]).toEqual([17, 3]);

  const sums = device.array(f32, 3);
  device.run(3, makeWeightedSum([1, 10])(device.array(f32, Float32Array.of(1, 2, 3)), sums));
  expect([...(await sums.read())]).toEqual([21, 32, 3]);
});
