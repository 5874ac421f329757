// Textures that exist twice: on a device, and in the model.
import { f32, i32, ivec2, ivec3, ivec4, u32, uvec2, uvec3, uvec4, vec2, vec3, vec4, type Device } from "@texelate/dsl";
import type { Random } from "../../harness/random.js";
import { decode, parseFormat, randomData } from "../model/formats.js";
import { axesOf, fullLevels, levelSize, product } from "../model/texture.js";
import type { Geometry, Kind, SamplerModel, TextureModel } from "../model/texture.js";

/** Odd and unequal, so that a swapped axis or a wrongly rounded level shows. */
export const SIZES: Record<Kind, number[]> = {
  "1d": [23, 1, 1],
  "2d": [13, 7, 1],
  "3d": [7, 5, 9],
  "2d-array": [6, 11, 3],
  cube: [9, 9, 6],
};

const DEFAULT_SAMPLER: SamplerModel = {
  filter: "linear",
  mipFilter: "linear",
  address: ["clamp", "clamp", "clamp"],
  border: [0, 0, 0, 0],
  anisotropy: 1,
  precision: "fast",
};

export interface Recipe {
  readonly kind: Kind;
  readonly format: string;
  readonly size?: readonly number[];
  /** A full chain if left out. */
  readonly levels?: number;
  readonly sampler?: Partial<SamplerModel>;
}

/** The fields of a texture description that choose the kind and size. */
export function shapeOf({ kind, size }: Geometry) {
  const extent = { size: size.slice(0, axesOf(kind)) };
  return kind === "cube" ? { ...extent, cube: true } : kind === "2d-array" ? { ...extent, layers: size[2] } : extent;
}

/** The array element that holds one texel of a format. */
export function elementOf(format: string) {
  const { channels, encoding } = parseFormat(format);
  if (encoding === "uint") return [u32, uvec2, uvec3, uvec4][channels - 1];
  return (encoding === "sint" ? [i32, ivec2, ivec3, ivec4] : [f32, vec2, vec3, vec4])[channels - 1];
}

export function modelOf(recipe: Recipe, levels: readonly ArrayLike<number>[]): TextureModel {
  const { kind, format, size = SIZES[kind], sampler } = recipe;
  return {
    kind,
    size,
    channels: parseFormat(format).channels,
    levels: levels.map((data) => decode(format, data)),
    sampler: { ...DEFAULT_SAMPLER, ...sampler },
  };
}

/** Every level holds its own random texels, so that reading the wrong one shows. */
export function specimen(device: Device, recipe: Recipe, random: Random) {
  const { kind, format, size = SIZES[kind], levels = fullLevels({ kind, size }) } = recipe;
  const data = Array.from({ length: levels }, (_, level) =>
    randomData(format, product(levelSize({ kind, size }, level)), random),
  );
  const model = modelOf(recipe, data);
  const sampler = { ...model.sampler, address: model.sampler.address.slice(0, axesOf(kind)) };
  const texture = device.texture({ ...shapeOf(model), format, levels, sampler, data: data[0] });
  for (let level = 1; level < levels; level++) texture.write(data[level], { level });
  return { texture, model, data, format };
}

export type Specimen = ReturnType<typeof specimen>;
