// Helpers with which one kernel serves every kind of texture, channel count and format.
// `kind` and `channels` are constants, so the branches on them cost nothing.
import { f32, fn, ivec3, vec2, vec3, vec4 } from "@texelate/dsl";
import type { i32, IVec3, Texture2D, Vec2, Vec4 } from "@texelate/dsl";

/** A number or a vector, with the channels and the type of some format. A union counts as no annotation. */
export type Value = number | Vec4;

/* oxlint-disable typescript/no-explicit-any -- The kind and the format decide the types. */
interface AnyKind extends Pick<Texture2D, "kind" | "width" | "height" | "depth" | "layers" | "channels"> {
  load(...place: number[]): any;
  sampleAt(...place: number[]): any;
  gather(...place: number[]): any;
}

/** A texture of any kind and format. */
export type AnyTexture = AnyKind | (AnyKind & Texture2D<any>);
/** The same, to write to. */
export type AnySurface = any;
/* oxlint-enable typescript/no-explicit-any */

/** z is the slice or the layer. */
export const load = fn((source: AnyTexture, at: IVec3): Value => {
  if (source.kind === "1d") return source.load(at.x);
  if (source.kind === "2d") return source.load(at.xy);
  return source.kind === "3d" ? source.load(at) : source.load(at.xy, at.z);
});

/** From a picture, or from one layer of a batch. */
export const sample = fn((source: AnyTexture, position: Vec2, layer: i32): Value =>
  source.kind === "2d" ? source.sampleAt(position) : source.sampleAt(position, layer),
);

/** The texel at an offset from `at`, in the same layer. */
export const near = fn((source: AnyTexture, at: IVec3, dx: i32, dy: i32): Value =>
  load(source, ivec3(at.x + dx, at.y + dy, at.z)),
);

/** Of one channel: the 2×2 texels from `at` on, row by row. A texture unit reads them in the time of one. */
export const square = fn((source: AnyTexture, at: IVec3): Value[] => {
  const middle = vec2(f32(at.x + 1) * (1 / source.width), f32(at.y + 1) * (1 / source.height));
  const four = source.kind === "2d" ? source.gather(middle) : source.gather(middle, at.z);
  return [four.w, four.z, four.x, four.y];
});

/** To a picture, or to one layer of a batch. */
export const store = fn((target: AnySurface, at: IVec3, value: Value): void => {
  if (target.kind === "2d") target.store(at.xy, value);
  else target.store(at.xy, at.z, value);
});

export const channelOf = fn((source: AnyTexture, value: Value, channel: i32): Value =>
  source.channels === 1 ? value : (value as Vec4)[channel],
);

/** As many of these four numbers as the source has channels. */
export const narrowed = fn(({ channels }: AnyTexture, four: Value): Value => {
  const all = four as Vec4;
  if (channels === 1) return all.x;
  return channels === 2 ? all.xy : channels === 3 ? all.xyz : all;
});

/** A texel as four floats, with zeros for the channels that the source lacks. */
export const widened = fn(({ channels }: AnyTexture, value: Value): Vec4 => {
  if (channels === 1) return vec4(f32(value), 0, 0, 0);
  return channels === 2 ? vec4(vec2(value), 0, 0) : channels === 3 ? vec4(vec3(value), 0) : vec4(value);
});

/** A texel as floats, whatever the format. */
export const asFloats = fn((source: AnyTexture, value: Value): Value => narrowed(source, widened(source, value)));

/** Where a sum of the source's texels starts. */
export const zeroOf = fn((source: AnyTexture): Value => narrowed(source, vec4(0)));

/** Remembers the kernels that `make` gives, since each new one is compiled anew. */
export function template<A extends (string | number | boolean)[], K>(
  make: (...constants: A) => K,
): (...constants: A) => K {
  const made = new Map<string, K>();
  return (...constants) => {
    const key = constants.join();
    if (!made.has(key)) made.set(key, make(...constants));
    return made.get(key)!;
  };
}
