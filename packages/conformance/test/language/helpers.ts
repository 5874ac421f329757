// Helpers and constants that values.test.ts imports in several ways.
import { fn, vec3, type DeviceArray, type f32, type Vec3 } from "@texelate/dsl";

export const SCALE = 65536.0;
export const SKY = vec3(0.25, 0.5, 1);
export const twice = fn(<T extends number>(x: T) => x + x);
export const luma = fn((color: Vec3) => color.r * 0.25 + color.g * 0.5 + color.b * 0.25);
export const fold = fn((values: DeviceArray<f32>, start: f32, combine: (sum: f32, x: f32) => f32) => {
  let sum = start;
  for (const x of values) sum = combine(sum, x);
  return sum;
});
