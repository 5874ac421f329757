import { readFileSync } from "node:fs";
import { join } from "node:path";
import { texelKernel, type Texel } from "@texelate/dsl";
import { loadTexture } from "@texelate/io";
import { describe, expect, test } from "vitest";
import { EXPECTED_SUMMARIES } from "./expected.js";
import { summarise } from "./summarise.js";
import { device, lacksShared, SHARED, texelsOf } from "./support.js";

const copy = texelKernel((at: Texel, source) => source.load(at.xy));

describe.skipIf(lacksShared)("public files", () => {
  test.each(Object.keys(EXPECTED_SUMMARIES))("%s has the right texels", async (name) => {
    using texture = await loadTexture(device, join(SHARED, name));
    expect(await summarise(texture)).toEqual(EXPECTED_SUMMARIES[name]);
  });

  test.each(Object.keys(EXPECTED_SUMMARIES))("%s is refused when cut short", async (name) => {
    const whole = readFileSync(join(SHARED, name));
    for (const length of [11, 40, whole.length >> 1]) {
      await expect(loadTexture(device, whole.subarray(0, length))).rejects.toMatchObject({ code: "corrupt-file" });
    }
  });

  test.each([
    ["dxt1-rgb-4bbp-noalpha_MipMaps-1", "rgba8unorm"],
    ["DXGI_FORMAT_BC7_UNORM_SRGB", "rgba8unorm"],
    ["bc4_unorm", "r8unorm"],
  ] as const)("the blocks of %s decode as they do in Pillow", async (name, format) => {
    const blocks = await loadTexture(device, join(SHARED, `dds/${name}.dds`), { srgb: false });
    const target = device.texture({ size: blocks.size, format });
    device.render(target, copy(blocks));
    const [reference, expected] = await texelsOf(join(SHARED, `dds/${name}.png`));
    const got = [...(await target.read())].filter((_, i) => reference !== "rgb8unorm" || i % 4 !== 3);
    expect(got).toHaveLength(expected.length);
    expect(got.filter((value, i) => Math.abs(value - expected[i]) > 1)).toEqual([]);
  });

  test("a Basis file is refused by name", async () => {
    const loading = loadTexture(device, join(SHARED, "ktx2/cyan_rgb_reference_uastc.ktx2"));
    await expect(loading).rejects.toThrow(/uastc\.ktx2: it holds Basis Universal data/);
  });
});
