// Gravity between every pair of bodies, which are structs in an array.
import { dot, f32, kernel, struct, vec3 } from "@texelate/dsl";
import type { Device, DeviceArray, HostArray, HostValue, Infer, Thread } from "@texelate/dsl";

export const Body = struct({ position: vec3, velocity: vec3, mass: f32 });
export type Body = Infer<typeof Body>;

/** Added to each squared distance, so that close bodies do not fling each other away. */
export const SOFTENING = 0.01;

const accelerate = kernel((thread: Thread, bodies: DeviceArray<Body>, seconds: f32) => {
  const body = bodies[thread.id.x];
  let pull = vec3(0);
  for (const { position, mass } of bodies) {
    const offset = position - body.position;
    const squared = dot(offset, offset) + SOFTENING;
    pull = vec3(pull + offset * (mass / (squared * Math.sqrt(squared))));
  }
  body.velocity = vec3(body.velocity + pull * seconds);
});

const move = kernel((thread: Thread, bodies: DeviceArray<Body>, seconds: f32) => {
  const body = bodies[thread.id.x];
  body.position = vec3(body.position + body.velocity * seconds);
});

export function advance(device: Device, bodies: HostArray<Body>, seconds: number): void {
  device.run(bodies.length, accelerate(bodies, seconds));
  device.run(bodies.length, move(bodies, seconds));
}

export default async function run(device: Device): Promise<string> {
  const count = 512;
  const disc = Array.from({ length: count }, (_, i): HostValue<Body> => {
    const [x, y] = [Math.cos(i * 2.4), Math.sin(i * 2.4)].map((part) => part * Math.sqrt((i + 1) / count));
    return { position: [x, y, 0], velocity: [-y, x, 0], mass: 1 / count };
  });
  using bodies = device.array(Body, disc);
  for (let step = 0; step < 50; step++) advance(device, bodies, 0.01);
  const [{ position }] = await bodies.readValues(count - 1);
  return `After 50 steps, the outermost of ${count} bodies is at (${position.map((part) => part.toFixed(3)).join(", ")}).`;
}
