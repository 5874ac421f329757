// Moves channels between two layouts of a box of texels. Uploads and downloads are both this kernel.
import { bitcast, f32, i32, pack2x16float, u32, unpack2x16float, vec2 } from "../language/index.js";
import type { DeviceArray, IVec3, IVec4, Thread } from "../language/types.js";
import { fn, kernel } from "../runtime/kernels.js";
import type { Call, HostArray } from "../runtime/types.js";

/** What the kernel is specialised on. An element is one channel of one texel. */
export interface Repacking {
  /** Of an element that is read, and of one that is written. They differ only between half floats and f32. */
  readonly fromBits: i32;
  readonly toBits: i32;
  /** Channels of a written texel that are read. The rest are padding. */
  readonly channels: i32;
  /** The bits of each padding channel. */
  readonly padding: readonly u32[];
  /** A thread writes the fewest texels that fill whole words. */
  readonly texels: i32;
  /** For each word that a thread writes, and each element in it from the lowest: its texel and channel. */
  readonly words: readonly (readonly (readonly [texel: i32, channel: i32, shift: i32])[])[];
}

const LARGEST_HALF = 65504;
const INFINITY_BITS = 0x7f800000;

const toHalf = fn((bits: u32): u32 => {
  const value = bitcast(f32, bits);
  const finite = (bits & INFINITY_BITS) !== INFINITY_BITS;
  return pack2x16float(vec2(finite ? Math.min(Math.max(value, -LARGEST_HALF), LARGEST_HALF) : value, 0));
});

const readElement = fn((from: DeviceArray<u32>, index: i32, fromBits: i32, toBits: i32): u32 => {
  if (fromBits === 32) return toBits === 32 ? from[index] : toHalf(from[index]);
  const byte = u32(index * (fromBits >> 3));
  const bits = (from[byte >>> 2] >>> (byte << 3)) & u32((1 << fromBits) - 1);
  return toBits === 32 ? bitcast(u32, unpack2x16float(bits).x) : bits;
});

/**
 * Element c of texel (x, y, z) is read at `starts[c] + dot((x, y, z), strides)`.
 * Written rows are `rowWords` apart, with no gap between slices.
 */
export type Repack = (
  from: HostArray<u32>,
  to: HostArray<u32>,
  starts: readonly [number, number, number, number],
  strides: readonly [number, number, number],
  rowWords: number,
) => Call;

export function repackKernel({ fromBits, toBits, channels, padding, texels, words }: Repacking): Repack {
  const repack = kernel(
    (thread: Thread, from: DeviceArray<u32>, to: DeviceArray<u32>, starts: IVec4, strides: IVec3, rowWords: i32) => {
      const { x, y, z } = thread.id;
      const first = x * texels * strides.x + y * strides.y + z * strides.z;
      let place = (z * thread.count.y + y) * rowWords + x * words.length;
      for (const elements of words) {
        let word = u32(0);
        for (const [texel, channel, shift] of elements) {
          const bits =
            channel < channels
              ? readElement(from, first + texel * strides.x + starts[channel], fromBits, toBits)
              : u32(padding[channel]);
          word |= bits << shift;
        }
        to[place++] = word;
      }
    },
  );
  return repack;
}
