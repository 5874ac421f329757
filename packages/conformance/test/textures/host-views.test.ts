// Views of one texture, and transfers that take more than one staging buffer.
import { conform, expect, expectClose } from "../harness/index.js";

conform("a level is a texture of its own, over the same texels", async (device) => {
  const texture = device.texture({ size: [9, 4], layers: 2, format: "r8uint", levels: "full" });
  const view = texture.level(1);
  expect([view.size, view.depth, view.layers, view.levels]).toEqual([[4, 2], 1, 2, 1]);
  expect([-1, 2, 99].map((level) => texture.sizeAt(level).join())).toEqual(["9,4", "2,1", "1,1"]);
  view.write(Uint8Array.of(5, 6), { layer: 1, origin: [2, 1] });
  expectClose(await texture.read({ level: 1, layer: 1 }), [0, 0, 0, 0, 0, 0, 5, 6]);
});

conform("withSampler changes only the fields that it names", (device) => {
  const texture = device.texture({ size: [2, 2], format: "r8unorm", sampler: { address: ["repeat", "mirror"] } });
  const view = texture.withSampler({ filter: "nearest" }).withSampler({ border: [0.5] });
  expect(view.sampler).toMatchObject({
    filter: "nearest",
    address: ["repeat", "mirror", "clamp"],
    border: [0.5, 0, 0, 0],
  });
  expect(texture.sampler.filter).toBe("linear");
});

conform("half floats read back as f32 when asked, and finite values never become infinite", async (device) => {
  const data = Float32Array.of(0.5, -3, 1e9, -1e9, 2049, 7);
  const texture = device.texture({ size: 2, format: "rgb16float", data });
  expectClose(await texture.read({ as: "float32", layout: { planar: true } }), [0.5, -65504, -3, 2048, 65504, 7]);
});

// A wide pitch fills the 16 MiB of a staging buffer with few texels.
const PITCH = 2 ** 20;
for (const size of [
  [3, 37, 1],
  [3, 5, 7],
]) {
  conform(`a flipped upload of ${size.join("×")} is right across staging buffers`, async (device) => {
    const [width, height, depth] = size;
    const data = new Uint8Array(PITCH * height * depth);
    const want = Uint8Array.from({ length: width * height * depth }, (_, i) => i + 1);
    for (let row = 0; row < height * depth; row++) {
      const flipped = row - (row % height) + (height - 1 - (row % height));
      data.set(want.subarray(row * width, (row + 1) * width), flipped * PITCH);
    }
    const texture = device.texture({ size, format: "r8uint", data, layout: { rowPitch: PITCH, flipY: true } });
    expectClose(await texture.read(), want);
  });
}

conform(
  "a flipped download is right across staging buffers",
  async (device) => {
    const [width, height] = [1024, 1030];
    const data = Uint32Array.from({ length: width * height * 4 }).map((_, i) => i);
    const texture = device.texture({ size: [width, height], format: "rgba32uint", data });
    const flipped = await texture.read({ layout: { flipY: true } });
    texture.dispose();
    const row = width * 4;
    expect(flipped.findIndex((value, i) => value !== (height - 1 - Math.floor(i / row)) * row + (i % row))).toBe(-1);
  },
  { on: (subject) => !subject.compilesOnly },
);
