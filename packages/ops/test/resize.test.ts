import { resize } from "@texelate/ops";
import { codesOf, conform, expect, expectClose, picture } from "./support.js";

const count = (length: number) => Array.from({ length }, (_, i) => i);

conform("nearest ties are exact, even where the products pass 32 bits", async (device) => {
  const row = picture(device, "r32uint", [200, 1], count(200));
  const halved = await codesOf(device, resize(row, { size: [100, 1], filter: "nearest" }));
  expectClose(
    halved,
    count(100).map((i) => 2 * i + 1),
  );

  const from = Math.min(device.limits.textureSize["2d"][0], 65536);
  const to = from - 2;
  const long = resize(picture(device, "r32uint", [from, 1], count(from)), { size: [to, 1], filter: "nearest" });
  expectClose(
    await codesOf(device, long),
    count(to).map((i) => Math.floor(((2 * i + 1) * from) / (2 * to))),
  );
});

conform("an axis that keeps its length is unchanged, even beside an infinity", async (device) => {
  const row = picture(device, "r32float", [4, 1], [1, 2, Infinity, 4]);
  expectClose(await codesOf(device, resize(row, { size: [4, 1], filter: "lanczos3" })), [1, 2, Infinity, 4]);
  const stripes = count(1920).map((i) => (i % 2 ? 60000 : 1000));
  const taller = resize(picture(device, "r16unorm", [1920, 1], stripes), { size: [1920, 2] });
  expectClose(await codesOf(device, taller), [...stripes, ...stripes]);
});

conform("halving gives the means of pairs, in each layer, and integers are rounded", async (device) => {
  const batch = picture(device, "r16sint", [4, 1], [0, 10, 20, 30, -7, -9, 100, 103], { layers: 2 });
  const halved = resize(batch, { size: [2, 1], antialias: false });
  expect([halved.kind, halved.layers, halved.format]).toEqual(["2d-array", 2, "r16sint"]);
  expectClose(await codesOf(device, halved), [5, 25, -8, 102]);
});

conform("area is the exact mean, in a volume and in a row", async (device) => {
  const volume = picture(device, "r32float", [3, 2, 2], count(12));
  expectClose(
    await codesOf(device, resize(volume, { size: [2, 1, 1], filter: "area" })),
    [4.5 + 1 / 3, 6.5 - 1 / 3],
    1e-6,
  );
  const row = picture(device, "r32float", 2, [0, 6]);
  expectClose(await codesOf(device, resize(row, { size: 3, filter: "area" })), [0, 3, 6], 1e-6);
});

conform("a shrink by four weighs each tap rightly, whichever one a column starts at", async (device) => {
  const values = count(44).map((i) => (i * i * 7) % 23);
  const row = picture(device, "r32float", [44, 1], values);
  for (const [filter, weights] of [
    ["area", [0, 0, 1, 1, 1, 1, 0, 0]],
    ["linear", [1, 3, 5, 7, 7, 5, 3, 1]],
  ] as const) {
    const means = count(11).map((x) => {
      const taps = weights.map((weight, i) => [weight, values[4 * x - 2 + i]]).filter(([, value]) => value >= 0);
      return taps.reduce((sum, [weight, value]) => sum + weight * value, 0) / taps.reduce((sum, [w]) => sum + w, 0);
    });
    expectClose(await codesOf(device, resize(row, { size: [11, 1], filter })), means, 1e-5);
  }
});

conform("bytes are enlarged by the sampler, within a code", async (device) => {
  const bytes = picture(device, "r8unorm", [2, 1], [0, 200], { sampler: { filter: "nearest" } });
  expectClose(await codesOf(device, resize(bytes, { size: [4, 1] })), [0, 50, 150, 200], 1);
  expectClose(await codesOf(device, resize(bytes, { size: [5, 1], align: "corners" })), [0, 50, 100, 150, 200], 1);
});
