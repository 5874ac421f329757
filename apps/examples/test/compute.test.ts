import { f32, u32 } from "@texelate/dsl";
import { multiply } from "../src/compute/matrix-product.js";
import { advance, Body, SOFTENING } from "../src/compute/n-body.js";
import { prefixSum } from "../src/compute/prefix-sum.js";
import { sum } from "../src/compute/reduction.js";
import { example, expectClose, seeded } from "./devices.js";

const total = (values: Iterable<number>) => [...values].reduce((a, b) => a + b, 0);

example("the matrix product is right where no side fills its tiles", async (device) => {
  const random = seeded("matrices");
  const [rows, inner, columns] = [19, 37, 21];
  const [a, b] = [rows, columns].map((n) => Float32Array.from({ length: n * inner }, () => random.whole(-9, 9)));
  const want = Array.from({ length: rows * columns }, (_, i) => {
    const [row, column] = [Math.floor(i / columns), i % columns];
    return total(Array.from({ length: inner }, (__, k) => a[row * inner + k] * b[k * columns + column]));
  });
  expectClose(await multiply(device, a, b, inner), want);
});

example("the prefix sum is right over one, two and three rounds", async (device) => {
  for (const length of [1, 256, 257, 65_537]) {
    const data = Uint32Array.from(seeded(length).bytes(length));
    const values = device.array(u32, data);
    prefixSum(device, values);
    let running = 0;
    expectClose(
      await values.read(),
      data.map((value) => (running += value)),
    );
  }
});

example("the reduction counts every value once", async (device) => {
  for (const length of [1, 30_001]) {
    const data = Float32Array.from(seeded(length).bytes(length));
    expectClose([await sum(device, device.array(f32, data))], [total(data)]);
  }
});

example("an n-body step follows Newton's law", async (device) => {
  const random = seeded("bodies");
  const vector = () => [0, 1, 2].map(() => random.between(-1, 1));
  const before = Array.from({ length: 45 }, () => ({
    position: vector(),
    velocity: vector(),
    mass: random.between(0, 1),
  }));
  const bodies = device.array(Body, before);
  const seconds = 0.01;
  advance(device, bodies, seconds);

  const want = before.flatMap((body) => {
    const pull = (other, axis: number) => {
      const offset = other.position.map((part, i) => part - body.position[i]);
      return (other.mass * offset[axis]) / (Math.hypot(...offset) ** 2 + SOFTENING) ** 1.5;
    };
    const velocity = body.velocity.map(
      (part, axis) => part + seconds * total(before.map((other) => pull(other, axis))),
    );
    return [...body.position.map((part, axis) => part + seconds * velocity[axis]), ...velocity, body.mass];
  });
  expectClose(await bodies.read(), want, 1e-5);
});
