// A texture over someone else's linear memory. The texture unit reads it in place where it can. Everything else
// goes through an array of ours, which is refreshed before each use and copied back after each write.
import { formatInfo, type ImageDescription } from "@texelate/dsl/backend";
import { Kind } from "../addon.js";
import type { Gpu } from "../device/gpu.js";
import { allocateImage, copyRegion, releaseObjects, wholeLevel, type Image } from "../device/images.js";
import { arrayFormat, elementBytes } from "../formats.js";
import type { Restride, Strided } from "./restride.js";

function isReadableInPlace({ attribute }: Gpu, { kind, format, size }: ImageDescription, memory: Strided): boolean {
  return (
    (kind === "1d" || kind === "2d") &&
    formatInfo(format).channels !== 3 &&
    memory.address % attribute("TEXTURE_ALIGNMENT") === 0 &&
    memory.pitch % attribute("TEXTURE_PITCH_ALIGNMENT") === 0 &&
    memory.pitch <= attribute("MAXIMUM_TEXTURE2D_LINEAR_PITCH") &&
    size[0] <= attribute("MAXIMUM_TEXTURE2D_LINEAR_WIDTH") &&
    size[1] <= attribute("MAXIMUM_TEXTURE2D_LINEAR_HEIGHT")
  );
}

export function foreignImage(gpu: Gpu, restride: Restride, description: ImageDescription, memory: Strided): Image {
  const { address, pitch } = memory;
  const [width, height, slices] = description.size;
  const whole = wholeLevel(description, 0);
  const stride = elementBytes(description.format);
  const readsInPlace = isReadableInPlace(gpu, description, memory);
  let made: Image | undefined;
  const copy = (): Image => (made ??= allocateImage(gpu, description));

  function synchronise(direction: "to-image" | "from-image"): void {
    if (stride === memory.stride) return copyRegion(gpu, direction, copy(), whole, { address }, pitch);
    const rows = height * slices;
    const padded = { address: gpu.context.allocate(width * stride * rows), pitch: width * stride, stride };
    try {
      if (direction === "to-image") restride(padded, memory, width, rows);
      copyRegion(gpu, direction, copy(), whole, { address: padded.address });
      if (direction === "from-image") restride(memory, padded, width, rows);
    } finally {
      gpu.timeline.release(Kind.memory, padded.address);
    }
  }

  const image: Image = {
    description,
    objects: new Map(),
    mirror: { readsInPlace, pull: () => synchronise("to-image"), push: () => synchronise("from-image") },
    arrayOf: () => copy().arrayOf(0),
    resourceOf: (view) =>
      readsInPlace ? { address, pitch, width, height, ...arrayFormat(description.format) } : copy().resourceOf(view),
    release() {
      releaseObjects(gpu, image);
      made?.release();
    },
  };
  return image;
}
