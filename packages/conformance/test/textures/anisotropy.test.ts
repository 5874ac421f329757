// A texture unit's anisotropic filter follows no formula, so "fast" is held to what anisotropy is for.
import { f32, kernel, vec2, type DeviceArray, type Texture2D, type Thread } from "@texelate/dsl";
import { conform, expectClose } from "../harness/index.js";

const SIDE = 64;
const STRIPE = 4;

const probe = kernel((_: Thread, src: Texture2D<f32>, out: DeviceArray<f32>) => {
  const [short, long] = [1 / SIDE, (4 * STRIPE) / SIDE];
  const onWhite = vec2((1.5 * STRIPE) / SIDE, 0.5);
  out[0] = src.sampleGrad(onWhite, vec2(short, 0), vec2(0, long));
  out[1] = src.sampleGrad(onWhite, vec2(long, 0), vec2(0, short));
});

conform("anisotropy keeps stripes that run along the longer gradient, and averages those across it", async (device) => {
  const data = Uint8Array.from({ length: SIDE * SIDE }, (_, i) => (Math.floor(i / STRIPE) % 2) * 255);
  const stripes = device.texture({ size: [SIDE, SIDE], format: "r8unorm", levels: "full", data });
  stripes.generateMipmaps();
  const out = device.array(f32, 2);
  for (const precision of ["fast", "exact"] as const) {
    for (const anisotropy of [1, 16]) {
      device.run(1, probe(stripes.withSampler({ address: "repeat", precision, anisotropy }), out));
      const tolerance = precision === "fast" && anisotropy > 1 ? 0.15 : 1 / 255;
      expectClose(await out.read(), [anisotropy > 1 ? 1 : 0.5, 0.5], tolerance, `${precision} ${anisotropy}, value`);
    }
  }
});
