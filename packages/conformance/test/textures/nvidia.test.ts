// The reference pictures of NVIDIA's CUDA samples. They truncate to bytes, and use pixel indices with no half offset.
import { fn, texelKernel, vec2, type f32, type Texel, type Texture2D } from "@texelate/dsl";
import { conform, expectClose, sharedFile } from "../harness/index.js";

const SIDE = 512;
const ANGLE = 0.5;

const rotate = texelKernel((at: Texel, src: Texture2D<f32>) => {
  const { x, y } = vec2(at.xy - SIDE / 2);
  const turned = vec2(x * Math.cos(ANGLE) - y * Math.sin(ANGLE), y * Math.cos(ANGLE) + x * Math.sin(ANGLE));
  return src.sample(turned / SIDE + 0.5);
});
const zoomed = fn((at: Texel) => vec2((vec2(at.xy) - SIDE / 2) / 8 + SIDE / 2 - vec2(9.375, 101)));
const bilinear = texelKernel((at: Texel, src: Texture2D<f32>) => src.sampleAt(zoomed(at)));
const bSpline = texelKernel((at: Texel, src: Texture2D<f32>) => src.sampleCubic(zoomed(at) / SIDE, "b-spline"));

/** The first channel of a binary PGM or PPM, whose pixels end the file. */
async function greyPixels(name: string, context): Promise<Uint8Array> {
  const channels = name.endsWith(".ppm") ? 3 : 1;
  const file = await sharedFile(`data/cuda-samples/${name}`, context);
  return file.subarray(-SIDE * SIDE * channels).filter((_, i) => i % channels === 0);
}

for (const [reference, draw, address] of [
  ["ref_rotated.pgm", rotate, "repeat"],
  ["1_bilinear.ppm", bilinear, "clamp"],
  ["2_bicubic.ppm", bSpline, "clamp"],
] as const) {
  for (const precision of ["fast", "exact"] as const) {
    conform(`${precision} sampling is within 1 of every byte of ${reference}`, async (device, _, context) => {
      const [data, want] = [await greyPixels("teapot512.pgm", context), await greyPixels(reference, context)];
      const teapot = device.texture({ size: [SIDE, SIDE], format: "r8unorm", data, sampler: { address, precision } });
      const picture = device.texture({ size: [SIDE, SIDE], format: "r32float" });
      device.render(picture, draw(teapot));
      const bytes = Uint8Array.from(await picture.read(), (value) => Math.min(Math.fround(value * 255), 255));
      expectClose(bytes, want, 1, "pixel");
    });
  }
}
