// Seeded experiments whose results were recorded from a real texture unit. Changing one means recording again.
import { f32, kernel, vec2, vec4, type Device, type Thread } from "@texelate/dsl";
import { seeded, type Random } from "../../harness/random.js";
import { unproject } from "../model/cube.js";
import { specimen, type Recipe } from "./specimens.js";
import { decodingTolerance, unpack } from "./unpack.js";

export interface Experiment {
  readonly name: string;
  /** How far "exact" may be from the texture unit. */
  readonly tolerance: number;
  /** With the values comes the call that computed them, if it samples. */
  run(device: Device, precision: "fast" | "exact"): Promise<{ values: Float32Array; call?: unknown }>;
}

/** The low bits that select each mode, and how many they are. Random bits alone would hardly reach the later ones. */
const MODES = {
  bc6h: [0, 1, 2, 6, 10, 14, 18, 22, 26, 30, 3, 7, 11, 15, 19].map((bits) => [bits, bits < 2 ? 2 : 5]),
  bc7: [0, 1, 2, 3, 4, 5, 6, 7].map((mode) => [2 ** mode, mode + 1]),
};

function decoding(format: string, blocks: number): Experiment {
  const [family] = format.split("-");
  const blockBytes = family === "bc1" || family === "bc4" ? 8 : 16;
  const data = seeded(format).bytes(blocks * blockBytes);
  for (let i = 0; i < blocks && family in MODES; i++) {
    const [bits, count] = MODES[family][i % MODES[family].length];
    data[i * blockBytes] = ((data[i * blockBytes] >> count) << count) | bits;
  }
  return {
    name: `${format} on random blocks`,
    tolerance: decodingTolerance(format),
    run: async (device) => ({ values: await unpack(device, device.texture({ size: [4 * blocks, 4], format, data })) }),
  };
}

const atLevel = kernel(({ id }: Thread, src, points, out) => {
  out[id.x] = src.sampleLod(points[id.x].xyz, points[id.x].w);
});
const atLevel2D = kernel(({ id }: Thread, src, points, out) => {
  out[id.x] = src.sampleLod(points[id.x].xy, points[id.x].w);
});
const byGradients = kernel(({ id }: Thread, src, points, out) => {
  const { xy, z, w } = points[id.x];
  out[id.x] = src.sampleGrad(xy, vec2(z, w) / 8, vec2(-w, z) / 16);
});

function sampling(name: string, recipe: Omit<Recipe, "format">, probe, draw: (random: Random) => number[]) {
  async function run(device: Device, precision: "fast" | "exact") {
    const random = seeded(name);
    const sampler = { ...recipe.sampler, precision };
    const { texture } = specimen(device, { ...recipe, format: "r8unorm", sampler }, random);
    const points = Float32Array.from(Array.from({ length: 240 }, () => draw(random)).flat());
    const out = device.array(f32, points.length / 4);
    const call = probe(texture, device.array(vec4, points), out);
    device.run(out.length, call);
    return { values: await out.read(), call };
  }
  return { name, tolerance: 5 / 256, run };
}

const nearEdge = (random: Random): number => random.pick([0, 0.95]) + random.between(0.002, 0.048);
const onCube = (random: Random, uv: number[], lod: number): number[] => [
  ...unproject(random.pick([uv, uv.toReversed()]), random.whole(0, 5)),
  lod,
];
const anywhere = (random: Random): number[] => [0, 1, 2].map(() => random.between(-1.2, 2.2));
const cube = { kind: "cube", size: [8, 8, 6] } as const;
const wrapping = { address: ["repeat", "mirror", "clamp"] } as const;

export const EXPERIMENTS: readonly Experiment[] = [
  ..."bc1-rgba-unorm bc2-rgba-unorm bc3-rgba-unorm bc3-rgba-unorm-srgb bc4-r-unorm bc4-r-snorm bc5-rg-unorm bc5-rg-snorm"
    .split(" ")
    .map((format) => decoding(format, 8)),
  ...["bc6h-rgb-ufloat", "bc6h-rgb-float", "bc7-rgba-unorm"].map((format) => decoding(format, 45)),
  sampling("cube seams", cube, atLevel, (r) => onCube(r, [nearEdge(r), r.between(0.3, 0.7)], r.between(0, 2))),
  sampling("cube corners", cube, atLevel, (r) => onCube(r, [nearEdge(r), nearEdge(r)], r.whole(0, 2))),
  sampling("levels of an odd image", { kind: "2d", sampler: wrapping }, atLevel2D, (r) => [
    ...anywhere(r),
    r.between(-0.5, 4),
  ]),
  sampling("levels of an odd volume", { kind: "3d", sampler: wrapping }, atLevel, (r) => [
    ...anywhere(r),
    r.between(-0.5, 4),
  ]),
  sampling("the level from gradients", { kind: "2d", sampler: wrapping }, byGradients, (r) => [
    ...anywhere(r),
    r.between(-3, 3),
  ]),
];
