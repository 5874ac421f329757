// Enlarges and rotates an RGB image, in one kernel.
import { mat2, texelKernel } from "@texelate/dsl";
import type { Device, f32, Texel, Texture, Texture2D, Vec3 } from "@texelate/dsl";

export const enlargeAndRotate = texelKernel((at: Texel, photo: Texture2D<Vec3>, angle: f32) => {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const offset = mat2(cos, sin, -sin, cos) * (at.center - at.size / 2);
  return photo.sample(offset / at.size + 0.5);
});

export default function draw(device: Device, { photo, time }: { photo: Texture<Vec3>; time: number }): Texture<Vec3> {
  const size = photo.size.map((length) => Math.ceil((length * 900) / Math.max(...photo.size)));
  const picture = device.texture({ size, format: "rgb8unorm" });
  device.render(picture, enlargeAndRotate(photo.withSampler({ address: "mirror" }), 0.3 + 0.2 * time));
  return picture;
}
