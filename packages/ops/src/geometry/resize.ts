import { abs, clamp, f32, fn, i32, ivec3, texelKernel, u32, vec2 } from "@texelate/dsl";
import type { Format, IVec3, Size, Texel, TexelCall, Vec2 } from "@texelate/dsl";
import { partsOf, wideFormat } from "../shared/formats.js";
import { FINITE, Options } from "../shared/options.js";
import {
  checkPicture,
  convert,
  formatOption,
  result,
  SIDE,
  type FormatOption,
  type Picture,
} from "../shared/pictures.js";
import { load, sample, template, zeroOf, type AnyTexture } from "../shared/texels.js";
import { enterLight, leaveLight } from "./light.js";
import { lineOf, locate, mostTaps, rounded, shifted, type Align, type Line, type Rounding } from "./positions.js";
import { cubic, lanczos3, tent } from "./weights.js";

type Filter = "nearest" | "linear" | "cubic" | "lanczos3" | "area";

export interface ResizeOptions extends FormatOption {
  /** With as many numbers as the source's. */
  size: Size;
  /** "linear" by default. "area" is the exact mean of what a texel covers. */
  filter?: Filter;
  /** Widens the filter when shrinking, as Pillow does. It is the default. Without it, this is OpenCV's and ONNX's resize. */
  antialias?: boolean;
  /** -0.5 by default, as in Pillow. OpenCV and ONNX have -0.75. */
  cubicA?: number;
  /** What the two grids share: their outer edges, by default; the centres of their corner texels; or of their first. */
  align?: Align;
  /** How "nearest" takes an index to a whole one. "half-up" by default. */
  rounding?: Rounding;
  /** Leaves out taps past the edge, as Pillow does. The default with `antialias`, on an axis that clamps. */
  excludeOutside?: boolean;
  /** Takes the values to be sRGB, and blends the light that they stand for. An sRGB format is always blended so. */
  linearLight?: boolean;
  /** Weights colours by alpha, which is the last of two or four channels. */
  premultiply?: boolean;
}

export const RESIZE_OPTIONS = [
  "size",
  "filter",
  "antialias",
  "cubicA",
  "align",
  "rounding",
  "excludeOutside",
  "linearLight",
  "premultiply",
  "format",
] as const;

/** How far each filter reaches, in texels, before it is widened. */
const REACHES = { linear: 1, cubic: 2, lanczos3: 3 };

/** A pass is compiled for its number of taps up to this, so that it is unrolled and two passes can fuse. */
const FEW_TAPS = 8;

const pickNearest = texelKernel((at: Texel, source: AnyTexture, x: Line, y: Line, z: Line) => {
  const slice = source.kind === "3d" ? locate(z, at.xyz.z).x : at.xyz.z;
  // Rounding down or up can step past an end, where no edge is meant.
  const column = clamp(locate(x, at.xyz.x).x, 0, source.width - 1);
  const row = clamp(locate(y, at.xyz.y).x, 0, source.height - 1);
  return load(source, ivec3(column, row, source.kind === "3d" ? clamp(slice, 0, source.depth - 1) : slice));
});

const sampleLinearly = texelKernel((at: Texel, source: AnyTexture, step: Vec2, start: Vec2) =>
  sample(source, vec2(vec2(at.xy) * step + start), at.xyz.z),
);

/** Distances are in the line's units. */
interface Window {
  readonly taps: i32;
  readonly reach: i32;
  /** One over the length of a texel, as the filter sees it. */
  readonly scale: f32;
  /** The cubic's slope, or for "area" the most that two texels can overlap. */
  readonly shape: f32;
}

/** `first` leads to the index before a texel's first tap. With `staggers`, each column starts at another of its taps. */
const resampleAlong = template(
  (axis: i32, filter: Filter, fixedTaps: i32, excludeOutside: boolean, staggers: boolean) => {
    const weigh = fn((distance: i32, { reach, scale, shape }: Window): f32 => {
      if (filter === "area") return clamp(f32(reach - abs(distance)) * scale, 0, shape);
      const x = f32(distance) * scale;
      return filter === "linear" ? tent(x) : filter === "cubic" ? cubic(x, shape) : lanczos3(x);
    });
    return texelKernel((at: Texel, source: AnyTexture, first: Line, window: Window) => {
      const length = [source.width, source.height, source.depth][axis];
      const { x: before, y: remainder } = locate(first, at.xyz[axis]);
      let sum = zeroOf(source);
      let total = 0.0;
      const add = (tap: i32): f32 => {
        let place: IVec3 = at.xyz;
        place[axis] = before + tap;
        const isLeftOut = excludeOutside && u32(place[axis]) >= u32(length);
        const weight = isLeftOut ? 0 : weigh(tap * first.unit - remainder - window.reach, window);
        sum += weight * load(source, place);
        return (total += weight);
      };
      const start = staggers ? u32(at.xyz.x) : 0;
      // Unlike a loop, `Array.from` is unrolled early enough for the choice to fuse to see its true cost.
      if (fixedTaps) Array.from({ length: fixedTaps }, (_, i) => add(1 + i32((start + i) % fixedTaps)));
      else for (let tap = 1; tap <= window.taps; tap++) add(tap);
      return sum * (1 / total);
    });
  },
);

interface Resampling {
  readonly filter: Exclude<Filter, "nearest">;
  readonly antialias: boolean;
  readonly cubicA: number;
  readonly align: Align;
  readonly excludeOutside: readonly boolean[];
}

function passAlong(source: Picture, axis: number, length: number, how: Resampling): TexelCall {
  const { filter } = how;
  const line = lineOf(source.size[axis], length, how.align);
  const { step, unit } = line;
  const texel = how.antialias ? Math.max(step, unit) : unit;
  // A result texel that covers nothing, as between the corners of one source texel, takes what it lies in.
  const covered = Math.max(step, 2);
  const reach = filter === "area" ? (covered + unit) / 2 : REACHES[filter] * texel;
  const shape = filter === "area" ? Math.min(covered, unit) / texel : how.cubicA;
  const taps = filter !== "area" && texel === unit ? 2 * REACHES[filter] : mostTaps(line, reach);
  const window = { taps, reach, scale: 1 / texel, shape };
  const fixedTaps = taps <= FEW_TAPS ? taps : 0;
  // Neighbours that read a multiple of four texels apart would all meet in one bank of a GPU's cache.
  const staggers = axis === 0 && fixedTaps > 0 && step > 0 && step % (4 * unit) === 0;
  const pass = resampleAlong(axis, filter, fixedTaps, how.excludeOutside[axis], staggers);
  return pass(source, shifted(line, -reach), window);
}

/** Whether the texture unit's 256 steps between texels are all that the source has, and two taps an axis will do. */
function suitsSampling(source: Picture, size: readonly number[], how: Resampling, format: Format): boolean {
  const isCoarse = [source.format, format].every((name) => /8[us]norm$/.test(name));
  const isPlain = (length: number, axis: number): boolean =>
    (!how.antialias || length >= source.size[axis]) &&
    (!how.excludeOutside[axis] || source.sampler.address[axis] === "clamp");
  return (
    how.filter === "linear" &&
    size.length === 2 &&
    isCoarse &&
    source.sampler.precision === "fast" &&
    size.every(isPlain)
  );
}

function resample(source: Picture, size: readonly number[], how: Resampling, format: Format): Picture {
  if (suitsSampling(source, size, how, format)) {
    const [x, y] = size.map((length, axis) => lineOf(source.size[axis], length, how.align));
    const call = sampleLinearly(
      source.withSampler({ filter: "linear" }),
      [x.step / x.unit, y.step / y.unit],
      [x.start / x.unit + 0.5, y.start / y.unit + 0.5],
    );
    return result(call, source, { size, format });
  }
  // The largest pictures are read down their columns, where neighbours share their weights and read whole rows.
  const axes = [...size.keys()];
  const shrinking = axes.filter((axis) => size[axis] < source.size[axis]).reverse();
  const order = [...shrinking, ...axes.filter((axis) => size[axis] > source.size[axis])];
  const wide = wideFormat(partsOf(format).channels);
  return order.reduce((picture, axis) => {
    const changes = { size: picture.size.with(axis, size[axis]), format: axis === order.at(-1) ? format : wide };
    return result(passAlong(picture, axis, size[axis], how), picture, changes);
  }, source);
}

/** `resize`, for an operator that has chosen the size. */
export function resizeTo<T extends ResizeOptions>(
  source: Picture,
  size: readonly number[],
  given: Options<T>,
  usuallyAntialiased = true,
): Picture {
  const { channels, scalar, srgb } = partsOf(source.format);
  const filter = given.choice("filter", ["nearest", "linear", "cubic", "lanczos3", "area"], "linear");
  const antialias = given.flag("antialias", usuallyAntialiased);
  const cubicA = given.number("cubicA", FINITE, -0.5);
  const align = given.choice("align", ["centers", "corners", "origin"], "centers");
  const rounding = given.choice("rounding", ["half-up", "half-down", "floor", "ceil"], "half-up");
  const excludeOutside = size.map((_, axis) =>
    given.flag("excludeOutside", antialias && source.sampler.address[axis] === "clamp"),
  );
  const decode = given.flag("linearLight", false) && !srgb;
  const premultiply = given.flag("premultiply", false) && channels % 2 === 0;
  const format = formatOption(given, source.format);
  if (decode && scalar !== "f32") throw given.refusal("linearLight", "false for an integer format, which has no white");

  if (size.every((length, axis) => length === source.size[axis])) return convert(source, format);
  if (filter === "nearest") {
    const [x, y, z] = [0, 1, 2].map((axis) =>
      rounded(lineOf(source.size[axis] ?? 1, size[axis] ?? 1, align), rounding),
    );
    return result(pickNearest(source, x, y, z), source, { size, format }, scalar);
  }
  const how = { filter, antialias, cubicA, align, excludeOutside };
  if (!decode && !premultiply) return resample(source, size, how, format);
  const light = enterLight(source, { decode, premultiply });
  return leaveLight(resample(light, size, how, light.format), { decode, premultiply }, source, format);
}

/** A picture, a batch, a row or a volume at another size. An axis that keeps its length is left alone. */
export function resize(source: Picture, options: ResizeOptions): Picture {
  checkPicture("resize", source, { kinds: ["1d", "2d", "2d-array", "3d"] });
  const given = new Options("resize", options, RESIZE_OPTIONS);
  return resizeTo(source, given.numbers("size", source.size.length, SIDE), given);
}
