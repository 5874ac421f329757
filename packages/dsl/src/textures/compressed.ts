// BC textures that the device cannot hold as they are. They are decoded on upload, and the host keeps their blocks.
import { decodeKernel, type Decode } from "../library/bc/decode.js";
import type { DeviceCore } from "../runtime/core.js";
import type { ImageDescription, ImageRegion } from "../runtime/driver.js";
import { levelSize } from "./description.js";
import { formatInfo, type Format } from "./formats.js";
import { allocateBytes, BLOCK, checkLayout, copyRows, rowCount, type HostLayout } from "./layout.js";
import type { TextureCapabilities } from "./shape.js";
import { piecesOf, withStaging, writeBytes } from "./staging.js";
import type { Texture } from "./types.js";

/** The format itself, unless it is one to decode: the device lacks it, or level 0 is not made of whole blocks. */
export function storedFormat({ format, kind, size }: ImageDescription, capabilities: TextureCapabilities): Format {
  const { blockBytes, channels, encoding, srgb } = formatInfo(format);
  if (!blockBytes || (size[0] % BLOCK === 0 && size[1] % BLOCK === 0 && capabilities.storage(format, kind)))
    return format;
  if (channels === 4) return srgb ? "rgba8unorm-srgb" : "rgba8unorm";
  // The steps between the endpoints of BC4 and BC5 are finer than a byte.
  return `${"rgb".slice(0, channels)}16${encoding}` as Format;
}

export function tightBlocks(layout: HostLayout, bytes: Uint8Array): Uint8Array {
  const { rowBytes, rowPitch } = layout;
  if (rowPitch === rowBytes) return bytes;
  const tight = allocateBytes(rowCount(layout) * rowBytes);
  copyRows(tight, rowBytes, bytes, rowPitch, rowCount(layout), rowBytes);
  return tight;
}

const decoders: Record<string, Decode> = {};

/** Decodes tight blocks into a region of `target`, which is one level. */
export function decodeBlocks(
  core: DeviceCore,
  target: Texture,
  { level, origin, size }: ImageRegion,
  { format, rows, rowBytes }: HostLayout,
  blocks: Uint8Array,
): void {
  const decode = (decoders[`${format} ${target.kind}`] ??= decodeKernel(format, target.kind));
  const blockRows: ImageRegion = { level, origin: [0, 0, 0], size: [size[0], rows, size[2]] };
  for (const piece of piecesOf(blockRows, rowBytes, false)) {
    const [, row, z] = piece.region.origin;
    const [width, pieceRows, slices] = piece.region.size;
    const bytes = blocks.subarray(piece.firstRow * rowBytes, (piece.firstRow + piece.rows) * rowBytes);
    withStaging(core, bytes.length, (staging) => {
      writeBytes(core, staging, 0, bytes);
      core.run(
        [width, Math.min(pieceRows * BLOCK, size[1] - row * BLOCK), slices],
        decode(staging.words, target, [origin[0], origin[1] + row * BLOCK, origin[2] + z]),
      );
    });
  }
}

/** The blocks of every level, for reading back. */
export class BlockStore {
  readonly #image: ImageDescription;
  #levels: Uint8Array[] = [];

  constructor(image: ImageDescription) {
    this.#image = image;
  }

  write(region: ImageRegion, { rows, rowBytes }: HostLayout, tight: Uint8Array): void {
    this.#eachSlice(region, (kept, pitch, slice) =>
      copyRows(kept, pitch, tight.subarray(slice * rows * rowBytes), rowBytes, rows, rowBytes),
    );
  }

  read(region: ImageRegion, layout: HostLayout): ArrayBuffer {
    const { rows, rowBytes, rowPitch } = layout;
    const result = allocateBytes(rowCount(layout) * rowPitch);
    this.#eachSlice(region, (kept, pitch, slice) =>
      copyRows(result.subarray(slice * rows * rowPitch), rowPitch, kept, pitch, rows, rowBytes),
    );
    return result.buffer;
  }

  release(): void {
    this.#levels = [];
  }

  /** `kept` starts at the region's first block in that slice. */
  #eachSlice(
    { level, origin, size }: ImageRegion,
    visit: (kept: Uint8Array, pitch: number, slice: number) => void,
  ): void {
    const { format } = this.#image;
    const whole = checkLayout(format, levelSize(this.#image, level), undefined);
    const blocks = (this.#levels[level] ??= allocateBytes(rowCount(whole) * whole.rowBytes));
    const column = (origin[0] / BLOCK) * formatInfo(format).blockBytes!;
    for (let slice = 0; slice < size[2]; slice++) {
      const row = (origin[2] + slice) * whole.rows + origin[1] / BLOCK;
      visit(blocks.subarray(row * whole.rowBytes + column), whole.rowBytes, slice);
    }
  }
}
