import { atomicAdd, barrier, kernel, shared, texelKernel, u32 } from "@texelate/dsl";
import type { DeviceArray, f32, i32, Texel, Texture2D, Thread } from "@texelate/dsl";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Worker } from "node:worker_threads";
import { expect, onTestFinished, test, vi } from "vitest";
import { createBackend } from "../dist/backend.js";
import { cpu } from "../dist/index.js";
import { cutTiles, MAX_TILES } from "../dist/tiles.js";
import { bundleProgram, runNode, runProgram } from "./node.js";

const churn = kernel((thread: Thread, out: DeviceArray<u32>, rounds: i32) => {
  let x = u32(thread.id.x);
  for (let i = 0; i < rounds; i++) x = x * 1664525 + 1013904223;
  out[thread.id.x] += x;
});
const fill = kernel((thread: Thread, out: DeviceArray<u32>) => {
  out[thread.id.x] = 7;
});

function churned(x: number, rounds: number) {
  for (let i = 0; i < rounds; i++) x = (Math.imul(x, 1664525) + 1013904223) >>> 0;
  return x;
}

async function open(options, backend = cpu) {
  const workers: Worker[] = [];
  const note = (worker) => workers.push(worker);
  process.on("worker", note);
  const device = await backend.open(options);
  onTestFinished(async () => {
    process.off("worker", note);
    await device.dispose();
  });
  return { device, workers };
}

test.for(["simd", "js"])("%s workers run each thread once, job after job", async (engine) => {
  const { device, workers } = await open({ engine, threads: 3 }, createBackend(0));
  const out = device.array(u32, 10_003);
  for (let job = 0; job < 20; job++) device.run(out.length, churn(out, 100));
  expect(await out.read()).toEqual(Uint32Array.from({ length: out.length }, (_, i) => churned(i, 100) * 20));
  expect(workers).toHaveLength(3);
});

test.for(["simd", "js"])("%s workers run textures, barriers and atomics while the heap grows", async (engine) => {
  const transpose = texelKernel((at: Texel, source: Texture2D<f32>) => source.load(at.xy.yx));
  const sumGroups = kernel(
    (thread: Thread, source: Texture2D<f32>, total: DeviceArray<u32>) => {
      const row = shared(u32, 8);
      row[thread.local.x] = u32(source.load(thread.id.xy));
      barrier();
      atomicAdd(total, 0, row[7 - thread.local.x]);
    },
    { workgroup: [8] },
  );
  const { device, workers } = await open({ engine, threads: 3 }, createBackend(0));
  for (const side of [8, 40, 72]) {
    device.array(u32, 1 << 23);
    const data = Float32Array.from({ length: side * side }, (_, i) => i);
    const source = device.texture({ size: [side, side], format: "r32float", data });
    const target = device.texture({ size: [side, side], format: "r32float" });
    const total = device.array(u32, 1);
    device.render(target, transpose(source));
    device.run([side, side], sumGroups(target, total));
    expect(await target.read()).toEqual(data.map((_, i) => (i % side) * side + Math.floor(i / side)));
    expect(await total.read()).toEqual(Uint32Array.of((data.length * (data.length - 1)) / 2));
  }
  expect(workers).toHaveLength(3);
});

test("a job starts only the workers that it has work for", async () => {
  // On a busy machine, even this job could last long enough to earn more.
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const { device, workers } = await open({ threads: 64 });
  const out = device.array(u32, 150_000);
  device.run(out.length, fill(out));
  expect((await out.read()).every((value) => value === 7)).toBe(true);
  expect(workers).toHaveLength(1);
});

test("workers join a job that turns out to be long, and each thread still runs once", async () => {
  const { device, workers } = await open({ threads: 4 });
  const [out, rounds] = [device.array(u32, 1 << 14), 100_000];
  device.run(out.length, churn(out, rounds));
  // So many rounds are one multiplication and one addition.
  const [offset, factor] = [churned(0, rounds), churned(1, rounds) - churned(0, rounds)];
  expect(await out.read()).toEqual(Uint32Array.from({ length: out.length }, (_, i) => Math.imul(i, factor) + offset));
  expect(workers).toHaveLength(4);
});

test("a small job starts no workers", async () => {
  const { device, workers } = await open({ threads: 2 });
  const out = device.array(u32, 64);
  device.run(64, fill(out));
  expect(await out.read()).toEqual(new Uint32Array(64).fill(7));
  expect(workers).toEqual([]);
});

test.for([1, 2])("the event loop turns during a long job on %i threads", async (threads) => {
  const { device } = await open({ threads });
  const out = device.array(u32, 1 << 16);
  device.run(out.length, churn(out, 5000));
  let finished = false;
  const finish = device.finish().then(() => (finished = true));
  for (let turn = 0; turn < 3; turn++) await setImmediate();
  expect(finished).toBe(false);
  await finish;
});

test("a dead worker rejects pending and later work", async () => {
  const { device, workers } = await open({ threads: 2 });
  const out = device.array(u32, 1 << 16);
  device.run(out.length, churn(out, 2 ** 30));
  const pending = out.read();
  while (workers.length < 2) await setImmediate();
  void workers[0].terminate();
  const lost = { code: "device-lost", message: expect.stringContaining("worker thread") };
  await expect(pending).rejects.toMatchObject(lost);
  await expect(async () => device.finish()).rejects.toMatchObject(lost);
});

test("an idle pool lets the process exit, and a busy one does not", async () => {
  expect(await runProgram("undisposed.ts")).toEqual([30_000, 30_000]);
});

test("the pool survives bundling and minification", async () => {
  const folder = mkdtempSync(join(tmpdir(), "texelate-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const outfile = join(folder, "bundle.mjs");
  writeFileSync(outfile, await bundleProgram("undisposed.ts"));
  expect(await runNode(outfile)).toEqual([30_000, 30_000]);
});

test.for([
  [1, 1, 1],
  [7, 5, 3],
  [1, 9000, 1],
  [8191, 4097, 1],
  [2 ** 31 - 1, 1, 1],
  [300, 300, 300],
])("tiles cover %i × %i × %i once", (extent) => {
  const numbers = cutTiles(extent, { grain: [4, 1] }, 16, Infinity);
  const boxes = Array.from({ length: numbers.length / 6 }, (_, i) => numbers.slice(i * 6, i * 6 + 6));
  expect(boxes.length).toBeLessThanOrEqual(MAX_TILES);
  expect(new Set(boxes.map(String)).size).toBe(boxes.length);
  const volume = boxes.reduce((sum, [x0, x1, y0, y1, z0, z1]) => sum + (x1 - x0) * (y1 - y0) * (z1 - z0), 0);
  expect(volume).toBe(extent[0] * extent[1] * extent[2]);
});

test.for([{ engine: "wasm" }, { threads: 0 }, { threads: 1.5 }, { threads: "2" }, { thread: 2 }])(
  "%o is refused",
  async (options) => {
    await expect(cpu.open(options)).rejects.toMatchObject({ name: "TexelateError" });
  },
);

test.for([1, 2])("a read on %i threads is filled over several turns of the event loop", async (threads) => {
  const { device } = await open({ threads });
  const words = device.array(u32, 1 << 23);
  words.write([1], 0);
  words.write([2], words.length - 1);
  const into = new Uint32Array(words.length);
  const read = words.read({ into });
  while (into[0] === 0) await setImmediate();
  expect(into.at(-1)).toBe(0);
  expect((await read).at(-1)).toBe(2);
});
