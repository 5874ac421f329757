// Ray-traces mirrored spheres on a chequered floor. It stands in for a photo where none is given.
import { dot, fn, max, mix, normalize, reflect, texelKernel, vec2, vec3 } from "@texelate/dsl";
import type { Device, f32, Texel, Texture, Vec3 } from "@texelate/dsl";

const SUN = vec3(-0.48, 0.8, -0.36);
const FAR = 1e4;
const SPHERES = [
  { centre: vec3(0, 1, 0), radius: 1.0, colour: vec3(0.9, 0.12, 0.08) },
  { centre: vec3(-1.9, 0.6, -0.5), radius: 0.6, colour: vec3(0.05, 0.35, 0.9) },
  { centre: vec3(1.6, 0.45, -1.1), radius: 0.45, colour: vec3(0.95, 0.65, 0.05) },
];

const trace = fn((origin: Vec3, direction: Vec3) => {
  let distance = direction.y < 0 ? -origin.y / direction.y : FAR;
  const { x, z } = vec3(origin + direction * distance);
  let colour = vec3(mix((Math.floor(x) + Math.floor(z)) % 2 === 0 ? 0.8 : 0.1, 0.45, Math.min(distance / 40, 1)));
  let normal = vec3(0, 1, 0);
  for (const sphere of SPHERES) {
    const offset = sphere.centre - origin;
    const along = dot(offset, direction);
    const depth = sphere.radius ** 2 - dot(offset, offset) + along ** 2;
    if (depth < 0 || along < 0 || along - Math.sqrt(depth) > distance) continue;
    distance = along - Math.sqrt(depth);
    normal = vec3((direction * distance - offset) / sphere.radius);
    colour = sphere.colour;
  }
  return { distance, normal, colour };
});

const radiance = fn((eye: Vec3, view: Vec3): Vec3 => {
  let [origin, direction] = [eye, view];
  let light = vec3(0);
  let share = 1.0;
  for (let bounce = 0; bounce < 3; bounce++) {
    const { distance, normal, colour } = trace(origin, direction);
    if (distance >= FAR)
      return vec3(light + share * mix(vec3(0.8, 0.85, 0.95), vec3(0.1, 0.3, 0.8), Math.abs(direction.y) ** 0.5));
    origin = vec3(origin + direction * distance + normal * 1e-3);
    const sunlight = trace(origin, SUN).distance < FAR ? 0.0 : max(dot(normal, SUN), 0);
    light = vec3(light + 0.8 * share * colour * (0.25 + sunlight));
    share *= 0.12;
    direction = reflect(direction, normal);
  }
  return light;
});

const scene = texelKernel((at: Texel, angle: f32) => {
  const eye = vec3(5.5 * Math.sin(angle), 1.8, -5.5 * Math.cos(angle));
  const forward = normalize(vec3(vec3(0, 0.7, 0) - eye));
  const right = vec3(Math.cos(angle), 0, Math.sin(angle));
  let sum = vec3(0);
  for (const offset of [vec2(-0.125, -0.375), vec2(0.375, -0.125), vec2(0.125, 0.375), vec2(-0.375, 0.125)]) {
    const { x, y } = vec2((at.center + offset - at.size / 2) / at.size.y);
    sum = vec3(sum + radiance(eye, normalize(vec3(1.5 * forward + x * right - vec3(0, y, 0)))));
  }
  return (sum / 4) ** (1 / 2.2);
});

export default function draw(device: Device, { time }: { time: number } = { time: 0 }): Texture<Vec3> {
  const picture = device.texture({ size: [480, 320], format: "rgb8unorm", levels: "full" });
  device.render(picture, scene(0.3 * time));
  picture.generateMipmaps();
  return picture;
}
