import { webgpu } from "@texelate/backend-webgpu";
import { f32, kernel, texelKernel, vec2, vec4 } from "@texelate/dsl";
import type { DeviceArray, Texel, Texture2D, Thread, Vec4 } from "@texelate/dsl";
import { expect } from "vitest";
import { BUFFER_USAGE, TEXTURE_USAGE } from "../dist/device/flags.js";
import { gpuTest, openBaseline } from "./support.js";

const ALL_BUFFER = BUFFER_USAGE.STORAGE | BUFFER_USAGE.COPY_SRC | BUFFER_USAGE.COPY_DST;
const READABLE = TEXTURE_USAGE.TEXTURE_BINDING | TEXTURE_USAGE.COPY_SRC | TEXTURE_USAGE.COPY_DST;

const addLength = kernel((thread: Thread, values: DeviceArray<f32>) => {
  values[thread.id.x] += values.length;
});
const copyArray = kernel((thread: Thread, from: DeviceArray<f32>, to: DeviceArray<f32>) => {
  to[thread.id.x] = from[thread.id.x];
});
const inspect = kernel((_thread: Thread, texture: Texture2D<f32>, out: DeviceArray<Vec4>) => {
  out[0] = vec4(texture.width, texture.height, texture.levels, texture.sample(vec2(0.5)));
});
const firstRed = kernel((thread: Thread, list: Texture2D<Vec4>[], out: DeviceArray<f32>) => {
  out[thread.id.x] = list[thread.id.x].sample(vec2(0.5)).r;
});
const fill = texelKernel((_at: Texel, value: number) => vec4(value));

/** Reads with WebGPU alone, submitting at once. */
async function readDirectly(gpu: GPUDevice, encode: (encoder: GPUCommandEncoder, to: GPUBuffer) => void) {
  const staging = gpu.createBuffer({ size: 16, usage: BUFFER_USAGE.MAP_READ | BUFFER_USAGE.COPY_DST });
  const encoder = gpu.createCommandEncoder();
  encode(encoder, staging);
  gpu.queue.submit([encoder.finish()]);
  await staging.mapAsync(1);
  return staging.getMappedRange().slice(0);
}

gpuTest("a wrapped buffer keeps the application's order, and outlives us", async () => {
  const { gpu, device } = await openBaseline();
  const buffer = gpu.createBuffer({ size: 16, usage: ALL_BUFFER });
  const array = device.wrapBuffer(buffer, f32, { length: 3 });
  gpu.queue.writeBuffer(buffer, 0, Float32Array.of(1, 2, 3, 4));
  device.run(4, addLength(array));
  gpu.queue.writeBuffer(buffer, 0, Float32Array.of(9));
  array.dispose();
  await device.dispose();
  const bytes = await readDirectly(gpu, (encoder, to) => encoder.copyBufferToBuffer(buffer, 0, to, 0, 16));
  expect([...new Float32Array(bytes)]).toEqual([9, 5, 6, 4]);
});

gpuTest("an exposed texture has what was queued before and after", async () => {
  const { gpu, device } = await openBaseline();
  const ours = device.texture({ size: [4, 1], format: "rgba8unorm" });
  const firstByte = async (texture: GPUTexture) =>
    new Uint8Array(
      await readDirectly(gpu, (encoder, buffer) => encoder.copyTextureToBuffer({ texture }, { buffer }, [4, 1])),
    )[0];
  device.render(ours, fill(0.2));
  const texture = device.gpuTexture(ours);
  const before = firstByte(texture);
  device.render(ours, fill(0.4));
  expect(await Promise.all([before, firstByte(texture)])).toEqual([51, 102]);
});

gpuTest("a narrow texture is read in place, and knows its size", async () => {
  const { gpu, device } = await openBaseline();
  const texture = gpu.createTexture({ size: [2, 1], mipLevelCount: 2, format: "r8unorm", usage: READABLE });
  gpu.queue.writeTexture({ texture }, Uint8Array.of(0, 255), {}, [2, 1]);
  const wrapped = device.wrapTexture(texture, { format: "r8unorm", sampler: { precision: "exact" } });
  const out = device.array(vec4, 1);
  device.run(1, inspect(wrapped, out));
  expect([...(await out.read())]).toEqual([2, 1, 2, 0.5]);
  expect(() => wrapped.write(Uint8Array.of(1, 2))).toThrow(/Kernels can read a wrapped r8unorm/);
});

gpuTest.each(["fast", "exact"] as const)("an sRGB texture is decoded when %s", async (precision) => {
  const { gpu, device } = await openBaseline();
  const texture = gpu.createTexture({
    size: [1, 1],
    format: "rgba8unorm-srgb",
    viewFormats: ["rgba8unorm"],
    usage: READABLE,
  });
  const wrapped = device.wrapTexture<"rgba8unorm-srgb">(texture, { sampler: { precision } });
  wrapped.write(Uint8Array.of(188, 0, 0, 255));
  const out = device.array(f32, 1);
  device.run(1, firstRed([wrapped], out));
  expect((await out.read())[0]).toBeCloseTo(0.5029, 2);
});

gpuTest("a long list sees the application's writes to a wrapped member", async () => {
  const { gpu, device } = await openBaseline();
  const texture = gpu.createTexture({ size: [1, 1], format: "rgba8unorm", usage: READABLE });
  const list = Array(20).fill(device.wrapTexture(texture));
  const out = device.array(f32, 1);
  device.run(1, firstRed(list, out));
  gpu.queue.writeTexture({ texture }, Uint8Array.of(255, 0, 0, 0), {}, [1, 1]);
  device.run(1, firstRed(list, out));
  expect([...(await out.read())]).toEqual([1]);
});

gpuTest("what cannot be shared is refused at the call", async () => {
  const { gpu, device } = await openBaseline();
  const texture = (extra: object) =>
    gpu.createTexture({ size: [4, 4], format: "rgba8unorm", usage: READABLE, ...extra });
  const ours = device.array(f32, 4);
  const refusals: [() => unknown, RegExp][] = [
    [() => device.wrapBuffer({} as never, f32), /must be a GPUBuffer/],
    [() => device.wrapBuffer(gpu.createBuffer({ size: 16, usage: BUFFER_USAGE.COPY_DST }), f32), /STORAGE/],
    [() => device.wrapBuffer(gpu.createBuffer({ size: 16, usage: ALL_BUFFER }), f32, { length: 5 }), /from 1 to 4/],
    [() => device.run(4, copyArray(ours, device.wrapBuffer(device.gpuBuffer(ours), f32))), /once|twice/],
    [() => device.wrapTexture(texture({ format: "rgb10a2unorm" })), /rgb10a2unorm cannot be wrapped/],
    [() => device.wrapTexture(texture({}), { format: "r32float" }), /must be one of "rgba8unorm"/],
    [() => device.wrapTexture(texture({}), { kind: "cube" }), /kind/],
    [() => device.render(device.wrapTexture(texture({})), fill(1)), /STORAGE_BINDING/],
  ];
  for (const [action, message] of refusals) expect(action).toThrow(message);
  await expect(webgpu.open({ device: "gpu" as never })).rejects.toThrow(/must be a GPUDevice/);
  await device.finish();
});

gpuTest("a buffer that the application destroyed fails alone", async () => {
  const { gpu, device } = await openBaseline();
  const buffer = gpu.createBuffer({ size: 16, usage: ALL_BUFFER });
  const [wrapped, ours] = [device.wrapBuffer(buffer, f32), device.array(f32, 1)];
  buffer.destroy();
  device.run(1, addLength(ours));
  device.run(1, addLength(wrapped));
  device.run(1, addLength(ours));
  await expect(device.finish()).rejects.toThrow(/shared with the application/);
  expect([...(await ours.read())]).toEqual([2]);
});
