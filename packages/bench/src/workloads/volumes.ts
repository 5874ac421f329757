import { f32, kernel, texelKernel, vec2, vec3 } from "@texelate/dsl";
import type { DeviceArray, Texel, Texture2DArray, Texture3D, Thread, Vec2 } from "@texelate/dsl";
import { randomBytes } from "../data.js";
import { area, bilinear, clamp, linear, placeOf, planeOf, shrunk } from "./model.js";
import { rendering, type Workload } from "./workload.js";

/** From the source to the axis, where the volume is one unit wide. */
const ORBIT = 2;
/** Detector widths for each unit at the axis. */
const DETECTOR_SCALE = 0.6;

const backProject = kernel(
  ({ id, count }: Thread, views: Texture2DArray<f32>, turns: DeviceArray<Vec2>, volume: DeviceArray<f32>) => {
    const p = vec3((vec3(id) + 0.5) * (1 / count.x) - 0.5);
    let sum = 0.0;
    for (let view = 0; view < views.layers; view++) {
      const turn = turns[view];
      const gain = ORBIT / (ORBIT + p.x * turn.x + p.y * turn.y);
      const across = p.y * turn.x - p.x * turn.y;
      sum += gain * gain * views.sample(vec2(across, p.z) * (gain * DETECTOR_SCALE) + 0.5, view);
    }
    volume[(id.z * count.y + id.y) * count.x + id.x] = sum;
  },
);

export const backProjection: Workload = {
  id: "back-projection",
  title: "Back-project 360 views into 512³",
  usesTextures: true,
  create(shrink) {
    const [side, layers, size] = [512 / shrink, Math.ceil(360 / shrink), shrunk([768, 768], shrink)];
    const data = new Uint16Array(randomBytes(area(size) * layers * 2, 1).buffer);
    const angles = Array.from({ length: layers }, (_, view) => (2 * Math.PI * view) / layers);
    const turns = angles.map((angle) => [Math.cos(angle), Math.sin(angle)] as const);
    return {
      length: side ** 3,
      tolerance: 0.15,
      bytes: data.byteLength + side ** 3 * 4,
      samples: side ** 3 * layers,
      expected(index) {
        const [x, y, z] = [0, 1, 2].map((axis) => ((Math.floor(index / side ** axis) % side) + 0.5) / side - 0.5);
        return turns.reduce((sum, [cos, sin], view) => {
          const gain = ORBIT / (ORBIT + x * cos + y * sin);
          const [u, v] = [y * cos - x * sin, z].map((at) => at * gain * DETECTOR_SCALE + 0.5);
          return sum + (gain * gain * bilinear(planeOf(data, size, 1, view * area(size)), u, v)) / 65535;
        }, 0);
      },
      setUp(device) {
        const volume = device.array(f32, side ** 3);
        const views = device.texture({ size, layers, format: "r16unorm", data });
        const call = backProject(views, device.array(vec2, turns), volume);
        const threads = [side, side, side];
        return {
          queue: () => device.run(threads, call),
          read: () => volume.read(),
          explain: () => device.explain(call),
        };
      },
    };
  },
};

const STEPS = 512;
const ABSORPTION = 0.015;
const OPAQUE = 0.05;

/** Rays fan out from the middle of the volume's front face, and stop once little light gets through. */
const march = texelKernel((at: Texel, volume: Texture3D<f32>) => {
  const start = vec3((at.uv - 0.5) * 0.6 + 0.5, 0);
  const step = vec3(vec3((at.uv - 0.5) * 0.4, 1) / STEPS);
  let light = 0.0;
  let through = 1.0;
  for (let i = 0; i < STEPS && through > OPAQUE; i++) {
    const density = volume.sample(start + step * (i + 0.5));
    const absorbed = through * density * ABSORPTION;
    light += absorbed * density;
    through -= absorbed;
  }
  return light;
});

export const rayMarch: Workload = {
  id: "ray-march",
  title: "Ray march 512³ at 1080p",
  usesTextures: true,
  create(shrink) {
    const [side, size] = [512 / shrink, shrunk([1920, 1080], shrink)];
    const data = randomBytes(side ** 3, 1);
    const slice = (z: number, u: number, v: number): number =>
      bilinear(planeOf(data, [side, side], 1, clamp(z, 0, side - 1) * side * side), u, v) / 255;
    const meanSteps = Math.log(OPAQUE) / Math.log(1 - ABSORPTION / 2);
    return {
      length: area(size),
      tolerance: 0.003,
      bytes: data.length / 2 + area(size) * 4,
      samples: area(size) * meanSteps * 2,
      expected(index) {
        const { u, v } = placeOf(index, size, 1);
        let [light, through] = [0, 1];
        for (let i = 0; i < STEPS && through > OPAQUE; i++) {
          const depth = (i + 0.5) / STEPS;
          const [s, t] = [u, v].map((at) => (at - 0.5) * (0.6 + 0.4 * depth) + 0.5);
          const density = linear(depth * side, (z) => slice(z, s, t));
          light += through * density * ABSORPTION * density;
          through *= 1 - density * ABSORPTION;
        }
        return light;
      },
      setUp(device) {
        const volume = device.texture({ size: [side, side, side], format: "r8unorm", data });
        return rendering(device, device.texture({ size, format: "r32float" }), march(volume));
      },
    };
  },
};
