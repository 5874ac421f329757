// Gray-Scott reaction-diffusion. Two steps are recorded once, and then replayed.
import { fract, ivec2, length, mix, smoothstep, texelKernel, vec2, vec3 } from "@texelate/dsl";
import type { Device, Texel, Texture, Texture2D, Vec2, Vec3 } from "@texelate/dsl";

const FEED = 0.042;
const KILL = 0.06;
const DIFFUSION = vec2(0.2, 0.1);

const step = texelKernel((at: Texel, state: Texture2D<Vec2>) => {
  const here = state.load(at.xy);
  let laplacian = vec2(-4 * here);
  for (const side of [ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1)])
    laplacian = vec2(laplacian + state.load(at.xy + side));
  const { x: u, y: v } = here;
  const reaction = u * v * v;
  return here + DIFFUSION * laplacian + vec2(FEED * (1 - u) - reaction, reaction - (FEED + KILL) * v);
});

/** Advances the two concentrations by twice `pairs` steps. Opposite edges are neighbours. */
export async function simulate(device: Device, state: Texture<Vec2>, pairs: number): Promise<void> {
  const sampler = { address: "repeat" } as const;
  using other = device.texture({ size: state.size, format: "rg32float", sampler });
  using recording = device.record(() => {
    device.render(other, step(state.withSampler(sampler)));
    device.render(state, step(other));
  });
  for (let i = 0; i < pairs; i++) {
    await device.ready();
    recording.replay();
  }
}

const seed = texelKernel((at: Texel) => {
  const { x, y } = vec2(at.center / 24);
  const drop = length(fract(vec2(x + Math.sin(y * 1.3), y + Math.sin(x * 1.7))) - 0.5);
  return drop < 0.18 ? vec2(0.5, 0.25) : vec2(1, 0);
});

const show = texelKernel((at: Texel, state: Texture2D<Vec2>) => {
  const v = state.sampleCubic(at.uv, "catmull-rom").y;
  const water = mix(vec3(0.02, 0.08, 0.2), vec3(0.05, 0.55, 0.6), smoothstep(0.05, 0.2, v));
  return mix(water, vec3(1, 0.85, 0.6), smoothstep(0.2, 0.32, v));
});

export default async function draw(device: Device): Promise<Texture<Vec3>> {
  using state = device.texture({ size: [144, 96], format: "rg32float" });
  device.render(state, seed());
  await simulate(device, state, 800);
  const picture = device.texture({ size: [720, 480], format: "rgb8unorm" });
  device.render(picture, show(state));
  return picture;
}
