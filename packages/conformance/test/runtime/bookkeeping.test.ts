// What the shared runtime asks of a driver, and what it does when the driver stalls or fails.
import { f32, kernel, texelKernel, TexelateError, withTemporaries } from "@texelate/dsl";
import type { DeviceArray, Texel, Texture2D, Thread } from "@texelate/dsl";
import { bufferOf, LIMITS, wrapArray } from "@texelate/dsl/backend";
import { expect, onTestFinished, test, vi } from "vitest";
import { expectRefusal } from "../harness/checks.js";
import { DEFAULT_SCHEDULE, fakeDevice } from "./fake-driver.js";
import storedProfile from "./fixtures/profile-1.json";

const fill = kernel((t: Thread, out: DeviceArray<f32>, value: f32) => {
  out[t.id.x] = value;
});
const constant = (value) =>
  kernel((t: Thread, out: DeviceArray<f32>) => {
    out[t.id.x] = value;
  });
const turn = () => new Promise((resolve) => setTimeout(resolve, 0));
const countOf = (state, kind) => [...state.live].filter((handle) => handle.kind === kind).length;
const bytesHeld = (state) => [...state.live].reduce((sum, { bytes }) => sum + bytes, 0);

function stall(state) {
  const controls = {};
  state.gate = new Promise((resolve, reject) => Object.assign(controls, { resolve, reject }));
  return controls;
}

test("new values and sizes never recompile, and a new sampler does", async () => {
  const { device, state } = fakeDevice();
  const read = texelKernel((at: Texel, source: Texture2D<f32>, k: f32) => source.sample(at.uv) * k);
  const image = (size, sampler?) => device.texture({ size: [size, size], format: "r32float", sampler });
  await device.prepare(read(image(1), 0), image(1));
  for (let i = 1; i < 5; i++) device.render(image(i, { anisotropy: i }), read(image(i + 1), i));
  expect(state.created.pipeline).toBe(1);
  device.render(image(1), read(image(1, { address: "repeat" }), 1));
  expect(state.created.pipeline).toBe(2);
});

test("the kernel cache is bounded, keeps what is in use, and spares what a recording holds", async () => {
  const { device, state } = fakeDevice();
  const out = device.array(f32, 1);
  const recording = device.record(() => device.run(1, constant(-1)(out)));
  for (let i = 0; i < LIMITS.cachedKernels + 20; i++) {
    device.run(1, constant(i)(out));
    device.run(1, fill(out, i));
  }
  expect(state.created.pipeline).toBe(LIMITS.cachedKernels + 22);
  expect(countOf(state, "pipeline")).toBe(LIMITS.cachedKernels + 1);
  recording.replay();
  await device.dispose();
  expect(state.live.size).toBe(0);
});

test("a grid past the device's limits is split, with each workgroup launched once", () => {
  const { device, state } = fakeDevice({}, { groups: [3, 2, 1] });
  device.run([17, 3, 2], fill(device.array(f32, 1), 0));
  const launched = state.launches.flatMap(({ groups: [x, y], uniforms: { base0, base1, base2 } }) =>
    Array.from({ length: x * y }, (_, i) => base0 + (i % x) + 5 * (base1 + Math.floor(i / x)) + 15 * base2),
  );
  expect(launched.sort((a, b) => a - b)).toEqual(Array.from({ length: 30 }, (_, i) => i));
});

test("a producer that never waits is stopped, and told to await ready", async () => {
  const { device, state } = fakeDevice();
  const { resolve } = stall(state);
  const out = device.array(f32, 1);
  const error = await expectRefusal(() => {
    for (let i = 0; i <= LIMITS.queuedCalls; i++) device.run(1, fill(out, i));
  }, /device\.ready\(\)/);
  expect([error.code, state.launches.length]).toEqual(["queue-full", LIMITS.queuedCalls - 1]);
  let isReady = false;
  const ready = device.ready().then(() => (isReady = true));
  await turn();
  await turn();
  expect(isReady).toBe(false);
  resolve();
  await ready;
  device.run(1, fill(out, 0));
});

test("each launch of a replay counts against the queue's limit", async () => {
  const { device, state } = fakeDevice();
  const out = device.array(f32, 1);
  const recording = device.record(() => {
    for (let i = 0; i < 1000; i++) device.run(1, fill(out, i));
  });
  await expectRefusal(() => {
    for (let i = 0; i < 200; i++) recording.replay();
  }, /device\.ready\(\)/);
  expect(state.launches).toHaveLength(LIMITS.queuedCalls);
});

test("the queue empties by itself while the event loop turns", async () => {
  const { device, state } = fakeDevice();
  const out = device.array(f32, 1);
  for (let burst = 0; burst < 3; burst++) {
    for (let i = 0; i < LIMITS.queuedCalls / 2; i++) device.run(1, fill(out, i));
    await turn();
  }
  expect(state.launches).toHaveLength(LIMITS.queuedCalls * 1.5);
});

test("disposed memory is reused, but never once it has been exposed", () => {
  const { device, state } = fakeDevice();
  for (let i = 0; i < 10; i++) device.array(f32, [1, 2]).dispose();
  expect(state.created.buffer).toBe(1);
  const exposed = device.array(f32, [1, 2]);
  const buffer = bufferOf(device, exposed);
  exposed.dispose();
  expect(state.live.has(buffer)).toBe(false);
  for (let i = 1; i <= 200; i++) device.array(f32, i * 2 ** 14).dispose();
  expect(bytesHeld(state)).toBeLessThanOrEqual(LIMITS.pooledBytes);
});

test("large temporaries are reused from call to call, within a bound, and freed a second after the last", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { device, state } = fakeDevice();
  const borrow = (...mebibytes) =>
    withTemporaries(device, (temporary) => mebibytes.forEach((size) => temporary.array(f32, size * 2 ** 18)));
  for (let frame = 0; frame < 5; frame++) {
    borrow(512, 128, 512);
    vi.advanceTimersByTime(900);
  }
  expect(state.created.buffer).toBe(3);
  for (const size of [192, 256, 320, 384, 448]) borrow(size);
  expect(bytesHeld(state)).toBeLessThanOrEqual(4 * 512 * 2 ** 20);
  vi.advanceTimersByTime(100);
  expect(bytesHeld(state)).toBeLessThanOrEqual(LIMITS.pooledBytes);

  device.array(f32, 2 ** 27).dispose();
  expect(bytesHeld(state)).toBeLessThanOrEqual(LIMITS.pooledBytes);
  borrow(512);
  await device.dispose();
  expect([state.live.size, vi.getTimerCount()]).toEqual([0, 0]);
});

test("two wrappers of the same memory count as one resource, and each is released once", async () => {
  const { device } = fakeDevice();
  const copy = kernel((t: Thread, from: DeviceArray<f32>, to: DeviceArray<f32>) => {
    to[t.id.x] = from[t.id.x];
  });
  let released = 0;
  const wrap = (identity, length?) =>
    wrapArray(device, { release: () => released++ }, f32, { bytes: 18, identity, length });
  const ours = device.array(f32, 4);
  const [a, b, ofOurs] = [wrap("foreign"), wrap("foreign"), wrap(bufferOf(device, ours))];
  expect(a.length).toBe(4);
  await expectRefusal(() => wrap("other", 5), /18 bytes/);
  await expectRefusal(() => device.run(4, copy(a, b)), /more than once/);
  await expectRefusal(() => device.run(4, copy(ours, ofOurs)), /more than once/);
  a.dispose();
  await device.dispose();
  expect(released).toBe(3);
});

test("out of memory is an error, and the device works once something is freed", async () => {
  const { device } = fakeDevice({}, { memory: 1000 });
  const big = device.array(f32, 200);
  expect((await expectRefusal(() => device.array(f32, 100))).code).toBe("out-of-memory");
  big.dispose();
  expect(await device.array(f32, 100).read()).toHaveLength(100);
});

test("what is disposed after a wait has reported a shortage goes back to the driver", async () => {
  const { device, state } = fakeDevice();
  const big = device.array(f32, 200);
  const { reject } = stall(state);
  const finished = expectRefusal(() => device.finish(), /full/);
  reject(new TexelateError("out-of-memory", "The device is full."));
  await finished;
  big.dispose();
  expect(state.live.size).toBe(0);
  device.array(f32, 100).dispose();
  expect(state.live.size, "the pool is at work again").toBe(1);
});

test("a lost device rejects pending and later work with the cause, and can be disposed", async () => {
  const { device, state } = fakeDevice();
  const out = device.array(f32, 1);
  const { reject } = stall(state);
  for (let i = 0; i < 2000; i++) device.run(1, fill(out, i));
  const pending = [out.read(), device.finish(), device.ready()].map((wait) => expectRefusal(() => wait, /unplugged/));
  reject(new TexelateError("device-lost", "The card was unplugged."));
  await Promise.all(pending);
  for (const later of [() => device.run(1, fill(out, 0)), () => out.read(), () => device.array(f32, 1)])
    expect((await expectRefusal(later, /unplugged/)).code).toBe("device-lost");
  await device.dispose();
  expect(state.live.size).toBe(0);
});

test("a fault that only the queue's own fence saw is reported at the next wait", async () => {
  const { device, state } = fakeDevice();
  const out = device.array(f32, 1);
  const { reject } = stall(state);
  for (let i = 0; i < 2000; i++) device.run(1, fill(out, i));
  await turn();
  reject(new TexelateError("data-race", "Two threads wrote one word."));
  state.gate = Promise.resolve();
  await turn();
  await expectRefusal(() => out.read(), /Two threads/);
  await device.finish();
});

test("tune keeps the fastest schedule, in a profile that another device can load", async () => {
  const { device, state } = fakeDevice();
  const out = device.array(f32, 64);
  const first = await device.tune(64, fill(out, 1));
  expect(first[0].schedule).toEqual(DEFAULT_SCHEDULE);
  const winner = first.at(-1).schedule;
  state.milliseconds = (schedule) => (JSON.stringify(schedule) === JSON.stringify(winner) ? 0.5 : 1);
  expect((await device.tune(64, fill(out, 1)))[0]).toEqual({ schedule: winner, milliseconds: 0.5 });
  expect(state.launches.flatMap((launch) => launch.buffers)).not.toContain(bufferOf(device, out));
  expect(countOf(state, "pipeline")).toBe(1);
  device.run(64, fill(out, 1));
  expect(state.launches.at(-1).schedule).toEqual(winner);

  const later = fakeDevice({ profile: JSON.parse(JSON.stringify(device.profile())) }).device;
  expect(later.explain(fill(later.array(f32, 1), 0)).schedule).toEqual(winner);
});

test("a stored version 1 profile loads, and can only choose schedules that the tuner would", () => {
  const { device } = fakeDevice({ profile: storedProfile });
  const clear = kernel((t: Thread, out: DeviceArray<f32>) => {
    out[t.id.x] = 0;
  });
  const out = device.array(f32, 1);
  expect(device.explain(fill(out, 0)).schedule).toEqual({ block: [256, 1, 1], perThread: [1, 1, 1] });
  expect(device.explain(clear(out)).schedule).toEqual(DEFAULT_SCHEDULE);
  expect(device.profile()).toEqual(storedProfile);
});
