// A tilted plane with no mips, with mips, and with anisotropy. The compiler derives the gradients.
import { i32, texelKernel, vec2, vec3 } from "@texelate/dsl";
import type { Device, f32, Texel, Texture, Texture2D, Vec3 } from "@texelate/dsl";

const chequer = texelKernel((at: Texel) => (((at.xy.x ^ at.xy.y) & 16) === 0 ? 0.9 : 0.1));

const planes = texelKernel(
  (at: Texel, plain: Texture2D<f32>, mipmapped: Texture2D<f32>, anisotropic: Texture2D<f32>, travel: f32) => {
    const panel = i32(at.uv.x * 3);
    const depth = 1 / (at.uv.y + 0.02);
    const uv = vec2((at.uv.x * 3 - panel - 0.5) * depth, depth + travel);
    const floor = panel === 0 ? plain : panel === 1 ? mipmapped : anisotropic;
    return vec3(floor.sampleAuto(uv));
  },
);

export function tiltedPlanes(device: Device, side: number, travel: number): Texture<Vec3> {
  using floor = device.texture({ size: [128, 128], format: "r8unorm", levels: "full", sampler: { address: "repeat" } });
  device.render(floor, chequer());
  floor.generateMipmaps();
  const picture = device.texture({ size: [3 * side, side], format: "rgb8unorm" });
  device.render(picture, planes(floor.level(0), floor, floor.withSampler({ anisotropy: 16 }), travel));
  return picture;
}

export default function draw(device: Device, { time }: { time: number }): Texture<Vec3> {
  return tiltedPlanes(device, 320, 0.1 * time);
}
