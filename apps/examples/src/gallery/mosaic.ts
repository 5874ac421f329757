// A mosaic of 16 images of different sizes. One kernel takes them as a list, and asks each for its own size.
import { fract, ivec2, texelKernel, vec2 } from "@texelate/dsl";
import type { Device, f32, Texel, Texture, Texture2D, Vec2, Vec3 } from "@texelate/dsl";

const COLUMNS = 4;
/** The share of a cell that an image's longer side takes. */
const FILL = 0.9;

const arrange = texelKernel((at: Texel, images: Texture2D<Vec3>[]) => {
  const cell = ivec2(at.uv * COLUMNS);
  const image = images[cell.y * COLUMNS + cell.x];
  const span = Math.max(image.width, image.height) / FILL;
  return image.sampleAuto(((fract(at.uv * COLUMNS) - 0.5) * span) / image.size + 0.5);
});

export function mosaic(device: Device, images: readonly Texture<Vec3>[], side: number): Texture<Vec3> {
  const picture = device.texture({ size: [side, side], format: "rgb8unorm" });
  device.render(
    picture,
    arrange(images.map((image) => image.withSampler({ address: "border", border: [0.1, 0.1, 0.1] }))),
  );
  return picture;
}

const crop = texelKernel((at: Texel, photo: Texture2D<Vec3>, centre: Vec2, zoom: f32) => {
  const reach = Math.min(photo.width, photo.height) / Math.max(at.size.x, at.size.y) / zoom;
  return photo.sampleAuto(centre + (vec2(at.center - at.size / 2) * reach) / photo.size);
});

export default function draw(device: Device, { photo }: { photo: Texture<Vec3> }): Texture<Vec3> {
  const images = Array.from({ length: COLUMNS ** 2 }, (_, i) => {
    const size = [90 + ((i * 67) % 170), 90 + ((i * 101 + 60) % 170)];
    const image = device.texture({ size, format: "rgb8unorm", levels: "full" });
    device.render(image, crop(photo, [0.5 + 0.2 * Math.sin(i * 2), 0.5 + 0.15 * Math.cos(i * 3)], 1.5 + (i % 3) / 2));
    image.generateMipmaps();
    return image;
  });
  const picture = mosaic(device, images, 720);
  for (const image of images) image.dispose();
  return picture;
}
