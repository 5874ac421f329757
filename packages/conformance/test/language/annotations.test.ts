// Annotations hold wherever the value comes from. A product of integers would wrap where that of f32s does not.
import { f32, kernel, u32, vec2 } from "@texelate/dsl";
import type { DeviceArray, i32, Thread, Vec2 } from "@texelate/dsl";
import { conform, expectClose } from "../harness/index.js";
import { kernelFrom } from "./support.js";

// Each is a body that gives 2³², where n is the i32 2¹⁶.
const SQUARES = [
  "let x: number | undefined = undefined; if (n > 0) x = n; return x * x;",
  "let p: { x: number } | undefined; if (n > 0) p = { x: n }; return p.x * p.x;",
  "const f = (x?: number) => { x ??= n; return x * x; }; return f();",
  "const t: number[] = [n, n]; return t[n & 1] * t[n & 1];",
  "const t: [number, number] = [65536, 1]; return t[n & 1] * t[n & 1];",
  "const p: { x: i32 } = { x: n }; const f = (o: { x: number }) => o.x * o.x; return f({ ...p });",
  "const o: Record<string, number> = { x: n }; return o.x * o.x;",
  "const f = ({ x }: { x: number }) => x * n; return f(POINT);",
  "const f = (t: { x: number }[]) => t[n & 1].x * n; return f(POINTS);",
  "const f = (t: number[]) => t[n & 1] * n; return (TABLE[n & 1] >> 17) + f(TABLE) + (TABLE[n & 1] >> 17);",
];

conform("`number` makes an f32 of what is assigned later, indexed or captured", async (device) => {
  const main = kernelFrom(`const POINT = { x: 65536 }, POINTS = [POINT, POINT], TABLE = [65536, 1];
    const main = kernel((_, out, n: i32) => {
      ${SQUARES.map((body, i) => `out[${i}] = (() => { ${body} })();`).join("\n")}
    });`);
  const out = device.array(f32, SQUARES.length);
  device.run(1, main(out, 2 ** 16));
  expectClose(
    await out.read(),
    SQUARES.map(() => 2 ** 32),
    0,
    (i) => SQUARES[i],
  );
});

conform("an annotated variable is undefined until it is assigned", async (device) => {
  const main = kernel((_: Thread, out: DeviceArray<f32>, count: i32) => {
    let least: number | undefined;
    let last: Vec2 | undefined;
    for (let i = 0; i < count; i++) {
      if (least === undefined || out[i] < least) least = out[i];
      if (out[i] > 100) last = vec2(out[i]);
    }
    const orNine = (v?: Vec2) => (v ? v.x : 9);
    let none: number | undefined;
    if (count > 100) none = 0;
    if (none! < 5) return;
    [out[0], out[1], out[2], out[3]] = [least ?? -1, orNine(last), orNine(), orNine(vec2(0))];
  });
  const out = device.array(f32, [5, 3, 4, 6]);
  device.run(1, main(out, 4));
  expectClose(await out.read(), [3, 9, 9, 0]);
});

conform("an argument's integers keep their type in a record and in a tuple of any length", async (device) => {
  const main = kernel((_: Thread, out: DeviceArray<u32>, named: Record<string, u32>, list: [f32, ...u32[]]) => {
    [out[0], out[1]] = [named.seed, list[2]];
  });
  // No f32 holds it.
  const seed = 2 ** 24 + 1;
  const out = device.array(u32, 2);
  device.run(1, main(out, { seed }, [0.5, 1, seed]));
  expectClose(await out.read(), [seed, seed]);
});

type Seeded = { seed: u32 } & { seed: number };
type Pair = u32[] & { length: 2 };

conform("an argument's integers keep their type in an intersection", async (device) => {
  const main = kernel((_: Thread, out: DeviceArray<u32>, named: Seeded, pair: Pair) => {
    [out[0], out[1]] = [named.seed, pair[1]];
  });
  const seed = 2 ** 24 + 1;
  const out = device.array(u32, 2);
  device.run(1, main(out, { seed }, [1, seed]));
  expectClose(await out.read(), [seed, seed]);
});

conform("u32 code that is right under wrapping is accepted", async (device) => {
  const main = kernel((_: Thread, out: DeviceArray<u32>, low: u32, high: u32) => {
    const left = low - 4;
    out[0] = left < 0 || left >= high ? 1 : 2;
    out[1] = Math.max(high - low, 0) + Math.abs(high - low);
    for (let i = low; i >= 0; i--) {
      out[2] += i;
      if (i === 0) break;
    }
  });
  const out = device.array(u32, 3);
  device.run(1, main(out, 3, 10));
  expectClose(await out.read(), [1, 14, 6]);
});

// Each is a body that gives 48, where x is 3.7. A shift takes only integers.
const ROUNDED = [
  "const p: { n: i32 } = { n: 0 }; p.n = Math.floor(x); return p.n << 4;",
  "const p: { n: u32 } = { n: 0 }; p.n = Math.floor(x); return p.n << 4;",
  "const f = (p: { n: i32 }) => { p.n = Math.floor(x); return p.n << 4; }; return f({ n: 2 });",
  "const f = (p: { n: i32 }) => p.n << 4, q = { n: 0 }; q.n = Math.floor(x); return f(q);",
  "const t: i32[] = [0, 0]; t[1] = Math.floor(x); return t[1] << 4;",
  "const t: i32[] = [0, 0]; t[i32(x) & 1] = Math.floor(x); return t[1] << 4;",
  "const t: { n: i32 }[] = [{ n: 0 }, { n: 1 }]; t[1].n = Math.floor(x); return t[1].n << 4;",
];

conform("what is declared an integer and starts from a literal takes a rounded float", async (device) => {
  const main = kernelFrom(`const main = kernel((_, out, x: f32) => {
    ${ROUNDED.map((body, i) => `out[${i}] = (() => { ${body} })();`).join("\n")}
  });`);
  const out = device.array(f32, ROUNDED.length);
  device.run(1, main(out, 3.7));
  expectClose(await out.read(), Array(ROUNDED.length).fill(48), 0, (i) => ROUNDED[i]);
});
