// BC that a device holds as blocks is read from a decoded copy under "exact", and in a list with decoded members.
import { f32, ivec2, kernel, texelKernel, type Texel, type Thread } from "@texelate/dsl";
import { conform, expectClose, expectRefusal } from "../harness/index.js";
import { unpack } from "./support/unpack.js";

const format = "bc4-r-unorm";

/** Blocks whose texels all take index 2, which lies one seventh of the way from the first endpoint to the second, 0. */
function blocks(...endpoints: number[]) {
  return Uint8Array.from(endpoints.flatMap((endpoint) => [endpoint, 0, 0x92, 0x24, 0x49, 0x92, 0x24, 0x49]));
}
const valueOf = (endpoint: number) => ((6 / 7) * endpoint) / 255;
const STEP = 1 / 65535;

const cornersOfBlocks = texelKernel((at: Texel, src) => src.load(at.xy * 4, at.xyz.z));
const firstTexels = kernel((thread: Thread, list, out) => {
  out[thread.id.x] = list[thread.id.x].load(ivec2(0, 0));
});

conform('"exact" BC4 follows the formula, in every layer and level, and after a write', async (device) => {
  const endpoints = [10, 40, 70, 100, 130, 160, 190, 220];
  const texture = device.texture({ size: [8, 8], layers: 2, levels: 2, format, data: blocks(...endpoints) });
  texture.write(blocks(33, 66), { level: 1 });
  const exact = texture.withSampler({ precision: "exact" });
  async function corners(source, side: number) {
    const target = device.texture({ size: [side, side], layers: 2, format: "r32float" });
    device.render(target, cornersOfBlocks(source));
    return target.read();
  }
  expectClose(await corners(exact, 2), endpoints.map(valueOf), STEP);
  expectClose(await corners(exact.level(1), 1), [33, 66].map(valueOf), STEP);

  texture.write(blocks(255), { layer: 1, origin: [4, 4] });
  expectClose(await corners(exact, 2), endpoints.with(7, 255).map(valueOf), STEP);
  expectClose(await exact.read(), blocks(...endpoints.with(7, 255)));
  texture.dispose();
  await expectRefusal(() => corners(exact, 2), "disposed");
});

conform('BC4 that is created "exact" follows the formula', async (device) => {
  const texture = device.texture({ size: [4, 4], format, data: blocks(200), sampler: { precision: "exact" } });
  expectClose(await unpack(device, texture), Array(16).fill(valueOf(200)), STEP);
});

conform("a BC list may mix sizes that are and are not multiples of 4, in a recording too", async (device) => {
  const list = [4, 3, 4].map((side, i) => device.texture({ size: [side, side], format, data: blocks(50 * (i + 1)) }));
  const out = device.array(f32, 3);
  const recording = device.record(() => device.run(3, firstTexels(list, out)));
  recording.replay();
  expectClose(await out.read(), [50, 100, 150].map(valueOf), STEP);

  list[0].write(blocks(250));
  recording.replay();
  expectClose(await out.read(), [250, 100, 150].map(valueOf), STEP);
  device.run(3, firstTexels(list.toReversed(), out));
  expectClose(await out.read(), [150, 100, 250].map(valueOf), STEP);
});
