// Bad input to the host's texture calls is refused at the call, with its cause.
import { f32, ivec2, kernel, texelKernel, vec2 } from "@texelate/dsl";
import type { DeviceArray, Texel, Texture2D, Texture3D, Thread, Vec3 } from "@texelate/dsl";
import { conform, expectClose, expectRefusal } from "../harness/index.js";

const RGB = { size: [5, 4], format: "rgb8unorm" };

conform("a bad description names its fault", async (device) => {
  for (const [change, ...patterns] of [
    [{ size: [0, 4] }, "size"],
    [{ size: [5, NaN] }, "size"],
    [{ size: [1, 2, 3, 4] }, "size"],
    [{ size: [2 ** 40, 1] }, "width", "limit"],
    [{ format: "rgb32unorm" }, "rgb32unorm"],
    [{ format: "bgra8unorm" }, 'order: "bgr"'],
    [{ levels: 4 }, "from 1 to 3"],
    [{ levels: 0 }, "levels"],
    [{ layers: 0 }, "layers"],
    [{ size: [2, 2, 2], layers: 2 }, "two numbers"],
    [{ cube: true }, "two equal numbers"],
    [{ size: [4, 4], cube: true, layers: 2 }, "layers"],
    [{ mipmaps: true }, "mipmaps"],
    [{ layout: { flipY: true } }, "no data"],
    [{ sampler: { filter: "cubic" } }, "sampler.filter"],
    [{ sampler: { address: "wrap" } }, "repeat"],
    [{ sampler: { address: ["repeat"] } }, "2 axes"],
    [{ sampler: { border: [NaN] } }, "sampler.border"],
    [{ sampler: { anisotropy: 17 } }, "from 1 to 16"],
    [{ sampler: { magFilter: "linear" } }, "magFilter"],
    [{ data: [1, 2, 3] }, "typed array"],
    [{ data: new Float32Array(15) }, "Uint8Array", "Float32Array"],
  ]) {
    await expectRefusal(() => device.texture({ ...RGB, ...change }), ...patterns);
  }
});

conform("data of the wrong length names both byte counts and the likely cause", async (device) => {
  for (const [length, layout, ...patterns] of [
    [80, undefined, "60 bytes", "80 bytes", "4 channels"],
    [45, undefined, "3 rows instead of 4"],
    [64, undefined, "rowPitch 16"],
    [59, undefined, "cut short"],
    [60, { rowPitch: 16 }, "64 bytes", "63", "tight"],
    [79, { rowPitch: 16 }, "5 rows instead of 4"],
    [60, { rowPitch: 5 }, "at least the 15"],
  ]) {
    await expectRefusal(() => device.texture({ ...RGB, data: new Uint8Array(length), layout }), ...patterns);
  }
});

conform("a refused region leaves the texture as it was", async (device) => {
  const data = Uint8Array.from({ length: 60 }, (_, i) => i);
  const texture = device.texture({ ...RGB, levels: 2, data });
  for (const [where, pattern] of [
    [{ level: 2 }, "level"],
    [{ layer: 0 }, "layer"],
    [{ origin: [5, 0] }, "5×4"],
    [{ origin: [-1, 0] }, "origin"],
    [{ origin: [1] }, "origin"],
    [{ origin: [1, 0], size: [5, 4] }, "[4, 4]"],
    [{ level: 1, size: [5, 4] }, "2×2"],
    [{ layout: { order: "gbr" } }, "layout.order"],
    [{ layout: { planar: 1 } }, "layout.planar"],
    [{ offset: 0 }, "offset"],
  ]) {
    await expectRefusal(() => texture.write(new Uint8Array(60), where), pattern);
    await expectRefusal(() => texture.read(where), pattern);
  }
  await expectRefusal(() => texture.read({ as: "float32" }), "rgb8unorm");
  await expectRefusal(() => texture.level(2), "from 0 to 1");
  expectClose(await texture.read(), data);
});

conform("formats that cannot be averaged have no generated levels", async (device) => {
  for (const format of ["r8uint", "bc1-rgba-unorm"])
    await expectRefusal(() => device.texture({ size: [8, 8], format, levels: 2 }).generateMipmaps(), format);
});

conform("disposing of a texture ends its views too", async (device) => {
  const texture = device.texture({ ...RGB, levels: 2 });
  const views = [texture, texture.level(1), texture.withSampler({ filter: "nearest" })];
  texture.dispose();
  for (const view of views) await expectRefusal(() => view.read(), "disposed");
});

conform("a misused texture is a compile error at its place", async (device) => {
  const grey = device.texture({ size: [2, 2], format: "r8unorm" });
  const target = device.texture({ size: [2, 2], format: "r32float" });
  const place = /host-refusals\.test\.ts:\d+:\d+/;
  for (const [misuse, pattern] of [
    [texelKernel((at: Texel, src: Texture2D<Vec3>) => src.sample(at.uv).x), "r8unorm"],
    [texelKernel((at: Texel, src: Texture3D<f32>) => src.load(at.xyz)), "Texture2D<f32>"],
    [texelKernel((at: Texel, src: Texture2D<f32>) => src.load(at.uv)), "IVec2"],
    [texelKernel((at: Texel, src: Texture2D<f32>) => src.sampleLod(at.uv)), "sampleLod(coordinate, lod)"],
    [texelKernel((at: Texel, src: Texture2D<f32>) => src.gather(at.uv, 1).x), "channel"],
    [texelKernel((at: Texel, src: Texture2D<f32>) => src.sampleCubic(at.uv, "bezier")), "catmull-rom"],
  ]) {
    await expectRefusal(() => device.render(target, misuse(grey)), place, pattern);
  }
  const derives = kernel((_: Thread, src: Texture2D<f32>, out: DeviceArray<f32>) => {
    out[0] = src.sampleAuto(vec2(src.load(ivec2(0))));
  });
  await expectRefusal(() => device.run(1, derives(grey, device.array(f32, 1))), place, "texel kernel");
});

conform("a texture that is disposed while a write's options are read is not written", async (device) => {
  const description = { size: [2, 2], format: "r8unorm" } as const;
  const texture = device.texture(description);
  let successor;
  const where = {
    get level() {
      texture.dispose();
      successor ??= device.texture(description);
      return 0;
    },
  };
  await expectRefusal(() => texture.write(Uint8Array.of(1, 2, 3, 4), where), "disposed");
  expectClose(await successor.read(), [0, 0, 0, 0]);
});
