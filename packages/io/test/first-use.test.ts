import { texelKernel, type Texel, type Texture2D, type Vec3, vec4, type Vec4 } from "@texelate/dsl";
import { encodeTexture, loadTexture } from "@texelate/io";
import { expect, onTestFinished, test, vi } from "vitest";
import { bytes, device, texelsOf } from "./support.js";

const invert = texelKernel((at: Texel, source: Texture2D<Vec3>) => vec4(1 - source.load(at.xy), 1));
const swap = texelKernel((at: Texel, source: Texture2D<Vec4>) => source.load(at.xy).bgra);

test("loading RGB, and encoding a virtual texture that was prepared, compile nothing on the spot", async () => {
  let compiled = 0;
  const { Module } = WebAssembly;
  const construct = (_, [code]) => (compiled++, new Module(code));
  vi.stubGlobal("WebAssembly", Object.create(WebAssembly, { Module: { value: new Proxy(Module, { construct }) } }));
  onTestFinished(() => void vi.unstubAllGlobals());

  using photo = await loadTexture<Vec3>(device, bytes("P6 2 1 255\n", [0, 10, 20, 30, 40, 50]));
  const shape = { size: [2, 1], format: "rgba8unorm" } as const;
  const result = swap(invert(photo).asTexture(shape)).asTexture(shape);
  await device.prepare(result);
  const file = await encodeTexture(result, { type: "png" });
  expect(compiled).toBe(0);
  expect(await texelsOf(file)).toEqual(["rgba8unorm", [235, 245, 255, 255, 205, 215, 225, 255]]);

  await encodeTexture(swap(result).asTexture(shape), { type: "png" });
  expect(compiled).toBeGreaterThan(0);
});
