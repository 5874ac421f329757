// Pictures of one bit for each texel. A thread then takes 32 texels at once, with a few operations on a word.
import { fn, ivec3, kernel, u32 } from "@texelate/dsl";
import type { Device, DeviceArray, HostArray, i32, IVec3, Temporaries, Texel, Thread } from "@texelate/dsl";
import type { Picture } from "../shared/pictures.js";
import { square, type AnyTexture, type Value } from "../shared/texels.js";

export type Words = DeviceArray<u32>;

export interface Bitmap {
  /** Each row starts a word, with its first texel in the lowest bit. Bits past its end are 0. */
  readonly words: HostArray<u32>;
  /** A thread for each word: across, down, and through the layers. */
  readonly threads: readonly [number, number, number];
}

export const wordOfThread = fn(({ id, count }: Thread): i32 => (id.z * count.y + id.y) * count.x + id.x);

export const wordOfTexel = fn(
  ({ xyz, size }: Texel): i32 => (xyz.z * size.y + xyz.y) * ((size.x + 31) >> 5) + (xyz.x >> 5),
);

export const bitOf = fn((word: u32, { x }: IVec3): u32 => (word >>> (x & 31)) & 1);

/** A thread that packs takes 32 texels of two rows, as squares. */
export const squaresOf = fn(({ id }: Thread, source: AnyTexture): Value[][] =>
  Array.from({ length: 16 }, (_, i) => square(source, ivec3(32 * id.x + 2 * i, 2 * id.y, id.z))),
);

export const storeBits = fn(
  (
    { id, count }: Thread,
    source: AnyTexture,
    squares: Value[][],
    words: Words,
    isSet: (value: Value) => boolean,
  ): void => {
    const inside = u32(0xffffffff) >>> Math.max(32 * (id.x + 1) - source.width, 0);
    [0, 1].forEach((row) => {
      const pairOf = (four: Value[]): u32 => u32(isSet(four[2 * row])) | (u32(isSet(four[2 * row + 1])) << 1);
      const word = squares.reduce((bits: u32, four, i) => bits | (pairOf(four) << (2 * i)), u32(0));
      const y = 2 * id.y + row;
      if (y < source.height) words[(id.z * source.height + y) * count.x + id.x] = word & inside;
    });
  },
);

export const packersOf = ({ threads: [across, down, layers] }: Bitmap): number[] => [
  across,
  Math.ceil(down / 2),
  layers,
];

const pack = kernel((thread: Thread, source: AnyTexture, words: Words, isInverted: boolean) =>
  storeBits(thread, source, squaresOf(thread, source), words, (value) => (value !== 0) !== isInverted),
);

/** One that suits the picture, and holds anything. */
export function bitmapFor(temporary: Temporaries, source: Picture): Bitmap {
  const threads = [Math.ceil(source.size[0] / 32), source.size[1], source.layers] as const;
  return { words: temporary.array(u32, threads[0] * threads[1] * threads[2]), threads };
}

/** 1 where a picture of one channel is not zero, or with `isInverted` where it is. */
export function bitmapOf(device: Device, temporary: Temporaries, source: Picture, isInverted = false): Bitmap {
  const bitmap = bitmapFor(temporary, source);
  device.run(packersOf(bitmap), pack(source.withSampler({ address: "clamp" }), bitmap.words, isInverted));
  return bitmap;
}
