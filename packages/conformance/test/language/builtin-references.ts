// What each builtin must give, from its definition, in float64. Vectors are arrays, and matrices lie column by column.
const each =
  (f) =>
  (...vectors) =>
    vectors[0].map((_, i) => f(...vectors.map((vector) => vector[i])));
const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);
const scale = (v, s) => v.map((x) => x * s);
const minus = each((a, b) => a - b);
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const cross = (a, b) => [0, 1, 2].map((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
const columns = (m) => [m.slice(0, 3), m.slice(3, 6), m.slice(6)];
const transpose = (m) => m.map((_, i) => m[(i % 3) * 3 + Math.floor(i / 3)]);
const bits = (x) => (x >>> 0).toString(2).padStart(32, "0");
const pack = (width, encode) => (v) =>
  v.reduce((sum, x, i) => sum + Number(BigInt.asUintN(width, BigInt(encode(x)))) * 2 ** (width * i), 0);
const unpack =
  (width, signed, decode = (x) => x) =>
  (x) =>
    Array.from({ length: 32 / width }, (_, i) =>
      decode(Number(BigInt[signed ? "asIntN" : "asUintN"](width, BigInt(x) >> BigInt(width * i)))),
    );
const norm = (low, steps) => (x) => Math.floor(0.5 + Math.fround(steps * clamp(x, low, 1)));
const toHalf = (x) => {
  const step = 2 ** (Math.max(Math.floor(Math.log2(Math.abs(x))), -14) - 10);
  return Math.round(x / step) * step;
};
const halfBits = (x) => {
  const magnitude = Math.abs(toHalf(x));
  const exponent = Math.max(Math.floor(Math.log2(magnitude)), -14);
  return (x < 0 ? 0x8000 : 0) + (exponent + 14) * 1024 + magnitude / 2 ** (exponent - 10);
};
const fromHalf = (h) =>
  (h >> 15 ? -1 : 1) * 2 ** (Math.max((h >> 10) & 31, 1) - 25) * ((h & 1023) + (h & 0x7c00 ? 1024 : 0));

const sameAsMath =
  "abs sign floor ceil trunc sqrt exp log log2 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh".split(" ");
const onlyInMath = "round fround cbrt log10 log1p expm1".split(" ");

/** By name: the parameters' types, then ">" and the result's scalar type; the reference; and how to call it, if not plainly. */
export const REFERENCES = {
  ...Object.fromEntries(sameAsMath.map((name) => [name, ["vec2 > f32", each(Math[name])]])),
  ...Object.fromEntries([...sameAsMath, ...onlyInMath].map((name) => [`Math.${name}`, ["f32 > f32", Math[name]]])),
  ...Object.fromEntries(["min", "max", "pow", "atan2"].map((name) => [name, ["vec2 vec2 > f32", each(Math[name])]])),
  ...Object.fromEntries(
    ["min", "max", "pow", "atan2", "hypot"].map((name) => [`Math.${name}`, ["f32 f32 > f32", Math[name]]]),
  ),
  "Math.imul": ["i32 i32 > i32", Math.imul],
  "Math.clz32": ["i32 > i32", Math.clz32],
  inverseSqrt: ["f32 > f32", (x) => x ** -0.5],
  exp2: ["f32 > f32", (x) => 2 ** x],
  round: ["f32 > f32", Math.round],
  clamp: ["vec2 vec2 vec2 > f32", each(clamp)],
  saturate: ["vec2 > f32", each((x) => clamp(x, 0, 1))],
  fract: ["f32 > f32", (x) => x - Math.floor(x)],
  fma: ["f32 f32 f32 > f32", (a, b, c) => a * b + c],
  mix: ["vec3 vec3 f32 > f32", (a, b, t) => each((x, y) => x * (1 - t) + y * t)(a, b)],
  step: ["f32 f32 > f32", (edge, x) => +(x >= edge)],
  smoothstep: [
    "f32 > f32",
    (x) => 3 * clamp(x + 0.5, 0, 1) ** 2 - 2 * clamp(x + 0.5, 0, 1) ** 3,
    "smoothstep(-0.5, 0.5, $0)",
  ],
  degrees: ["f32 > f32", (x) => (x * 180) / Math.PI],
  radians: ["f32 > f32", (x) => (x * Math.PI) / 180],
  quantizeToF16: ["f32 > f32", toHalf],
  ldexp: ["f32 count > f32", (x, n) => x * 2 ** (n - 20), "ldexp($0, $1 - 20)"],
  modf: ["f32 > f32", (x) => [x % 1, Math.trunc(x)], "vec2(modf($0).fract, modf($0).whole)"],
  frexp: [
    "f32 > f32",
    (x) => [x / 2 ** (Math.floor(Math.log2(Math.abs(x))) + 1), Math.floor(Math.log2(Math.abs(x))) + 1],
    "vec2(frexp($0).fract, frexp($0).exp)",
  ],

  dot: ["vec4 vec4 > f32", dot],
  length: ["vec3 > f32", (v) => Math.hypot(...v)],
  distance: ["vec2 vec2 > f32", (a, b) => Math.hypot(...minus(a, b))],
  normalize: ["vec3 > f32", (v) => scale(v, 1 / Math.hypot(...v))],
  cross: ["vec3 vec3 > f32", cross],
  reflect: ["vec3 vec3 > f32", (i, n) => minus(i, scale(n, 2 * dot(n, i)))],
  refract: [
    "f32 > f32",
    (x) => (Math.abs(x) > 1 ? [0, 0] : [x, -Math.sqrt(1 - x * x)]),
    "refract(vec2($0 / 2, -sqrt(1 - $0 * $0 / 4)), vec2(0, 1), 2)",
  ],
  faceForward: ["vec2 vec2 vec2 > f32", (n, i, r) => scale(n, dot(i, r) < 0 ? 1 : -1)],
  transpose: ["mat3 > f32", transpose],
  determinant: ["mat3 > f32", (m) => dot(columns(m)[0], cross(columns(m)[1], columns(m)[2]))],
  inverse: ["mat3 > f32", () => [1, 0, 0, 0, 1, 0, 0, 0, 1], "inverse($0 + mat3(8)) * ($0 + mat3(8))"],

  lessThan: ["vec2 vec2 > i32", each((a, b) => +(a < b))],
  lessThanEqual: ["vec2 > i32", (v) => [1, +(v[1] <= v[0])], "lessThanEqual($0, $0.x)"],
  greaterThan: ["uvec2 uvec2 > i32", each((a, b) => +(a > b))],
  greaterThanEqual: ["vec2 > i32", (v) => [1, +(v[1] >= v[0])], "greaterThanEqual($0, $0.x)"],
  equal: ["vec2 > i32", () => [1, 0], "equal($0, $0.xx)"],
  notEqual: ["vec2 > i32", () => [0, 1], "notEqual($0, $0.xx)"],
  all: ["vec2 > i32", (v) => +v.every((x) => x < 0), "all(lessThan($0, 0))"],
  any: ["vec2 > i32", (v) => +v.some((x) => x < 0), "any(lessThan($0, 0))"],
  not: ["vec2 > i32", each((x) => +(x >= 0)), "not(lessThan($0, 0))"],
  select: ["vec2 f32 > f32", (v, s) => v.map((x) => (x < 0 ? s : 7)), "select(7, $1, lessThan($0, 0))"],

  bitcast: ["f32 > u32", (x) => new Uint32Array(Float32Array.of(x).buffer)[0], "bitcast(u32, $0)"],
  countOneBits: ["u32 > u32", (x) => bits(x).replaceAll("0", "").length],
  countLeadingZeros: ["u32 > u32", Math.clz32],
  countTrailingZeros: ["i32 > i32", (x) => 31 - bits(x).lastIndexOf("1")],
  reverseBits: ["u32 > u32", (x) => parseInt([...bits(x)].reverse().join(""), 2)],
  firstLeadingBit: ["i32 > i32", (x) => (x === 0 || x === -1 ? -1 : 31 - bits(x).indexOf(x < 0 ? "0" : "1"))],
  firstTrailingBit: ["i32 > i32", (x) => (x === 0 ? -1 : 31 - bits(x).lastIndexOf("1"))],
  extractBits: [
    "i32 count count > i32",
    (x, at, n) => Number(BigInt.asIntN(clamp(n, 0, Math.max(32 - at, 0)), BigInt(x) >> BigInt(at))),
  ],
  insertBits: [
    "u32 u32 count count > u32",
    (x, y, at, n) =>
      parseInt([...bits(x)].map((bit, i) => (31 - i >= at && 31 - i < at + n ? bits(y)[i + at] : bit)).join(""), 2),
  ],

  pack4x8unorm: ["vec4 > u32", pack(8, norm(0, 255))],
  pack4x8snorm: ["vec4 > u32", pack(8, norm(-1, 127))],
  pack2x16unorm: ["vec2 > u32", pack(16, norm(0, 65535))],
  pack2x16snorm: ["vec2 > u32", pack(16, norm(-1, 32767))],
  pack2x16float: ["vec2 > u32", pack(16, halfBits)],
  pack4xI8: ["ivec4 > u32", pack(8, (x) => x)],
  pack4xU8: ["uvec4 > u32", pack(8, (x) => x)],
  pack4xI8Clamp: ["ivec4 > u32", pack(8, (x) => clamp(x, -128, 127))],
  pack4xU8Clamp: ["uvec4 > u32", pack(8, (x) => Math.min(x, 255))],
  unpack4x8unorm: ["u32 > f32", unpack(8, false, (x) => x / 255)],
  unpack4x8snorm: ["u32 > f32", unpack(8, true, (x) => Math.max(x / 127, -1))],
  unpack2x16unorm: ["u32 > f32", unpack(16, false, (x) => x / 65535)],
  unpack2x16snorm: ["u32 > f32", unpack(16, true, (x) => Math.max(x / 32767, -1))],
  unpack2x16float: ["u32 > f32", unpack(16, false, (x) => fromHalf(x & 0xbfff)), "unpack2x16float($0 & 0xbfffbfff)"],
  unpack4xI8: ["u32 > i32", unpack(8, true)],
  unpack4xU8: ["u32 > u32", unpack(8, false)],
  dot4I8Packed: ["u32 u32 > i32", (a, b) => dot(unpack(8, true)(a), unpack(8, true)(b))],
  dot4U8Packed: ["u32 u32 > u32", (a, b) => dot(unpack(8, false)(a), unpack(8, false)(b))],
};
