import { dot, fn, kernel, struct, f32, texelKernel, vec3 } from "@texelate/dsl";
import type { DeviceArray, Infer, Texel, Texture2D, Thread, Vec3 } from "@texelate/dsl";

const Tone = struct({ gain: f32, bias: f32 });

export const luminance = fn((color: Vec3): f32 => dot(color, vec3(0.25, 0.5, 0.25)));

export const brighten = texelKernel(
  ({ xy }: Texel, source: Texture2D<Vec3>, tone: Infer<typeof Tone>) =>
    luminance(source.load(xy)) * tone.gain + tone.bias,
);

export const makeWeightedSum = (weights: readonly number[]) =>
  kernel((thread: Thread, values: DeviceArray<f32>, sums: DeviceArray<f32>) => {
    let sum = 0.0;
    let index = thread.id.x;
    for (const weight of weights) {
      if (index >= values.length) break;
      sum += weight * values[index++];
    }
    sums[thread.id.x] = sum;
  });
