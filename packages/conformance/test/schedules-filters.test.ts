// Filters, marches and large resamples get schedules of their own. Each must give what the plain loop gives.
import { ivec2, texelKernel, vec2, vec3, vec4, type Texel } from "@texelate/dsl";
import { expect } from "vitest";
import { conform, expectClose, under, underEverySchedule, withSchedule } from "./harness/index.js";
import { positionsIn } from "./textures/model/texture.js";

const onGpus = { on: (subject) => subject.family !== "cpu" && subject.name !== "webgpu-minimal" };
const SIZE = [37, 71];
const WEIGHTS = [1, 2, 7, 4, 3];
const offsets = [-2, -1, 0, 1, 2];

/** Small whole numbers, so that sums are exact in any order. */
const valueAt = (x, y, channel) => (x * 7 + y * 13 + x * y + channel * 5) % 17;
const ADDRESS = {
  clamp: (i, n) => Math.min(Math.max(i, 0), n - 1),
  repeat: (i, n) => (i + n) % n,
  border: (i, n) => (i >= 0 && i < n ? i : undefined),
};

function picture(device, channels, address, size = SIZE) {
  const format = `${"rgba".slice(0, channels)}32float`;
  const each = (value) =>
    positionsIn(size).flatMap(([x, y]) => [0, 1, 2, 3].slice(0, channels).map((c) => value(x, y, c)));
  function read(x, y, channel) {
    const [column, row] = [ADDRESS[address](x, size[0]), ADDRESS[address](y, size[1])];
    return column === undefined || row === undefined ? 0 : valueAt(column, row, channel);
  }
  const texture = device.texture({ size, format, data: Float32Array.from(each(valueAt)), sampler: { address } });
  return { texture, format, each, read };
}

const weighted = (tap) => offsets.reduce((sum, d) => sum + WEIGHTS[d + 2] * tap(d), 0);

const rowsFirst = texelKernel((at: Texel, src) => {
  let sum = vec4(0);
  for (let dy = -2; dy <= 2; dy++) {
    let row = vec4(0);
    for (let dx = -2; dx <= 2; dx++) row = vec4(row + src.load(at.xy + ivec2(dx, dy)) * WEIGHTS[dx + 2]);
    sum = vec4(sum + row * WEIGHTS[dy + 2]);
  }
  return sum;
});
const columnsFirst = texelKernel((at: Texel, src) => {
  let sum = vec3(src.load(at.xy) * at.xy.x);
  for (let dx = -2; dx <= 2; dx++) {
    let column = vec3(0);
    for (let dy = -2; dy <= 2; dy++) column = vec3(column + src.load(at.xy + ivec2(dx, dy)) * WEIGHTS[dy + 2]);
    sum = vec3(sum + column * WEIGHTS[dx + 2]);
  }
  return sum;
});
const inseparable = texelKernel((at: Texel, src) => {
  let sum = 0.0;
  for (let dy = -2; dy <= 2; dy++)
    for (let dx = -2; dx <= 2; dx++) sum += src.load(at.xy + ivec2(dx, dy)) * (dx * 5 + dy + 20);
  return sum;
});

const FILTERS = {
  "rows first": [rowsFirst, 4, "clamp", (read) => weighted((dy) => weighted((dx) => read(dx, dy)))],
  "columns first": [
    columnsFirst,
    3,
    "border",
    (read, x) => read(0, 0) * x + weighted((dy) => weighted((dx) => read(dx, dy))),
  ],
  "in one sum": [
    inseparable,
    1,
    "repeat",
    (read) => offsets.flatMap((dy) => offsets.map((dx) => read(dx, dy) * (dx * 5 + dy + 20))).reduce((a, b) => a + b),
  ],
};

for (const [name, [filter, channels, address, model]] of Object.entries(FILTERS)) {
  conform(
    `a filter that adds ${name} is the same under every schedule, staged or not`,
    async (device) => {
      const { texture, format, each, read } = picture(device, channels, address);
      const want = each((x, y, c) => model((dx, dy) => read(x + dx, y + dy, c), x));
      const schedules = [];
      async function check(label) {
        const target = device.texture({ size: SIZE, format });
        device.render(target, filter(texture));
        expectClose(await target.read(), want, 0, label);
        schedules.push(device.explain(filter(texture), target).schedule);
      }
      // They compile slowly, so a quick run takes only the first, which is staged.
      await underEverySchedule(device, check, 0, Infinity);
      expect(schedules.some(({ staged }) => staged)).toBe(true);
    },
    onGpus,
  );
}

const slopes = texelKernel((at: Texel, src) => {
  const near = (dx, dy) => src.load(at.xy + ivec2(dx, dy));
  const diagonals = near(1, 1) + near(-1, -1) - near(1, -1) - near(-1, 1);
  return vec4(near(1, 0) - near(-1, 0), near(0, 1) - near(0, -1), diagonals, near(0, 0) + at.xy.y);
});

for (const address of Object.keys(ADDRESS)) {
  conform(
    `a stencil that stores wide texels is the same with its ids spaced over a staged tile, under ${address}`,
    async (device) => {
      const { texture, read } = picture(device, 1, address);
      const want = positionsIn(SIZE).flatMap(([x, y]) => {
        const near = (dx, dy) => read(x + dx, y + dy, 0);
        const diagonals = near(1, 1) + near(-1, -1) - near(1, -1) - near(-1, 1);
        return [near(1, 0) - near(-1, 0), near(0, 1) - near(0, -1), diagonals, near(0, 0) + y];
      });
      const target = device.texture({ size: SIZE, format: "rgba32float" });
      const schedule = { block: [16, 8, 1], perThread: [2, address === "clamp" ? 2 : 4, 1], staged: true };
      await withSchedule(device, schedule, async () => {
        device.render(target, slopes(texture));
        expect(device.explain(slopes(texture), target).source).toMatch(/__shared__|var<workgroup>/);
      });
      expectClose(await target.read(), want, 0);
    },
    onGpus,
  );
}

conform("two passes of a filter give the same fused", async (device) => {
  const pass = (dx, dy) =>
    texelKernel((at: Texel, src) => {
      let sum = vec2(0);
      for (let d = -2; d <= 2; d++) sum = vec2(sum + src.load(at.xy + ivec2(d * dx, d * dy)) * WEIGHTS[d + 2]);
      return sum;
    });
  const { texture, format, each, read } = picture(device, 2, "clamp");
  const target = device.texture({ size: SIZE, format });
  // Narrower than the target, so that its clamp matters.
  const between = { size: [SIZE[0] - 9, SIZE[1]], format };
  const [across, down] = [pass(1, 0), pass(0, 1)];
  const want = each((x, y, c) =>
    weighted((dy) => weighted((dx) => read(Math.min(x, between.size[0] - 1) + dx, y + dy, c))),
  );
  for (const schedule of [undefined, { block: [16, 4, 1], perThread: [1, 7, 1], adjacent: true, staged: true }]) {
    target.write(new Float32Array(want.length));
    await under(device, { fuse: true, schedule: () => schedule }, async () => {
      device.render(target, down(across(texture).asTexture(between)));
    });
    expectClose(await target.read(), want, 0);
  }
});

conform("a march stops at the very step where it should", async (device) => {
  const march = texelKernel((at: Texel, src) => {
    let sum = 0.0;
    let steps = 0;
    for (; steps < at.xy.x; steps++) {
      sum += src.sample(vec2((steps + 0.5) / src.width, at.uv.y));
      if (sum > at.xy.y) break;
    }
    return vec2(sum, steps);
  });
  const { texture } = picture(device, 1, "clamp");
  const target = device.texture({ size: SIZE, format: "rg32float" });
  device.render(target, march(texture.withSampler({ filter: "nearest" })));
  const want = positionsIn(SIZE).flatMap(([x, y]) => {
    let [sum, steps] = [0, 0];
    while (steps < x && (sum += valueAt(steps, y, 0)) <= y) steps++;
    return [sum, steps];
  });
  expectClose(await target.read(), want, 0);
});

conform(
  "a target large enough to prefetch for is the same under every schedule",
  async (device) => {
    const tiles = texelKernel((at: Texel, src) => src.load(at.xy) + 1);
    const size = [1100, 403];
    const { texture, format, read } = picture(device, 1, "repeat");
    const want = Float32Array.from(positionsIn(size), ([x, y]) => read(x, y, 0) + 1);
    const target = device.texture({ size, format });
    await underEverySchedule(
      device,
      async (label) => {
        target.write(new Float32Array(want.length));
        device.render(target, tiles(texture));
        expectClose(await target.read(), want, 0, label);
      },
      1,
    );
  },
  onGpus,
);
