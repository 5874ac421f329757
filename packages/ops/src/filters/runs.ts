// The sum, least or greatest of a run of texels along an axis, at a cost that does not grow with the run.
//
// The long runs of a few neighbours overlap in all but their ends. What they share is a run of whole blocks, which is the
// same problem in a picture that is some times shorter. Nothing is subtracted, so no error or infinity outlives its window.
import { fn, ivec3, max, min, texelKernel, virtualTexture } from "@texelate/dsl";
import type { f32, Format, i32, IVec3, Texel } from "@texelate/dsl";
import { partsOf, wideFormat } from "../shared/formats.js";
import { whole } from "../shared/options.js";
import { like, type Picture } from "../shared/pictures.js";
import { asFloats, load, template, zeroOf, type AnyTexture, type Value } from "../shared/texels.js";

export type Combination = "sum" | "min" | "max";

export const RADIUS = whole(0, 4095);

/** Neighbours share their reads, so a run of up to this many texels is quickest read in full. */
const SHORT = 33;
const BLOCK_BITS = 2;
const BLOCK = 1 << BLOCK_BITS;

export const combine = fn((how: Combination, a: Value, b: Value): Value =>
  how === "sum" ? a + b : how === "min" ? min(a, b) : max(a, b),
);

/** The texel at `index` on the line through `at`. Sums are of floats. */
const along = fn((source: AnyTexture, how: Combination, at: IVec3, axis: i32, index: i32): Value => {
  const texel = load(source, axis === 0 ? ivec3(index, at.y, at.z) : ivec3(at.x, index, at.z));
  return how === "sum" ? asFloats(source, texel) : texel;
});

const combineShort = template((how: Combination, axis: i32, count: i32, stride: i32, first: i32) =>
  texelKernel((at: Texel, source: AnyTexture, shift: i32, scale: f32) => {
    const start = at.xyz[axis] * stride + (stride === 1 ? first : shift);
    // A loop over all the taps is one window, where a first tap of its own would be worked out apart.
    let total = how === "sum" ? zeroOf(source) : along(source, how, at.xyz, axis, start);
    for (let i = how === "sum" ? 0 : 1; i < count; i++)
      total = combine(how, total, along(source, how, at.xyz, axis, start + i));
    return how === "sum" ? total * scale : total;
  }),
);

/** Adds the `count` texels that lie before and after the `gap` that a run shares with its neighbours. */
const combineEnds = template((how: Combination, axis: i32, count: i32) =>
  texelKernel((at: Texel, source: AnyTexture, shared: AnyTexture, first: i32, gap: i32, scale: f32) => {
    const index = at.xyz[axis];
    const before = BLOCK - 1 - (index & (BLOCK - 1));
    let total = along(shared, how, at.xyz, axis, index >> BLOCK_BITS);
    for (let i = 0; i < count; i++) {
      // Reading both keeps each read at a fixed distance, where neighbours can share it.
      const early = along(source, how, at.xyz, axis, index + first + i);
      const late = along(source, how, at.xyz, axis, index + first + gap + i);
      total = combine(how, total, i < BLOCK - 1 && i < before ? early : late);
    }
    return how === "sum" ? total * scale : total;
  }),
);

export interface Runs {
  readonly how: Combination;
  readonly axis: number;
  /** Texel i of the result combines `count` texels from i + `first` on. */
  readonly first: number;
  readonly count: number;
  /** Of the result along the axis. */
  readonly length: number;
  /** Multiplies a sum. */
  readonly scale: number;
  /** Of the result, with the type that the combination has. */
  readonly format: Format;
}

export function combineRuns(source: Picture, runs: Runs): Picture {
  const { how, axis, first, count, length, scale, format } = runs;
  const shaped = (side: number, of: Format) => like(source, { size: source.size.with(axis, side), format: of });
  if (count <= SHORT)
    return combineShort(how, axis, count, 1, first)(source, 0, scale).asTexture(shaped(length, format));

  const blocks = Math.floor((count - BLOCK + 1) / BLOCK);
  const groups = Math.ceil(length / BLOCK);
  const between = how === "sum" ? wideFormat(partsOf(format).channels) : format;
  return virtualTexture(shaped(length, format), (_, temporary) => {
    const texels = temporary.stored(source);
    const eachBlock = combineShort(how, axis, BLOCK, BLOCK, 0)(texels, first + BLOCK - 1, 1);
    const shorter = temporary.stored(eachBlock.asTexture(shaped(groups + blocks - 1, between)));
    const shared = combineRuns(shorter, {
      how,
      axis,
      first: 0,
      count: blocks,
      length: groups,
      scale: 1,
      format: between,
    });
    const gap = blocks * BLOCK;
    return combineEnds(how, axis, count - gap)(texels, temporary.stored(shared), first, gap, scale);
  });
}

/** Over the rectangle around each texel. A sum is divided by its area. */
export function combineRectangle(
  source: Picture,
  how: Combination,
  radii: readonly number[],
  formats: Format[],
): Picture {
  return radii.reduce((picture, radius, axis) => {
    const count = 2 * radius + 1;
    const length = source.size[axis];
    // Unlike `-radius`, this never gives −0, which is no integer to a kernel.
    return combineRuns(picture, {
      how,
      axis,
      first: 0 - radius,
      count,
      length,
      scale: 1 / count,
      format: formats[axis],
    });
  }, source);
}
