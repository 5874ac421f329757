import { texelKernel, vec2, vec3, vec4 } from "@texelate/dsl";
import type { f32, Mat3, Texel, Texture2D, Vec2, Vec3, Vec4 } from "@texelate/dsl";
import { randomBytes, randomFloats } from "../data.js";
import { area, bilinear, isNearEdge, placeOf, planeOf, shrunk, type Plane, type Size } from "./model.js";
import { rendering, type Workload } from "./workload.js";

/** On noise, a texture unit's 8-bit weights are each worth half a step, and so is the final rounding. */
const BYTE_TOLERANCE = 2;

export const resize = texelKernel((at: Texel, src: Texture2D<Vec3>) => src.sample(at.uv));

export const upscale: Workload = {
  id: "upscale",
  title: "RGB8 4K to 8K",
  usesTextures: true,
  create(shrink) {
    const [from, to] = [shrunk([3840, 2160], shrink), shrunk([7680, 4320], shrink)];
    const data = randomBytes(area(from) * 3, 1);
    return {
      length: area(to) * 3,
      tolerance: BYTE_TOLERANCE,
      bytes: (area(from) + area(to)) * 3,
      samples: area(to),
      expected(index) {
        const { u, v, channel } = placeOf(index, to, 3);
        return bilinear(planeOf(data, from, 3, channel), u, v);
      },
      setUp(device) {
        const source = device.texture({ size: from, format: "rgb8unorm", data });
        return rendering(device, device.texture({ size: to, format: "rgb8unorm" }), resize(source), source);
      },
    };
  },
};

export const ANGLE = 0.5;

const rotate = texelKernel((at: Texel, src: Texture2D<Vec4 | f32>, turn: Vec2) => {
  const p = vec2(at.uv - 0.5);
  return src.sample(vec2(p.x * turn.x - p.y * turn.y + 0.5, p.x * turn.y + p.y * turn.x + 0.5));
});

function rotation(id: string, format: "rgba8unorm" | "r32float"): Workload {
  const isFloat = format === "r32float";
  const channels = isFloat ? 1 : 4;
  const [cos, sin] = [Math.cos(ANGLE), Math.sin(ANGLE)];
  return {
    id,
    title: `Rotate ${isFloat ? "R32F" : "RGBA8"} 8192²`,
    usesTextures: true,
    create(shrink) {
      const size = shrunk([8192, 8192], shrink);
      const data = (isFloat ? randomFloats : randomBytes)(area(size) * channels, 1);
      const from = (index: number): [number, number] => {
        const { u, v } = placeOf(index, size, channels);
        return [(u - 0.5) * cos - (v - 0.5) * sin + 0.5, (u - 0.5) * sin + (v - 0.5) * cos + 0.5];
      };
      return {
        length: data.length,
        tolerance: BYTE_TOLERANCE / (isFloat ? 255 : 1),
        // The source's corners are never read.
        bytes: area(size) * 4 * (1 + 2 / (1 + cos + sin)),
        samples: area(size),
        expected: (index) => bilinear(planeOf(data, size, channels, index % channels), ...from(index)),
        isOnEdge: (index) => isNearEdge(...from(index)),
        setUp(device) {
          const source = device.texture({ size, format, data });
          return rendering(device, device.texture({ size, format }), rotate(source, [cos, sin]), source);
        },
      };
    },
  };
}

export const rotateBytes = rotation("rotate-rgba8", "rgba8unorm");
export const rotateFloats = rotation("rotate-r32f", "r32float");

const project = texelKernel((at: Texel, src: Texture2D<Vec4>, homography: Mat3) => {
  const p = vec3(homography * vec3(at.uv, 1));
  return src.sampleAuto(p.xy * (1 / p.z));
});

/** By columns. */
const HOMOGRAPHY = [2, 0.2, 0, 0.3, 1.5, 0.8, -1, 0.1, 0.25] as const;

function projected(u: number, v: number): number[] {
  const [x, y, w] = [0, 1, 2].map((row) => HOMOGRAPHY[row] * u + HOMOGRAPHY[row + 3] * v + HOMOGRAPHY[row + 6]);
  return [x / w, y / w];
}

/** Of a square, repeating image whose side is a power of two. */
function mipLevel(base: Plane, level: number): Plane {
  if (level === 0) return { size: base.size, at: (x, y) => base.at(x & (base.size[0] - 1), y & (base.size[1] - 1)) };
  const { size, at } = mipLevel(base, level - 1);
  const mean = (x: number, y: number): number => (at(x, y) + at(x + 1, y) + at(x, y + 1) + at(x + 1, y + 1)) / 4;
  return { size: shrunk(size, 2), at: (x, y) => mean(2 * x, 2 * y) };
}

export const warp: Workload = {
  id: "warp",
  title: "Mipmapped perspective warp",
  usesTextures: true,
  create(shrink) {
    const [from, to] = [shrunk([4096, 4096], shrink), shrunk([7680, 4320], shrink)];
    const data = randomBytes(area(from) * 4, 1);
    return {
      length: area(to) * 4,
      // A texture unit's level may be 0.08 off, and levels of noise differ by up to half the range.
      tolerance: BYTE_TOLERANCE + 11,
      bytes: (area(from) + area(to)) * 4,
      samples: area(to) * 2,
      expected(index) {
        const { u, v, channel } = placeOf(index, to, 4);
        const [s, t] = projected(u, v);
        const stride = ([nextS, nextT]: number[]): number => Math.hypot(nextS - s, nextT - t) * from[0] * 1000;
        const lod = Math.log2(
          Math.max(1, stride(projected(u + 0.001 / to[0], v)), stride(projected(u, v + 0.001 / to[1]))),
        );
        const at = (level: number): number => bilinear(mipLevel(planeOf(data, from, 4, channel), level), s, t);
        return at(Math.floor(lod)) * (1 - (lod % 1)) + at(Math.floor(lod) + 1) * (lod % 1);
      },
      setUp(device) {
        const source = device.texture({
          size: from,
          format: "rgba8unorm",
          levels: "full",
          data,
          sampler: { address: "repeat" },
        });
        source.generateMipmaps();
        return rendering(device, device.texture({ size: to, format: "rgba8unorm" }), project(source, HOMOGRAPHY));
      },
    };
  },
};

const average = texelKernel((at: Texel, layers: Texture2D<Vec4>[]) => {
  let sum = vec4(0);
  for (const layer of layers) sum = vec4(sum + layer.sample(at.uv));
  return sum * (1 / layers.length);
});

export const blend: Workload = {
  id: "blend",
  title: "Blend 16 sizes into 4K",
  usesTextures: true,
  create(shrink) {
    const to = shrunk([3840, 2160], shrink);
    const layers = Array.from({ length: 16 }, (_, i) => {
      const size: Size = shrunk([512 + 193 * i, 384 + 109 * i], shrink);
      return { size, data: randomBytes(area(size) * 4, i + 1) };
    });
    return {
      length: area(to) * 4,
      tolerance: BYTE_TOLERANCE,
      bytes: layers.reduce((sum, { data }) => sum + data.length, area(to) * 4),
      samples: area(to) * 16,
      expected(index) {
        const { u, v, channel } = placeOf(index, to, 4);
        return layers.reduce((sum, { size, data }) => sum + bilinear(planeOf(data, size, 4, channel), u, v), 0) / 16;
      },
      setUp(device) {
        const sources = layers.map((layer) => device.texture({ ...layer, format: "rgba8unorm" }));
        return rendering(device, device.texture({ size: to, format: "rgba8unorm" }), average(sources));
      },
    };
  },
};
