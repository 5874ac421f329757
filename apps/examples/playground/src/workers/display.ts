// Reads any picture as the RGBA bytes that a canvas takes.
import { texelKernel, vec3, vec4 } from "@texelate/dsl";
import type { Device, f32, Texel, TexelCall, Texture, Texture2D, Vec2, Vec3, Vec4 } from "@texelate/dsl";

const TO_RGBA: Record<string, (picture: never) => TexelCall> = {
  r: texelKernel((at: Texel, picture: Texture2D<f32>) => vec4(vec3(picture.load(at.xy)), 1)),
  rg: texelKernel((at: Texel, picture: Texture2D<Vec2>) => vec4(picture.load(at.xy), 0, 1)),
  rgb: texelKernel((at: Texel, picture: Texture2D<Vec3>) => vec4(picture.load(at.xy), 1)),
  rgba: texelKernel((at: Texel, picture: Texture2D<Vec4>) => picture.load(at.xy)),
};

export async function readPixels(device: Device, picture: Texture): Promise<ImageData> {
  const channels = /^(rgba|rgb|rg|r)\d+(.norm|float)/.exec(picture?.format)?.[1];
  if (!channels) throw new Error("draw must return a 2D texture of a unorm, snorm or float format.");
  const { width, height, format } = picture;
  const shown = device.texture({
    size: [width, height],
    format: format.endsWith("srgb") ? "rgba8unorm-srgb" : "rgba8unorm",
  });
  try {
    device.render(shown, TO_RGBA[channels](picture as never));
    return new ImageData(new Uint8ClampedArray((await shown.read()).buffer as ArrayBuffer), width, height);
  } finally {
    shown.dispose();
  }
}
