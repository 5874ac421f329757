// Adds and removes the padding channel of three-channel texels, which CUDA's own copies cannot do at speed.
import type { Gpu } from "../device/gpu.js";
import { createPacket, HEADER_WORDS, setAddress, setGrid } from "../device/packet.js";

const BLOCK = 256;

export const RESTRIDE_SOURCE = `extern "C" __global__ void restride(
    char* to, size_t toPitch, size_t toStride,
    const char* from, size_t fromPitch, size_t fromStride,
    size_t width, size_t texels) {
  const size_t texel = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
  if (texel >= texels) return;
  const size_t x = texel % width, row = texel / width;
  for (size_t i = 0; i < toStride; i++)
    to[row * toPitch + x * toStride + i] = i < fromStride ? from[row * fromPitch + x * fromStride + i] : 0;
}`;

/** Texels `stride` bytes apart, in rows `pitch` bytes apart. */
export interface Strided {
  readonly address: number;
  readonly pitch: number;
  readonly stride: number;
}

export type Restride = (to: Strided, from: Strided, width: number, rows: number) => void;

/** The kernel is compiled at its first use, and lives as long as the device. */
export function createRestride({ context, compiler, timeline }: Gpu): Restride {
  let entry: number | undefined;
  return (to, from, width, rows) => {
    entry ??= timeline.untimed(() =>
      context.loadModuleSync(compiler.compileSync({ source: RESTRIDE_SOURCE }), "restride"),
    ).entry;
    const values = [to.address, to.pitch, to.stride, from.address, from.pitch, from.stride, width, width * rows];
    const packet = createPacket(entry, [BLOCK, 1, 1], 2 * values.length);
    values.forEach((value, index) => setAddress(packet, HEADER_WORDS + 2 * index, value));
    setGrid(packet, [Math.ceil((width * rows) / BLOCK), 1, 1]);
    context.launch(packet);
  };
}
