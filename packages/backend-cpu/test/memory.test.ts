import { kernel, u32, type DeviceArray, type Thread } from "@texelate/dsl";
import { expect, test } from "vitest";
import { cpu } from "../dist/index.js";
import { createLinearHeap } from "../dist/memory/linear-heap.js";

const GIB = 2 ** 30;

test("blocks start as zeros, never overlap, and freed memory is used again", () => {
  const heap = createLinearHeap();
  const first = heap.allocate(1);
  first.free();
  let state = 1;
  const below = (n: number) => ((state = Math.imul(state, 1664525) + 1013904223) >>> 8) % n;
  const live = [];
  for (let step = 1; step <= 3000; step++) {
    const block = heap.allocate(1 + below(3000));
    expect(block.bytes().every((byte) => byte === 0)).toBe(true);
    expect(block.address).toBeLessThan(200_000);
    block.bytes().fill(step | 1);
    live.push({ block, mark: (step | 1) & 255 });
    if (live.length < 40) continue;
    const [{ block: old, mark }] = live.splice(below(live.length), 1);
    expect(old.bytes().every((byte) => byte === mark)).toBe(true);
    old.free();
  }
  for (const { block } of live) block.free();
  expect(heap.allocate(1_000_000).address).toBe(first.address);
});

test("past the address space the error names the way out, and the device still works above 2 GiB", async () => {
  const count = kernel((thread: Thread, out: DeviceArray<u32>) => {
    out[thread.id.x] = u32(thread.id.x);
  });
  const device = await cpu.open({ engine: "simd", threads: 2 });
  const large = [1, 2, 3].map(() => device.array(u32, GIB / 4));
  expect(() => device.array(u32, GIB / 4)).toThrow(
    expect.objectContaining({ code: "out-of-memory", message: expect.stringContaining('engine: "js"') }),
  );
  const out = device.array(u32, 200_001);
  device.run(out.length, count(out));
  expect((await out.read()).every((value, i) => value === i)).toBe(true);
  for (const array of large) array.dispose();
  await device.dispose();

  const unlimited = await cpu.open({ engine: "js" });
  expect([1, 2, 3, 4, 5].map(() => unlimited.array(u32, GIB / 4).length)).toEqual(Array(5).fill(GIB / 4));
  expect(() => unlimited.texture({ size: [65536, 32768], format: "r32float" })).toThrow(/past the limit/);
  await unlimited.dispose();
});
