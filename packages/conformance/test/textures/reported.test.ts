// Small inputs of the kinds that go wrong in other texture APIs, each with an answer worked out by hand.
import { f32, ivec2, kernel, texelKernel, u32, vec2, vec3 } from "@texelate/dsl";
import type { DeviceArray, Texel, Texture1D, Texture2D, Texture3D, Thread, Vec2, Vec3, Vec4 } from "@texelate/dsl";
import { conform, expect, expectClose, expectRefusal } from "../harness/index.js";

const sampleLine = kernel((thread: Thread, src: Texture1D<f32>, us: DeviceArray<f32>) => {
  us[thread.id.x] = src.sample(us[thread.id.x]);
});

function line(device, texels: number[], sampler = {}) {
  return device.texture({ size: texels.length, format: "r32float", data: Float32Array.from(texels), sampler });
}

function apply(device, transform, texture, inputs: number[]) {
  const values = device.array(f32, Float32Array.from(inputs));
  device.run(inputs.length, transform(texture, values));
  return values.read();
}

conform("linear weights are exact when asked, and within a step of 1/256 otherwise", async (device) => {
  for (const [precision, tolerance] of Object.entries({ exact: 1e-6, fast: 1 / 256 })) {
    const got = await apply(device, sampleLine, line(device, [1, 2], { precision }), [0.3, 0.35, 0.4]);
    expectClose(got, [1.1, 1.2, 1.3], tolerance, precision);
  }
});

conform("repeat works with texel coordinates", async (device) => {
  const sampleAt = kernel((_: Thread, src: Texture1D<f32>, xs: DeviceArray<f32>) => {
    xs[0] = src.sampleAt(xs[0]);
  });
  const src = line(device, [10, 20, 30, 40], { filter: "nearest", address: "repeat" });
  expectClose(await apply(device, sampleAt, src, [4.5]), [10]);
});

conform("the left edge blends with what each address mode puts beyond it", async (device) => {
  for (const [address, want] of Object.entries({ repeat: 25, clamp: 10, mirror: 10, border: 5 })) {
    const got = await apply(device, sampleLine, line(device, [10, 20, 30, 40], { address }), [0]);
    expectClose(got, [want], 1e-5, address);
  }
});

conform("a 32-bit integer texel loads unchanged, and cannot be filtered", async (device) => {
  const src = device.texture({ size: [1, 1], format: "r32uint", data: Uint32Array.of(2147483647) });
  const out = device.array(u32, 1);
  const loads = kernel((_: Thread, src: Texture2D<u32>, out: DeviceArray<u32>) => {
    out[0] = src.load(ivec2(0));
  });
  const filters = kernel((_: Thread, src: Texture2D<u32>, out: DeviceArray<u32>) => {
    out[0] = src.sample(vec2(0.5));
  });
  device.run(1, loads(src, out));
  expectClose(await out.read(), [2147483647]);
  await expectRefusal(() => device.run(1, filters(src, out)), /reported\.test\.ts:\d+:\d+/, "load");
});

conform("a branch may choose among textures of one, two and four channels", async (device) => {
  const choose = kernel(
    (thread: Thread, r: Texture2D<f32>, rg: Texture2D<Vec2>, rgba: Texture2D<Vec4>, out: DeviceArray<f32>) => {
      const i = thread.id.x;
      if (i === 0) out[i] = r.sample(vec2(0.5));
      else if (i === 1) out[i] = rg.sample(vec2(0.5)).x;
      else out[i] = rgba.sample(vec2(0.5)).x;
    },
  );
  const textures = ["r", "rg", "rgba"].map((name) =>
    device.texture({ size: [1, 1], format: `${name}32float`, data: Float32Array.of(7, 1, 2, 3).slice(0, name.length) }),
  );
  const out = device.array(f32, 3);
  device.run(3, choose(...textures, out));
  expectClose(await out.read(), [7, 7, 7]);
});

conform("neighbouring threads may pick different volumes", async (device) => {
  const alternate = kernel((thread: Thread, volumes: Texture3D<f32>[], out: DeviceArray<f32>) => {
    out[thread.id.x] = volumes[thread.id.x % 2].sample(vec3(0.5));
  });
  const volumes = [1, 2].map((value) =>
    device.texture({ size: [2, 2, 2], format: "r32float", data: new Float32Array(8).fill(value) }),
  );
  const want = Array.from({ length: 64 }, (_, i) => 1 + (i % 2));
  expectClose(
    await apply(
      device,
      alternate,
      volumes,
      want.map(() => 0),
    ),
    want,
  );
});

async function loadRgb(device, description, texels: number[][]) {
  const loads = kernel((thread: Thread, src: Texture2D<Vec3>, at, out: DeviceArray<Vec3>) => {
    out[thread.id.x] = src.load(at[thread.id.x]);
  });
  const out = device.array(vec3, texels.length);
  const at = device.array(ivec2, Int32Array.from(texels.flat()));
  device.run(texels.length, loads(device.texture(description), at, out));
  return out.read();
}

conform("rows of float RGB are tight", async (device) => {
  const data = Float32Array.from({ length: 30 }, (_, i) => i);
  expectClose(await loadRgb(device, { size: [5, 2], format: "rgb32float", data }, [[0, 1]]), [15, 16, 17]);
});

conform("BGR bytes load as RGB", async (device) => {
  const description = { size: [2, 1], format: "rgb8unorm", data: Uint8Array.of(1, 2, 3, 4, 5, 6) };
  // prettier-ignore
  const got = await loadRgb(device, { ...description, layout: { order: "bgr" } }, [[0, 0], [1, 0]]);
  expectClose(
    got.map((value) => value * 255),
    [3, 2, 1, 6, 5, 4],
    1e-4,
  );
});

conform("a small texture reads back without row padding", async (device) => {
  const data = Uint8Array.from({ length: 64 }, (_, i) => i);
  expect(await device.texture({ size: [4, 4], format: "rgba8unorm", data }).read()).toEqual(data);
});

conform("a full chain on 5×3 has three levels", (device) => {
  const texture = device.texture({ size: [5, 3], format: "r8unorm", levels: "full" });
  const levels = Array.from({ length: texture.levels }, (_, level) => texture.level(level));
  expect(levels.map(({ width, height }) => `${width}×${height}`)).toEqual(["5×3", "2×1", "1×1"]);
});

conform("the levels of 12×12 BC1 hold whole blocks", async (device) => {
  const texture = device.texture({ size: [12, 12], format: "bc1-rgba-unorm", levels: "full" });
  expect(texture.levels).toBe(4);
  for (const [level, bytes] of [72, 32, 8, 8].entries()) {
    const blocks = Uint8Array.from({ length: bytes }, (_, i) => i + level);
    texture.write(blocks, { level });
    expect(await texture.read({ level })).toEqual(blocks);
    await expectRefusal(() => texture.write(new Uint8Array(bytes + 8), { level }), String(bytes));
  }
});

conform("halving a row samples between texel centres", async (device) => {
  const resize = texelKernel((at: Texel, src: Texture2D<f32>) => src.sample(at.uv));
  const src = device.texture({ size: [4, 1], format: "r32float", data: Float32Array.of(0, 10, 20, 30) });
  const half = device.texture({ size: [2, 1], format: "r32float" });
  device.render(half, resize(src));
  expectClose(await half.read(), [5, 25], 1e-5);
});

conform("Catmull-Rom weighs the nearer texels by 9/16 at a midpoint", async (device) => {
  const cubic = kernel((_: Thread, src: Texture1D<f32>, us: DeviceArray<f32>) => {
    us[0] = src.sampleCubic(us[0], "catmull-rom");
  });
  expectClose(await apply(device, cubic, line(device, [0, 0, 100, 0], { precision: "exact" }), [0.5]), [56.25], 1e-4);
});

conform("sRGB black and white average to 188", async (device) => {
  const data = Uint8Array.of(0, 0, 0, 255, 255, 255);
  const texture = device.texture({ size: [2, 1], format: "rgb8unorm-srgb", levels: 2, data });
  texture.generateMipmaps();
  expectClose(await texture.read({ level: 1 }), [188, 188, 188]);
});
