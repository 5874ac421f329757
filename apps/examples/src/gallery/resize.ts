// Resizes in linear light with premultiplied alpha. Left to right: nearest, bilinear, cubic and antialiased.
import { dot, fn, greaterThan, i32, ivec2, max, select, texelKernel, vec2, vec3, vec4 } from "@texelate/dsl";
import type { Device, f32, IVec2, Texel, Texture, Texture2D, Vec2, Vec3, Vec4 } from "@texelate/dsl";

export const FILTERS = ["nearest", "bilinear", "cubic", "antialiased"] as const;
export type Filter = (typeof FILTERS)[number];

/** Grey, grey with alpha, RGB or RGBA. */
export type Image = Texture2D<f32 | Vec2 | Vec3 | Vec4>;

export const loadRgba = fn((image: Image, at: IVec2): Vec4 => {
  const texel = image.load(at);
  if (image.channels === 1) return vec4(vec3(texel), 1);
  if (image.channels === 2) return vec2(texel).xxxy;
  return image.channels === 3 ? vec4(texel, 1) : vec4(texel);
});

const decode = fn((c: Vec3) => select(c / 12.92, ((c + 0.055) / 1.055) ** 2.4, greaterThan(c, 0.04045)));
const encode = fn((c: Vec3) => select(c * 12.92, 1.055 * c ** (1 / 2.4) - 0.055, greaterThan(c, 0.0031308)));

const toLight = texelKernel((at: Texel, image: Image, encoded: boolean) => {
  const { rgb, a } = loadRgba(image, at.xy);
  return vec4((encoded ? decode(rgb) : rgb) * a, a);
});

/** `like` gives the channels to return. */
const fromLight = texelKernel((at: Texel, light: Texture2D<Vec4>, like: Image, encoded: boolean) => {
  const { rgb, a } = max(light.load(at.xy), 0);
  const straight = vec3(a > 0 ? rgb / a : rgb);
  const rgba = vec4(encoded ? encode(straight) : straight, a);
  return like.channels === 1 ? rgba.r : like.channels === 2 ? rgba.ra : like.channels === 3 ? rgba.rgb : rgba;
});

const interpolate = texelKernel((at: Texel, light: Texture2D<Vec4>) => light.sample(at.uv));
const cubic = texelKernel((at: Texel, light: Texture2D<Vec4>) => light.sampleCubic(at.uv, "catmull-rom"));

/** Along one axis, a tent that widens with the shrinking, so that every source texel counts. */
const tent = texelKernel((at: Texel, light: Texture2D<Vec4>, axis: IVec2) => {
  const length = dot(light.size, axis);
  const centre = dot(at.uv, vec2(axis)) * length;
  const radius = Math.max(length / dot(at.size, axis), 1);
  let sum = vec4(0);
  let total = 0.0;
  for (let i = Math.max(i32(centre - radius), 0); i < Math.min(centre + radius, length); i++) {
    const weight = Math.max(radius - Math.abs(i + 0.5 - centre), 0);
    sum = vec4(sum + weight * light.load(ivec2(at.xy * (1 - axis) + i * axis)));
    total += weight;
  }
  return sum / total;
});

/** The result has the image's format. Whole-number formats are taken to hold sRGB, and float ones linear light. */
export function resize<T>(device: Device, image: Texture<T>, size: readonly number[], filter: Filter): Texture<T> {
  const source = image as Texture<Vec4>;
  const encoded = image.format.endsWith("unorm");
  const format = "rgba32float";
  const sampler = { filter: filter === "nearest" ? "nearest" : "linear", precision: "exact" } as const;
  const light = toLight(source, encoded).asTexture({ size: image.size, format, sampler });
  const resized =
    filter === "antialiased"
      ? tent(tent(light, [1, 0]).asTexture({ size: [size[0], image.height], format }), [0, 1])
      : (filter === "cubic" ? cubic : interpolate)(light);
  const result = device.texture({ size, format: image.format });
  device.render(result, fromLight(resized.asTexture({ size, format }), source, encoded));
  return result as Texture<T>;
}

const ZOOM = 4;
const compare = texelKernel((at: Texel, results: Texture2D<Vec3>[]) => {
  const { x, y } = ivec2(at.xy / ZOOM);
  const { width } = results[0];
  return results[i32(x / width)].load(ivec2(x % width, y));
});

export default function draw(device: Device, { photo }: { photo: Texture<Vec3> }): Texture<Vec3> {
  const size = [60, Math.min(Math.ceil((60 * photo.height) / photo.width), 120)];
  const results = FILTERS.map((filter) => resize(device, photo, size, filter));
  const picture = device.texture({ size: [results.length * size[0] * ZOOM, size[1] * ZOOM], format: "rgb8unorm" });
  device.render(picture, compare(results));
  for (const result of results) result.dispose();
  return picture;
}
