import type { Device, TextureSource } from "@texelate/dsl";
import { canny, distanceTransform, equalize, histogram, label } from "@texelate/ops";
import { createHash } from "node:crypto";
import { decodePng } from "../../conformance/test/harness/png.js";
import answers from "./answers/analysis.json" with { type: "json" };
import { quickOn } from "../../conformance/test/harness/quick.js";
import { codesOf, conform, expect, expectClose, expectRefusal, FULL, picture, seeded, sharedFile } from "./support.js";

type Context = Parameters<typeof sharedFile>[1];
type Name = keyof typeof answers.photos;

const SIZES = { "camera.png": [512, 512], "chelsea.png": [451, 300], "coffee.png": [600, 400] } as const;
const PHOTOS: Name[] = FULL ? ["chelsea.png", "camera.png", "coffee.png"] : ["chelsea.png"];

const digestOf = (values: NodeJS.ArrayBufferView) => createHash("sha256").update(values).digest("hex");
const digestOfResult = async (device: Device, source: TextureSource<unknown>) =>
  digestOf(await codesOf(device, source));

async function greenOf(name: Name, context: Context): Promise<Uint8Array> {
  const rgba = await decodePng(await sharedFile(`data/photos/${name}`, context));
  return Uint8Array.from({ length: rgba.length / 4 }, (_, i) => rgba[4 * i + 1]);
}

const photoOf = async (device: Device, name: Name, context: Context) =>
  picture(device, "r8unorm", SIZES[name], await greenOf(name, context));

const maskOf = async (device: Device, name: Name, context: Context) =>
  picture(
    device,
    "r8unorm",
    SIZES[name],
    (await greenOf(name, context)).map((code) => Number(code > 110)),
  );

/** Numbers the components by flooding each from its first texel. */
function flooded(mask: ArrayLike<number>, width: number, byCorners: boolean): number[] {
  const labels = Array.from(mask, () => 0);
  let count = 0;
  for (let first = 0; first < mask.length; first++) {
    if (!mask[first] || labels[first]) continue;
    labels[first] = ++count;
    const reached = [first];
    for (const at of reached) {
      for (const dy of [-1, 0, 1]) {
        for (const dx of [-1, 0, 1]) {
          const [x, next] = [(at % width) + dx, at + dy * width + dx];
          if (x < 0 || x >= width || !mask[next] || labels[next] || (dx && dy && !byCorners)) continue;
          labels[next] = count;
          reached.push(next);
        }
      }
    }
  }
  return labels;
}

conform(
  "label matches a flood fill on tangled masks, and starts again in each layer",
  async (device) => {
    const [width, height] = [97, 23];
    const { between } = seeded("tangles");
    const masks = [0.4, 0.6, 0, 1].map((share) =>
      Array.from({ length: width * height }, () => Number(between(0, 1) < share)),
    );
    masks.push(masks[0].map((_, i) => i % 2));
    const batch = picture(device, "r8unorm", [width, height], masks.flat(), { layers: masks.length });
    for (const connectivity of [4, 8] as const) {
      const want = masks.flatMap((mask) => flooded(mask, width, connectivity === 8));
      expectClose(await codesOf(device, label(batch, { connectivity })), want);
    }
  },
  quickOn("simd", "webgpu"),
);

conform(
  "label is SciPy's on photos",
  async (device, _, context) => {
    for (const name of PHOTOS) {
      const mask = await maskOf(device, name, context);
      expect(await digestOfResult(device, label(mask))).toBe(answers.photos[name].label8);
      expect(await digestOfResult(device, label(mask, { connectivity: 4 }))).toBe(answers.photos[name].label4);
    }
  },
  quickOn("simd"),
);

conform(
  "distanceTransform finds the nearest zero in each layer, or infinity",
  async (device) => {
    for (const [width, height] of [
      [70, 37],
      [1, 9],
      [33, 1],
    ]) {
      const { whole } = seeded(width);
      const zeros = [0, 1, 4, 60].map((count) =>
        Array.from({ length: count }, () => [whole(0, width - 1), whole(0, height - 1)]),
      );
      const want = zeros.flatMap((places) =>
        Array.from({ length: width * height }, (_, i) =>
          Math.min(...places.map(([x, y]) => Math.hypot((i % width) - x, Math.floor(i / width) - y))),
        ),
      );
      const batch = picture(
        device,
        "r32float",
        [width, height],
        want.map((distance) => -Math.sign(distance)),
        { layers: 4 },
      );
      expectClose(await codesOf(device, distanceTransform(batch)), want, (distance) =>
        distance < Infinity ? distance * 1e-6 : 0,
      );
    }
  },
  quickOn("js"),
);

conform(
  "distanceTransform is SciPy's on photos",
  async (device, _, context) => {
    for (const name of PHOTOS) {
      const distances = await codesOf(device, distanceTransform(await maskOf(device, name, context)));
      const squares = Uint32Array.from(distances, (distance) => Math.round(distance * distance));
      expect(digestOf(squares)).toBe(answers.photos[name].squaredDistance);
    }
  },
  quickOn("simd"),
);

conform(
  "canny is OpenCV's on photos",
  async (device, _, context) => {
    for (const name of PHOTOS) {
      const edges = canny(await photoOf(device, name, context), { low: 40.5 / 255, high: 120.5 / 255 });
      expect(await digestOfResult(device, edges)).toBe(answers.photos[name].canny);
    }
  },
  quickOn("simd"),
);

conform(
  "canny follows a weak edge only from a strong one, in a batch of floats",
  async (device) => {
    // A step whose height fades down the picture, so that its gradient falls from about 4 to 0.5.
    const step = (height: number) =>
      Array.from({ length: 6 * 40 }, (_, i) => (i % 6 < 3 ? -1 : 1) * height * (0.5 - Math.floor(i / 6) / 90));
    const batch = picture(device, "r32float", [6, 40], [...step(1), ...step(0.5)], { layers: 2 });
    const edges = await codesOf(device, canny(batch, { low: 0.2, high: 3 }));
    const inRows = Array.from({ length: 80 }, (_, y) => edges[6 * y + 2] + edges[6 * y + 3]);
    expectClose(inRows, [...Array(40).fill(1), ...Array(40).fill(0)]);
    expect(edges.filter((edge) => edge !== 0).length).toBe(40);
  },
  quickOn("js"),
);

conform(
  "equalize is OpenCV's on photos, with and without tiles",
  async (device, _, context) => {
    for (const name of PHOTOS) {
      const photo = await photoOf(device, name, context);
      expect(await digestOfResult(device, equalize(photo))).toBe(answers.photos[name].equalize);
    }
    // A GPU may round the blend otherwise, unless the tiles' sides are powers of two.
    for (const name of device.backend === "cpu" ? PHOTOS : (["camera.png"] as const)) {
      const adapted = equalize(await photoOf(device, name, context), { tiles: [8, 8], clipLimit: 2 });
      expect(await digestOfResult(device, adapted)).toBe(answers.photos[name].clahe);
    }
  },
  quickOn("simd"),
);

const pattern = (width: number, height: number, levels: number) =>
  Array.from({ length: width * height }, (_, i) => {
    const [x, y] = [i % width, Math.floor(i / width)];
    return ((x * x * 37 + y * 101 + x * y * 13) % Math.floor(levels / 3)) + (x + y) * (levels / 128);
  });

conform(
  "CLAHE is OpenCV's with uneven tiles, and with 16 bits",
  async (device) => {
    const bytes = equalize(picture(device, "r8unorm", [19, 14], pattern(19, 14, 256)), {
      tiles: [3, 2],
      clipLimit: 30,
    });
    // A GPU may fuse the blend's multiplications, and so round a half the other way.
    expectClose(await codesOf(device, bytes), answers.claheOfBytes, device.backend === "cpu" ? 0 : 1);
    const words = equalize(picture(device, "r16uint", [8, 8], pattern(8, 8, 65536)), { tiles: 2 });
    expectClose(await codesOf(device, words), answers.claheOfWords);
  },
  quickOn("js"),
);

conform(
  "equalize takes each colour and layer alone, and leaves alpha and flat colours",
  async (device) => {
    const layer = [10, 7, 200, 1, 20, 7, 100, 2, 30, 7, 100, 3, 40, 7, 90, 4];
    const batch = picture(device, "rgba8unorm-srgb", [2, 2], [...layer, ...layer.map((code) => code + 1)], {
      layers: 2,
    });
    const want = [0, 7, 255, 1, 85, 7, 170, 2, 170, 7, 170, 3, 255, 7, 0, 4];
    expectClose(await codesOf(device, equalize(batch)), [...want, ...want.map((code, i) => code + (i % 2))]);
  },
  quickOn("js"),
);

conform(
  "equalize counts each texel of grey layers once, though their sides are odd",
  async (device) => {
    const layer = [10, 20, 30, 20, 10, 40, 40, 30, 50];
    const batch = picture(device, "r8unorm", [3, 3], [...layer, ...layer.toReversed()], { layers: 2 });
    const want = layer.map((code) => Math.round((255 * (layer.filter((other) => other <= code).length - 2)) / 7));
    expectClose(await codesOf(device, equalize(batch)), [...want, ...want.toReversed()]);
  },
  quickOn("simd"),
);

if (FULL) {
  conform("equalize takes signed codes and floats", async (device) => {
    const signed = picture(device, "r16sint", [4, 1], [-5, 0, 9, 700]);
    expectClose(await codesOf(device, equalize(signed)), [-32768, -10923, 10922, 32767]);
    const floats = picture(device, "r32float", [4, 1], [-3, 0.2, 0.5, 8]);
    expectClose(await codesOf(device, equalize(floats)), [0, 1 / 3, 2 / 3, 1], 1e-6);
  });
}

conform(
  "histogram is NumPy's on photos",
  async (device, _, context) => {
    for (const name of PHOTOS) {
      const photo = picture(device, "r8uint", SIZES[name], await greenOf(name, context));
      expectClose(await histogram(device, photo, { bins: 7, range: [10, 200] }).read(), answers.photos[name].histogram);
    }
  },
  quickOn("simd"),
);

conform(
  "operators on masks name what they refuse",
  async (device) => {
    const [grey, colour] = [picture(device, "r8unorm", [1, 1], [0]), picture(device, "rgb8unorm", [1, 1], [0, 0, 0])];
    await expectRefusal(() => label(colour), "`source` must be a texture of 1 channel");
    await expectRefusal(() => label(grey, { connectivity: 6 as never }), "`connectivity` must be one of 4, 8");
    await expectRefusal(() => distanceTransform(picture(device, "r8unorm", [1, 1, 1], [0])), "2d or 2d-array");
    await expectRefusal(() => canny(grey, { low: 2, high: 1 }), "`low` must be at most `high`");
    await expectRefusal(() => canny(grey, { low: 1 } as never), "`high` must be a number from 0 up");
    await expectRefusal(() => equalize(grey, { clipLimit: 2 }), "unless there are `tiles`");
    await expectRefusal(() => equalize(grey, { tiles: [8, 0] }), "`tiles` must be a whole number from 1 to 256");
    await expectRefusal(() => equalize(picture(device, "r16uint", [1, 1], [0]), { tiles: 32 }), "at most 512 in all");
    await expectRefusal(() => equalize(picture(device, "r32uint", [1, 1], [0])), "8 or 16 bits");
  },
  quickOn("js"),
);
