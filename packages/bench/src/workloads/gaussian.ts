import { ivec2, texelKernel, vec4 } from "@texelate/dsl";
import type { Texel, Texture2D, Vec4 } from "@texelate/dsl";
import { randomBytes } from "../data.js";
import { area, isNearEdge, placeOf, planeOf, shrunk } from "./model.js";
import { rendering, type Workload } from "./workload.js";

/** σ is 2. */
export const WEIGHTS = [0.02763, 0.06628, 0.12383, 0.18017, 0.20418, 0.18017, 0.12383, 0.06628, 0.02763];

const blur = texelKernel((at: Texel, src: Texture2D<Vec4>) => {
  let sum = vec4(0);
  for (let dy = -4; dy <= 4; dy++) {
    let row = vec4(0);
    for (let dx = -4; dx <= 4; dx++) row = vec4(row + src.load(at.xy + ivec2(dx, dy)) * WEIGHTS[dx + 4]);
    sum = vec4(sum + row * WEIGHTS[dy + 4]);
  }
  return sum;
});

export const gaussian: Workload = {
  id: "gaussian",
  title: "9×9 Gaussian, RGBA8 8192²",
  usesTextures: true,
  create(shrink) {
    const size = shrunk([8192, 8192], shrink);
    const data = randomBytes(area(size) * 4, 1);
    const weighted = (tap: (offset: number) => number): number =>
      WEIGHTS.reduce((sum, weight, i) => sum + weight * tap(i - 4), 0);
    return {
      length: data.length,
      // Libraries that filter twice round twice.
      tolerance: 2,
      bytes: data.length * 2,
      samples: area(size),
      expected(index) {
        const { x, y, channel } = placeOf(index, size, 4);
        const { at } = planeOf(data, size, 4, channel);
        return weighted((dy) => weighted((dx) => at(x + dx, y + dy)));
      },
      isOnEdge(index) {
        const { u, v } = placeOf(index, size, 4);
        return isNearEdge(u, v);
      },
      setUp(device) {
        const source = device.texture({ size, format: "rgba8unorm", data });
        return rendering(device, device.texture({ size, format: "rgba8unorm" }), blur(source), source);
      },
    };
  },
};
