// Prepares a photo for a neural network: crops, resizes and normalises RGB bytes into three planes of floats.
import { i32, ivec2, texelKernel, vec3 } from "@texelate/dsl";
import type { Data, Device, Texel, Texture, Texture2D, Vec3 } from "@texelate/dsl";

// The statistics of ImageNet, which most image models expect.
const MEAN = vec3(0.485, 0.456, 0.406);
const DEVIATION = vec3(0.229, 0.224, 0.225);

const normalise = texelKernel((at: Texel, photo: Texture2D<Vec3>) => {
  const side = Math.min(photo.width, photo.height);
  return (photo.sampleAt((at.uv - 0.5) * side + photo.size / 2) - MEAN) / DEVIATION;
});

function toInput(device: Device, photo: Texture<Vec3>, side: number): Texture<Vec3> {
  const input = device.texture({ size: [side, side], format: "rgb32float" });
  device.render(input, normalise(photo.withSampler({ precision: "exact" })));
  return input;
}

/** A tensor of 3 × side × side floats, from the photo's central square. */
export function preprocess(device: Device, photo: Texture<Vec3>, side: number): Promise<Data> {
  using input = toInput(device, photo, side);
  return input.read({ layout: { planar: true } });
}

const showPlanes = texelKernel((at: Texel, input: Texture2D<Vec3>) => {
  const { x, y } = at.xy;
  return vec3(0.5 + input.load(ivec2(x % input.width, y))[i32(x / input.width)] / 4);
});

export default function draw(device: Device, { photo }: { photo: Texture<Vec3> }): Texture<Vec3> {
  using input = toInput(device, photo, 224);
  const picture = device.texture({ size: [3 * input.width, input.height], format: "rgb8unorm" });
  device.render(picture, showPlanes(input));
  return picture;
}
