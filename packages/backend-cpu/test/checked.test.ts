import { atomicAdd, barrier, f32, i32, ivec2, kernel, shared, texelKernel } from "@texelate/dsl";
import type { DeviceArray, Surface2D, Texel, Thread } from "@texelate/dsl";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { cpu } from "../dist/index.js";

const lines = readFileSync(new URL(import.meta.url), "utf8").split("\n");
const lineOf = (mark: string) => lines.findIndex((line) => line.endsWith(`// ${mark}`)) + 1;

const device = await cpu.open({ checked: true });
const outcome = () => device.finish().catch((error) => error);

test("two threads that write one element race", async () => {
  const halve = kernel((thread: Thread, out: DeviceArray<i32>) => {
    out[thread.id.x >> 1] = thread.id.x; // two writes
  });
  device.run(8, halve(device.array(i32, 4)));
  const error = await outcome();
  expect(error).toMatchObject({ code: "data-race", location: { line: lineOf("two writes") } });
  expect(error.message).toMatch(/thread \(1, 0, 0\) writes word 0 of `out`, which thread \(0, 0, 0\) writes/);
  expect(await outcome()).toBeUndefined();
});

const reverse = (synchronised: boolean) =>
  kernel(
    (thread: Thread, out: DeviceArray<i32>) => {
      const tile = shared(i32, 8);
      tile[thread.local.x] = thread.id.x; // shared write
      if (synchronised) barrier();
      out[thread.id.x] = tile[7 - thread.local.x]; // shared read
    },
    { workgroup: 8 },
  );

test("shared memory races without a barrier, and not with one", async () => {
  const out = device.array(i32, 16);
  device.run(16, reverse(false)(out));
  const error = await outcome();
  expect(error).toMatchObject({ code: "data-race", location: { line: lineOf("shared write") } });
  expect(error.message).toContain(`:${lineOf("shared read")}:`);
  device.run(16, reverse(true)(out));
  expect([...(await out.read())]).toEqual([7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8]);
});

test("a barrier does not order one workgroup after another", async () => {
  const pass = kernel(
    (thread: Thread, data: DeviceArray<i32>) => {
      const next = data[(thread.id.x + 1) % 8];
      barrier();
      data[thread.id.x] = next;
    },
    { workgroup: 4 },
  );
  device.run(8, pass(device.array(i32, 8)));
  expect(await outcome()).toMatchObject({ code: "data-race" });
});

test("atomics race with plain reads, and not with each other", async () => {
  const count = kernel((_: Thread, total: DeviceArray<i32>, peek: boolean) => {
    atomicAdd(total, 0, peek ? total[0] : 1);
  });
  const total = device.array(i32, 1);
  device.run(100, count(total, false));
  expect([...(await total.read())]).toEqual([100]);
  device.run(2, count(total, true));
  expect(await outcome()).toMatchObject({ code: "data-race" });
});

test("two threads that store one texel race", async () => {
  const dot = kernel((_: Thread, image: Surface2D<f32>) => image.store(ivec2(1, 1), 1.0));
  device.run(2, dot(device.texture({ size: [2, 2], format: "r32float" })));
  expect(await outcome()).toMatchObject({ code: "data-race" });
});

test("the first NaN is reported where it is made", async () => {
  const root = texelKernel((at: Texel) => {
    const value = Math.sqrt(4 - at.xy.x * at.xy.y); // makes NaN
    return value * 2;
  });
  device.render(device.texture({ size: [4, 4], format: "r32float" }), root());
  const error = await outcome();
  expect(error).toMatchObject({ code: "nan", location: { line: lineOf("makes NaN") } });
  expect(error.message).toContain("sqrt(-2) in thread (3, 2, 0)");
});

test("a NaN in the data, or on a branch not taken, is not reported", async () => {
  const root = kernel((thread: Thread, data: DeviceArray<f32>) => {
    const x = data[thread.id.x];
    data[thread.id.x] = x >= 0 ? Math.sqrt(x) : x + 1;
  });
  const data = device.array(f32, Float32Array.of(9, -3, NaN));
  device.run(3, root(data));
  expect([...(await data.read())]).toEqual([3, -2, NaN]);
});
