// Filtering, in float64.
import { faceOf, overEdge, project, projectGradient } from "./cube.js";
import { clamp } from "./formats.js";
import { axesOf, convolve, levelSize, load, weightedSum, type TextureModel, type Weighted } from "./texture.js";

type Vector = readonly number[];
export type Spline = "b-spline" | "catmull-rom";

const SPLINES: Record<Spline, (distance: number) => number> = {
  "b-spline": (d) => (d < 1 ? 2 / 3 - d ** 2 + d ** 3 / 2 : (2 - d) ** 3 / 6),
  "catmull-rom": (d) => (d < 1 ? 1 - 2.5 * d ** 2 + 1.5 * d ** 3 : 2 - 4 * d + 2.5 * d ** 2 - 0.5 * d ** 3),
};

/** How near a jump a texel coordinate or a level may be before rounding could take it to either side. */
const MARGINS = { exact: { texel: 1e-3, level: 1e-3 }, fast: { texel: 1 / 64, level: 1 / 64 } };

/**
 * The sampling methods of one texture, at one layer. `settled()` says whether every answer so far has one right
 * value; it does not when a coordinate lay on a jump, such as the edge between two texels under "nearest".
 */
export function samplerOf(texture: TextureModel, layer = 0) {
  const { kind, sampler } = texture;
  const axes = axesOf(kind);
  const margin = MARGINS[sampler.precision];
  const sizeAt = (level: number): number[] => levelSize(texture, level).slice(0, axes);
  let settled = true;

  function floorOf(x: number, within: number): number {
    if (Math.abs(x - Math.round(x)) < within) settled = false;
    return Math.floor(x);
  }

  function cubeTexel([x, y]: Vector, face: number, level: number): number[] {
    const [size] = sizeAt(level);
    const [inX, inY] = [clamp(x, 0, size - 1), clamp(y, 0, size - 1)];
    if (x === inX && y === inY) return load(texture, [x, y, face], level);
    if (x === inX || y === inY) return load(texture, overEdge([x, y], face, size), level);
    // WebGPU leaves corners to the hardware.
    if (sampler.precision === "fast") settled = false;
    // prettier-ignore
    return weightedSum([[inX, inY], [x, inY], [inX, y]].map((texel) => [1 / 3, cubeTexel(texel, face, level)]));
  }

  /** A coordinate in texels of a level, and how to read the texels around it. */
  function locate(coordinate: Vector, level: number) {
    const face = kind === "cube" ? faceOf(coordinate) : 0;
    const uv = kind === "cube" ? project(coordinate, face) : coordinate;
    // Two faces filter a little differently beside their shared edge.
    if (kind === "cube" && uv.some((u) => Math.min(u, 1 - u) < 1e-3)) settled = false;
    const read = (texel: Vector): number[] =>
      kind === "cube" ? cubeTexel(texel, face, level) : load(texture, [...texel, layer], level);
    return { position: sizeAt(level).map((n, axis) => n * uv[axis]), read };
  }

  function kernelTaps(x: number, radius: number, weigh: (distance: number) => number): Weighted<number>[] {
    const first = Math.floor(x - 0.5) - radius + 1;
    return Array.from({ length: 2 * radius }, (_, k) => [weigh(Math.abs(first + k + 0.5 - x)), first + k]);
  }

  function inLevel(coordinate: Vector, level: number): number[] {
    const { position, read } = locate(coordinate, level);
    if (sampler.filter === "nearest") return read(position.map((x) => floorOf(x, margin.texel)));
    return convolve(
      position.map((x) => kernelTaps(x, 1, (d) => 1 - d)),
      read,
    );
  }

  function sampleLod(coordinate: Vector, lod: number): number[] {
    const level = clamp(lod, 0, texture.levels.length - 1);
    if (sampler.mipFilter === "nearest") return inLevel(coordinate, floorOf(level + 0.5, margin.level));
    const [lower, part] = [Math.floor(level), level % 1];
    if (part === 0) return inLevel(coordinate, lower);
    return weightedSum([
      [1 - part, inLevel(coordinate, lower)],
      [part, inLevel(coordinate, lower + 1)],
    ]);
  }

  function sampleGrad(coordinate: Vector, ddx: Vector, ddy: Vector): number[] {
    const [longer, shorter] = [ddx, ddy]
      .map((step) => {
        const flat = kind === "cube" ? projectGradient(coordinate, step) : step;
        return { step, texels: Math.hypot(...sizeAt(0).map((n, axis) => n * flat[axis])) };
      })
      .sort((a, b) => b.texels - a.texels);
    const ratio = longer.texels / shorter.texels;
    const count = sampler.anisotropy > 1 && ratio < sampler.anisotropy ? -floorOf(-ratio, 1e-3) : sampler.anisotropy;
    const tap = (i: number): Vector => coordinate.map((x, axis) => x + ((i + 0.5) / count - 0.5) * longer.step[axis]);
    const lod = Math.log2(longer.texels / count);
    return weightedSum(Array.from({ length: count }, (_, i) => [1 / count, sampleLod(tap(i), lod)]));
  }

  function sampleCubic(coordinate: Vector, spline: Spline): number[] {
    const { position, read } = locate(coordinate, 0);
    return convolve(
      position.map((x) => kernelTaps(x, 2, SPLINES[spline])),
      read,
    );
  }

  function gather(coordinate: Vector, channel: number): number[] {
    const { position, read } = locate(coordinate, 0);
    const [x, y] = position.map((p) => floorOf(p - 0.5, margin.texel));
    // prettier-ignore
    return [[x, y + 1], [x + 1, y + 1], [x + 1, y], [x, y]].map((texel) => read(texel)[channel]);
  }

  return {
    sample: (coordinate: Vector): number[] => inLevel(coordinate, 0),
    sampleAt: (position: Vector): number[] =>
      inLevel(
        sizeAt(0).map((n, axis) => position[axis] / n),
        0,
      ),
    sampleLod,
    sampleGrad,
    sampleCubic,
    gather,
    settled: (): boolean => settled,
  };
}
