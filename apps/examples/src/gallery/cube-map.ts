// Turns a panorama into a cube map, and shows it around a mirrored ball. The photo stands in for the panorama.
import { dot, mat3, normalize, reflect, texelKernel, vec2, vec3 } from "@texelate/dsl";
import type { Device, f32, Texel, Texture, Texture2D, TextureCube, Vec3 } from "@texelate/dsl";

const project = texelKernel((at: Texel, panorama: Texture2D<Vec3>) => {
  const { x: s, y: t } = vec2(at.uv * 2 - 1);
  const faces = [vec3(1, -t, -s), vec3(-1, -t, s), vec3(s, 1, t), vec3(s, -1, -t), vec3(s, -t, 1), vec3(-s, -t, -1)];
  const { x, y, z } = normalize(faces[at.xyz.z]);
  return panorama.sample(vec2(0.5 + Math.atan2(x, z) / (2 * Math.PI), Math.acos(y) / Math.PI));
});

/** The panorama is equirectangular, with +Z at its centre and +Y at its top. */
export function toCube(device: Device, panorama: Texture<Vec3>, side: number): Texture<Vec3> {
  const cube = device.texture({ size: [side, side], cube: true, format: "rgb8unorm", levels: "full" });
  device.render(cube, project(panorama.withSampler({ address: ["repeat", "clamp"] })));
  cube.generateMipmaps();
  return cube;
}

const BALL = vec3(0, 0, 3);

const look = texelKernel((at: Texel, sky: TextureCube<Vec3>, angle: f32) => {
  const { x, y } = vec2((at.center - at.size / 2) / at.size.y);
  let ray = normalize(vec3(x, -y, 0.8));
  const along = dot(BALL, ray);
  const depth = 1 - dot(BALL, BALL) + along ** 2;
  if (depth > 0) ray = reflect(ray, ray * (along - Math.sqrt(depth)) - BALL);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return sky.sampleAuto(mat3(cos, 0, -sin, 0, 1, 0, sin, 0, cos) * ray);
});

export default function draw(device: Device, { photo, time }: { photo: Texture<Vec3>; time: number }): Texture<Vec3> {
  using cube = toCube(device, photo, 256);
  const picture = device.texture({ size: [720, 480], format: "rgb8unorm" });
  device.render(picture, look(cube, 2 + 0.3 * time));
  return picture;
}
