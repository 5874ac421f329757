// Buffers and images, ours and the application's.
import { TexelateError } from "@texelate/dsl";
import { formatInfo, type ImageDescription, type Releasable } from "@texelate/dsl/backend";
import { storedFormat, type StoredFormat } from "../formats.js";
import type { ViewKind } from "../layout.js";
import type { Tracked } from "./faults.js";
import { BUFFER_USAGE, TEXTURE_USAGE } from "./flags.js";
import type { Queue } from "./queue.js";

/** A binding must hold at least one element, and a kernel may see a buffer as vectors. */
export const SMALLEST_BUFFER = 16;

export interface Buffer extends Tracked, Releasable {
  readonly buffer: GPUBuffer;
}

export interface Image extends Tracked, Releasable {
  readonly texture: GPUTexture;
  readonly description: ImageDescription;
  readonly stored: StoredFormat;
  /** Counts writes, so that copies know when they are stale. */
  version: number;
  /** The atlases that hold a copy of it. */
  readonly copies: Set<Releasable>;
}

export const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

export function createBuffer(
  queue: Queue,
  bytes: number,
  usage = BUFFER_USAGE.STORAGE | BUFFER_USAGE.COPY_SRC,
): Buffer {
  return queue.faults.create(`a buffer of ${bytes} bytes`, () => {
    const buffer = queue.gpu.createBuffer({
      size: Math.max(bytes, SMALLEST_BUFFER),
      usage: usage | BUFFER_USAGE.COPY_DST,
    });
    return { buffer, release: () => queue.retire(buffer) };
  });
}

export function imageOf(
  texture: GPUTexture,
  description: ImageDescription,
  stored: StoredFormat,
  free?: () => void,
): Image {
  const copies = new Set<Releasable>();
  function release(): void {
    for (const copy of copies) copy.release();
    free?.();
  }
  return { texture, description, stored, version: 0, copies, release };
}

function textureUsage({ kind, format }: ImageDescription, { blockSize, scalar }: StoredFormat): number {
  const always = TEXTURE_USAGE.COPY_SRC | TEXTURE_USAGE.COPY_DST | TEXTURE_USAGE.TEXTURE_BINDING;
  if (blockSize > 1) return always;
  // The browser draws external images into a texture.
  const drawable = kind === "2d" && scalar === "f32" && formatInfo(format).encoding !== "snorm";
  return always | TEXTURE_USAGE.STORAGE_BINDING | (drawable ? TEXTURE_USAGE.RENDER_ATTACHMENT : 0);
}

const withSrgb = (format: string): GPUTextureFormat => `${format}-srgb` as GPUTextureFormat;

export function createImage(queue: Queue, description: ImageDescription): Image {
  const { kind, format, size, levels } = description;
  const stored = storedFormat(format, queue.gpu);
  return queue.faults.create(`a ${size.join("×")} ${format} texture`, () => {
    const texture = queue.gpu.createTexture({
      size: [...size],
      // WebGPU's 1D textures have no levels, so one row of a 2D texture stands in.
      dimension: kind === "3d" ? "3d" : "2d",
      format: stored.format,
      viewFormats: formatInfo(format).srgb ? [withSrgb(stored.format)] : [],
      mipLevelCount: levels,
      usage: textureUsage(description, stored),
    });
    return imageOf(texture, description, stored, () => queue.retire(texture));
  });
}

function missingUsage(what: string, flag: string): TexelateError {
  return new TexelateError(
    "invalid-argument",
    `This needs ${flag} usage, which the wrapped ${what} was created without.`,
  );
}

/** The buffer, if it may be used in this way. Only a wrapped one can fail. */
export function bufferFor({ buffer, external }: Buffer, flag: "COPY_SRC" | "COPY_DST"): GPUBuffer {
  if (external && !(buffer.usage & BUFFER_USAGE[flag])) throw missingUsage("GPUBuffer", flag);
  return buffer;
}

/** The texture, if it may be used in this way. Only a wrapped one can fail. */
export function textureFor({ texture, stored, external }: Image, flag: keyof typeof TEXTURE_USAGE): GPUTexture {
  if (!external) return texture;
  if (!(texture.usage & TEXTURE_USAGE[flag])) throw missingUsage("GPUTexture", flag);
  const sameBytes = flag !== "STORAGE_BINDING" && texture.format === withSrgb(stored.format);
  if (flag === "TEXTURE_BINDING" || texture.format === stored.format || sameBytes) return texture;
  throw new TexelateError(
    "invalid-argument",
    `Kernels can read a wrapped ${texture.format} texture on this device, but nothing else works on it in place. Render it into a texture of your own, or create it as ${stored.format}.`,
  );
}

export function createView(image: Image, kind: ViewKind, baseMipLevel: number, levels: number): GPUTextureView {
  const flag = kind.written ? "STORAGE_BINDING" : "TEXTURE_BINDING";
  const texture = textureFor(image, flag);
  const encoded = texture.format.replace("-srgb", "") as GPUTextureFormat;
  return texture.createView({
    dimension: kind.dimension,
    format: kind.srgb ? withSrgb(encoded) : encoded,
    usage: TEXTURE_USAGE[flag],
    baseMipLevel,
    mipLevelCount: kind.written ? 1 : levels,
  });
}
