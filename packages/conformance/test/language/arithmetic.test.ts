// The places where JavaScript, WGSL and CUDA disagree, and the answer that Texelate gives on all of them.
import { f32, i32, u32 } from "@texelate/dsl";
import { conform, expectClose } from "../harness/index.js";
import { kernelFrom } from "./support.js";

const MIN = -(2 ** 31);
const MAX = 2 ** 31 - 1;

// By the types of the operands and of the result: [expression, a, b, result].
const TABLES = {
  "i32 to i32": [
    ["i32(a / b)", 7, 0, 0],
    ["a % b", 7, 0, 0],
    ["i32(a / b)", MIN, -1, MIN],
    ["a % b", MIN, -1, 0],
    ["i32(a / b)", -7, 2, -3],
    ["Math.floor(a / b)", -7, 2, -4],
    ["Math.floor(a / b)", 7, -2, -4],
    ["Math.floor(a / b)", -7, 0, 0],
    ["Math.ceil(a / b)", MAX, 2, 2 ** 30],
    ["Math.ceil(a / b)", -7, 2, -3],
    ["(a / b) | 0", 16777217, 1, 16777217],
    ["a % b", -7, 2, -1],
    ["a % b", 91, 7, 0],
    ["(a % 8) * 100 + (b % 40)", -13, -41, -501],
    ["a % -3 + b % (a % 0)", 7, 5, 1],
    ["Math.max(Math.abs(a), ~b) % 64", -1, 6, 1],
    ["a * b", MAX, MAX, 1],
    ["a + b", MAX, 1, MIN],
    ["a + b > a ? 1 : 0", MAX, 1, 0],
    ["-a + b", MIN, 0, MIN],
    ["Math.abs(a) + b", MIN, 0, MIN],
    ["a << b", 1, 32, 1],
    ["a << b", 3, 31, MIN],
    ["a << b", 1, -1, MIN],
    ["a >> b", -8, 33, -4],
    ["a | b", 12568701, 771751936, 784320637],
    ["Math.max(a, b)", 16777217, 0, 16777217],
  ],
  "u32 to u32": [
    ["u32(a / b)", 16777217, 1, 16777217],
    ["u32(a / b)", 2 ** 32 - 1, 0, 0],
    ["Math.ceil(a / b)", 2 ** 32 - 1, 2, 2 ** 31],
    ["a % b", 2 ** 32 - 1, 10, 5],
    ["a - 1 + b", 0, 0, 4294967295],
    ["a * b", 2 ** 32 - 1, 2 ** 32 - 1, 1],
    ["a >>> b", 2 ** 31, 63, 1],
    ["a > b ? 1 : 0", 2 ** 31, 1, 1],
    ["a & (1 << b)", 2 ** 32 - 1, 31, 2 ** 31],
    ["a & ~b", 2 ** 32 - 1, 1, 2 ** 32 - 2],
  ],
  "f32 to i32": [
    ["i32(a + b)", 1e20, 0, MAX],
    ["i32(a + b)", -1e20, 0, MIN],
    ["(a + b) | 0", 3e9, 0, MAX],
    ["i32(a + b)", -1.75, 0, -1],
    ["i32(a)", NaN, 0, 0],
    ["i32(a)", Infinity, 0, MAX],
    ["i32([-0.0, Infinity, 2.5][i32(a)]) - i32([NaN, 2.5][i32(b)])", 1, 1, MAX - 2],
    ["Number.isNaN(a) && !Number.isFinite(b) ? 1 : 0", NaN, Infinity, 1],
  ],
  "f32 to u32": [
    ["u32(a + b)", 1e20, 0, 4294967295],
    ["u32(a + b)", -1, 0, 0],
    ["u32(a + b)", 3e9, 0, 3e9],
    ["pack4x8unorm(vec4(a, b, -1, 0.5))", 2, 0.25, 0x800040ff],
  ],
  "i32 to f32": [["f32(a + b)", 2 ** 24, 0, 2 ** 24]],
  "f32 to f32": [
    ["a % b", 91, 7, 0],
    ["a % b", -5.5, 2, -1.5],
    ["a % b", 1e20, 3, Math.fround(1e20) % 3],
    ["Math.round(a) * 10 + Math.round(b)", 2.5, -2.5, 28],
    ["round(a) * 10 + round(b)", 2.5, -2.5, 18],
    ["fract(a) + fract(b)", -1e-10, 0, 1],
    ["Math.pow(a, 1) + b", -1, 0, -1],
    ["Math.round(a ** b)", -2, 3, -8],
    ["a ** b", 0, 0, 1],
    ["clamp(0.5, a, b)", 2, 1, 1],
    ["smoothstep(a, a, b) + smoothstep(a, a, a) * 2", 1, 2, 1],
    ["Math.tanh(a) + b", 100, 0, 1],
    ["a + b", 2 ** 24, 1, 2 ** 24],
  ],
};
const ELEMENTS = { f32, i32, u32 };

for (const [name, rows] of Object.entries(TABLES)) {
  const [from, to] = name.split(" to ");
  const operands = {
    "run-time values": (i) => `[given[${2 * i}], given[${2 * i + 1}]]`,
    constants: (i) => `[${from}(${rows[i][1]}), ${from}(${rows[i][2]})]`,
  };
  for (const [mode, pair] of Object.entries(operands)) {
    conform(`${name}, with ${mode}`, async (device) => {
      const lines = rows.map(([expression], i) => `{ const [a, b] = ${pair(i)}; out[${i}] = ${expression}; }`);
      const main = kernelFrom(`const main = kernel((_, given, out) => { ${lines.join("\n")} });`);
      const out = device.array(ELEMENTS[to], rows.length);
      const given = { f32: Float32Array, i32: Int32Array, u32: Uint32Array }[from].from(
        rows.flatMap(([, a, b]) => [a, b]),
      );
      device.run(1, main(device.array(ELEMENTS[from], given), out));
      expectClose(
        await out.read(),
        rows.map((row) => row[3]),
        0,
        (i) => rows[i].slice(0, 3).join(", "),
      );
    });
  }
}
