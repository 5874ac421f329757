// Operators of several passes: `virtualTexture` and `withTemporaries`.
import { atomicAdd, f32, ivec2, kernel, texelKernel, virtualTexture, withTemporaries } from "@texelate/dsl";
import type { DeviceArray, Surface2D, Texel, Texture2D, Texture2DArray, Thread } from "@texelate/dsl";
import { conform, expect, expectClose, expectRefusal, withFusion } from "../harness/index.js";

const addUp = kernel((thread: Thread, source: Texture2D<f32>, total: DeviceArray<f32>) => {
  atomicAdd(total, 0, source.load(thread.id.xy));
});
const subtract = texelKernel(
  (at: Texel, source: Texture2D<f32>, total: DeviceArray<f32>) => source.load(at.xy) - total[0] / source.width,
);
const reverse = kernel(({ id }: Thread, source: Texture2D<f32>, target: Surface2D<f32>) => {
  target.store(ivec2(source.width - 1 - id.x, 0), source.load(id.xy));
});
const nextPlus = texelKernel(
  (at: Texel, a: Texture2D<f32>, b: Texture2D<f32>) => a.load(ivec2(at.xy.x + 1, 0)) + 10 * b.load(at.xy),
);
const row = { size: [4, 1], format: "r32float" };

let runs = 0;

function centred(source) {
  return virtualTexture(row, (device, temporary) => {
    runs++;
    const [texels, total] = [temporary.stored(source), temporary.array(f32, 1)];
    total.fill(0);
    device.run(row.size, addUp(texels, total));
    return subtract(texels, total);
  });
}

const reversed = (source) => virtualTexture(row, (device) => (target) => device.run(row.size, reverse(source, target)));
const ramp = (device) => device.texture({ ...row, data: Float32Array.of(1, 2, 3, 6) });

conform("a texture of several passes is read, copied and chained like any other", async (device) => {
  const source = ramp(device);
  expectClose(await device.compute(centred(source)).read(), [-2, -1, 0, 3]);
  expectClose(await device.compute(reversed(centred(reversed(source)))).read(), [-2, -1, 0, 3]);
  const array = device.array(f32, 4);
  device.copy(array, reversed(source));
  expectClose(await array.read(), [6, 3, 2, 1]);

  for (const fuse of [true, false]) {
    const [both, target] = [centred(source), device.texture(row)];
    runs = 0;
    await withFusion(device, fuse, () =>
      device.copy(target, nextPlus(both.withSampler({ address: "repeat" }), both).asTexture(row)),
    );
    expectClose(await target.read(), [-21, -10, 3, 28]);
    expect(runs).toBe(1);
  }
});

conform("a texture of several passes can be copied over its own source", async (device) => {
  const source = ramp(device);
  device.copy(source, reversed(source));
  device.copy(source, centred(source));
  expectClose(await source.read(), [3, 0, -1, -2]);
});

conform("temporaries last as long as a recording, and what is kept lasts longer", async (device) => {
  const source = ramp(device);
  let total, lent;
  const recording = device.record(() => {
    total = withTemporaries(device, (temporary) => {
      lent = temporary.stored(nextPlus(centred(source), reversed(source)).asTexture(row));
      const sum = temporary.keep(temporary.array(f32, 1));
      sum.fill(0);
      device.run(row.size, addUp(lent, sum));
      return sum;
    });
  });
  source.write(Float32Array.of(0, 0, 4, 4));
  for (let i = 0; i < 2; i++) recording.replay();
  recording.dispose();
  expectClose(await total.read(), [4 + 80]);
  await expectRefusal(() => lent.read(), /disposed/);
});

conform("explain and prepare see every pass, and run none", async (device) => {
  const [source, target, counted] = [ramp(device), device.texture(row), device.array(f32, 1)];
  const counting = virtualTexture(row, () => {
    device.run(row.size, addUp(source, counted));
    return subtract(source, counted);
  });
  const call = nextPlus(counting, reversed(source));
  const first = device.explain(call, target).materialised.map(({ kernel }) => kernel);
  expect(first.slice(0, 2)).toEqual(["addUp", "reverse"]);
  await device.prepare(call, target);
  expectClose(await counted.read(), [0]);
});

conform("prepare takes a virtual texture, and runs none of it", async (device) => {
  const [source, counted] = [ramp(device), device.array(f32, 1)];
  const counting = virtualTexture(row, () => {
    device.run(row.size, addUp(source, counted));
    return subtract(source, counted);
  });
  for (const texture of [source, counting, subtract(counting, counted).asTexture(row)]) await device.prepare(texture);
  expectClose(await counted.read(), [0]);
  const values = [...(await source.read())];
  const sum = values.reduce((a, b) => a + b);
  expectClose(
    await device.compute(counting).read(),
    values.map((value) => value - sum / 4),
  );
});

conform("a virtual texture may have layers", async (device) => {
  const number = texelKernel((at: Texel) => at.xyz.x + 10 * at.xyz.z);
  const nextLayer = texelKernel((at: Texel, source: Texture2DArray<f32>) => source.load(at.xy, at.xyz.z + 1));
  const layered = { size: [2, 1], format: "r32float", layers: 3 };
  for (const fuse of [true, false]) {
    const shifted = nextLayer(number().asTexture(layered)).asTexture(layered);
    const result = await withFusion(device, fuse, () => device.compute(shifted));
    expectClose(await result.read(), [10, 11, 20, 21, 20, 21]);
    expect([shifted.kind, shifted.layers, shifted.channels]).toEqual(["2d-array", 3, 1]);
  }
});

conform("a wrong operator is refused, and its temporaries are freed", async (device) => {
  let escaped, lent;
  const giveNothing = (_, temporary) => void (lent = (escaped = temporary).keep(temporary.array(f32, 1)));
  const failing = (temporary) => {
    giveNothing(device, temporary);
    temporary.keep(ramp(device));
  };
  await expectRefusal(() => device.compute(virtualTexture(row, giveNothing)), /a texel call/);
  await expectRefusal(() => withTemporaries(device, failing), /one of these temporaries/);
  await expectRefusal(() => lent.read(), /disposed/);
  await expectRefusal(() => escaped.array(f32, 1), /until their function returns/);
  await expectRefusal(() => withTemporaries(device, async () => {}), /async/);
  const endless = virtualTexture(row, () => nextPlus(endless, endless));
  await expectRefusal(() => device.compute(endless), /depth/);
});
