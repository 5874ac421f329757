// A volume renderer: rays march through a 3D texture of colour and density, from front to back.
import {
  cos,
  dot,
  length,
  max,
  min,
  mix,
  normalize,
  sin,
  smoothstep,
  texelKernel,
  vec2,
  vec3,
  vec4,
} from "@texelate/dsl";
import type { Device, f32, Texel, Texture, Texture3D, Vec3, Vec4 } from "@texelate/dsl";

/** How much light a density of 1 absorbs over a unit of length. The volume fills [-1, 1]³. */
export const ABSORPTION = 30;
const STEPS = 128;

export const march = texelKernel((at: Texel, volume: Texture3D<Vec4>, angle: f32) => {
  const { x, y } = vec2((at.center - at.size / 2) / at.size.y);
  const forward = vec3(Math.sin(angle), 0, Math.cos(angle));
  const eye = vec3(-4 * forward);
  const ray = normalize(vec3(1.7 * forward + x * vec3(forward.z, 0, -forward.x) - vec3(0, y, 0)));

  // Where the ray enters and leaves the volume. The nudge keeps a ray along an axis from dividing by zero.
  const [low, high] = [vec3((-1 - eye) / (ray + 1e-9)), vec3((1 - eye) / (ray + 1e-9))];
  const [near, far] = [min(low, high), max(low, high)];
  const start = Math.max(near.x, near.y, near.z);
  const step = (Math.min(far.x, far.y, far.z) - start) / STEPS;

  let light = vec3(0);
  let passing = 1.0;
  for (let i = 0; i < STEPS && step > 0 && passing > 0.002; i++) {
    const { rgb, a } = volume.sample((eye + ray * (start + (i + 0.5) * step)) * 0.5 + 0.5);
    const absorbed = passing * (1 - Math.exp(-a * ABSORPTION * step));
    light = vec3(light + absorbed * rgb);
    passing -= absorbed;
  }
  return light;
});

/** A ball cut from a gyroid, lit from above and glowing at its heart. */
const gyroid = texelKernel((at: Texel) => {
  const point = vec3(((at.xyz + 0.5) / at.size.x) * 2 - 1);
  const wave = vec3(point * 7);
  const radius = length(point);
  const density =
    (1 - smoothstep(0.15, 0.45, Math.abs(dot(sin(wave), cos(wave.yzx))))) * (1 - smoothstep(0.9, 0.98, radius));
  const slope = normalize(vec3(cos(wave) * cos(wave.yzx) - sin(wave) * sin(wave.zxy) + 1e-6));
  const colour = mix(vec3(1, 0.45, 0.1), vec3(0.2, 0.65, 1), smoothstep(0.45, 0.9, radius));
  return vec4(colour * (0.45 + 0.55 * Math.abs(slope.y)), density);
});

export default function draw(device: Device, { time }: { time: number }): Texture<Vec3> {
  using volume = device.texture({ size: [96, 96, 96], format: "rgba8unorm" });
  device.render(volume, gyroid());
  const picture = device.texture({ size: [400, 400], format: "rgb8unorm" });
  device.render(picture, march(volume, 0.5 + 0.3 * time));
  return picture;
}
