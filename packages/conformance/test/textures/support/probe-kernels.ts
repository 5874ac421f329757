// One kernel for each kind calls every sampling method, since compiling costs far more than running.
import { fn, kernel } from "@texelate/dsl";
import type { Kind } from "../model/texture.js";

/** In the order of each probe's results. Cubes have the first four. */
export const METHODS = ["load", "sample", "sampleLod", "sampleGrad", "sampleAt", "b-spline", "catmull-rom"] as const;
export type Method = (typeof METHODS)[number];
const STRIDE = METHODS.length;

/** `points` holds a coordinate, a position in texels and two gradients; `indices` a layer and a level. */
const readProbe = fn((i, points, lods, texels, indices) => ({
  uv: points[4 * i],
  position: points[4 * i + 1],
  ddx: points[4 * i + 2],
  ddy: points[4 * i + 3],
  lod: lods[i],
  texel: texels[i],
  layer: indices[i].x,
  level: indices[i].y,
}));

const probeUnlayered = fn((src, { uv, position, ddx, ddy, lod, texel, level }, out, row) => {
  out[row] = src.load(texel, level);
  out[row + 1] = src.sample(uv);
  out[row + 2] = src.sampleLod(uv, lod);
  out[row + 3] = src.sampleGrad(uv, ddx, ddy);
  out[row + 4] = src.sampleAt(position);
  out[row + 5] = src.sampleCubic(uv, "b-spline");
  out[row + 6] = src.sampleCubic(uv, "catmull-rom");
});

const probeLineOrVolume = kernel((thread, src, points, lods, texels, indices, out, _gathered) => {
  const i = thread.id.x;
  probeUnlayered(src, readProbe(i, points, lods, texels, indices), out, i * STRIDE);
});

const probeImage = (channel: number) =>
  kernel((thread, src, points, lods, texels, indices, out, gathered) => {
    const i = thread.id.x;
    const probe = readProbe(i, points, lods, texels, indices);
    probeUnlayered(src, probe, out, i * STRIDE);
    gathered[i] = src.gather(probe.uv, channel);
  });

const probeLayers = (channel: number) =>
  kernel((thread, src, points, lods, texels, indices, out, gathered) => {
    const i = thread.id.x;
    const { uv, position, ddx, ddy, lod, texel, layer, level } = readProbe(i, points, lods, texels, indices);
    const row = i * STRIDE;
    out[row] = src.load(texel, layer, level);
    out[row + 1] = src.sample(uv, layer);
    out[row + 2] = src.sampleLod(uv, layer, lod);
    out[row + 3] = src.sampleGrad(uv, layer, ddx, ddy);
    out[row + 4] = src.sampleAt(position, layer);
    out[row + 5] = src.sampleCubic(uv, layer, "b-spline");
    out[row + 6] = src.sampleCubic(uv, layer, "catmull-rom");
    gathered[i] = src.gather(uv, layer, channel);
  });

const probeCube = (channel: number) =>
  kernel((thread, src, points, lods, texels, indices, out, gathered) => {
    const i = thread.id.x;
    const { uv, ddx, ddy, lod, texel, layer, level } = readProbe(i, points, lods, texels, indices);
    const row = i * STRIDE;
    out[row] = src.load(texel, layer, level);
    out[row + 1] = src.sample(uv);
    out[row + 2] = src.sampleLod(uv, lod);
    out[row + 3] = src.sampleGrad(uv, ddx, ddy);
    gathered[i] = src.gather(uv, channel);
  });

export const hasGather = (kind: Kind): boolean => kind !== "1d" && kind !== "3d";

export function probeKernel(kind: Kind, gatheredChannel: number) {
  if (!hasGather(kind)) return probeLineOrVolume;
  return (kind === "2d" ? probeImage : kind === "cube" ? probeCube : probeLayers)(gatheredChannel);
}
