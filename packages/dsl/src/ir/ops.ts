// The scalar operations of the IR. `evaluate` is their meaning: constant folding uses it, and back ends must match it.
import { isIntegerType } from "../base/scalars.js";
import { fromHalfBits, toHalfBits } from "../base/half.js";
import type { Scalar } from "./nodes.js";

/** `type` is the result's, and `from` the first operand's. The caller rounds or wraps the result to `type`. */
type Evaluate = (args: readonly number[], type: Scalar, from: Scalar) => number | boolean;

const unary =
  (f: (x: number) => number): Evaluate =>
  ([x]) =>
    f(x);

const RANGES = { i32: [-(2 ** 31), 2 ** 31 - 1], u32: [0, 2 ** 32 - 1] } as const;
const word = new ArrayBuffer(4);
const WORD_AS = {
  f32: new Float32Array(word),
  i32: new Int32Array(word),
  u32: new Uint32Array(word),
  bool: new Uint32Array(word),
};
const bitsOf = (x: number): string[] => (x >>> 0).toString(2).padStart(32, "0").split("");

function roundToEven(x: number): number {
  const rounded = Math.round(x);
  return rounded - x === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

/** Operands share the result's type unless a comment says otherwise. */
const OPS = {
  add: ([a, b]) => a + b,
  sub: ([a, b]) => a - b,
  mul: ([a, b], type) => (type === "f32" ? a * b : Math.imul(a, b)),
  /** On integers it truncates, a zero divisor gives 0, and -2³¹ / -1 wraps. */
  div: ([a, b]) => a / b,
  /** Exact, with the dividend's sign. On integers a zero divisor gives 0. */
  rem: ([a, b]) => a % b,
  neg: ([a]) => -a,
  /** Unspecified for NaN, and between the two zeros. */
  min: ([a, b]) => Math.min(a, b),
  max: ([a, b]) => Math.max(a, b),
  abs: unary(Math.abs),

  // Two operands of one type give a bool. Only `eq` and `ne` take bools.
  eq: ([a, b]) => a === b,
  ne: ([a, b]) => a !== b,
  lt: ([a, b]) => a < b,
  le: ([a, b]) => a <= b,
  gt: ([a, b]) => a > b,
  ge: ([a, b]) => a >= b,

  // On integers and bools. `xor` takes integers only.
  and: ([a, b]) => a & b,
  or: ([a, b]) => a | b,
  xor: ([a, b]) => a ^ b,
  not: ([a], type) => (type === "bool" ? !a : ~a),
  /** The count is a u32, taken modulo 32. `shr` is arithmetic on i32 and logical on u32. */
  shl: ([a, n]) => a << n,
  shr: ([a, n], type) => (type === "i32" ? a >> n : a >>> n),
  countOneBits: ([a]) => bitsOf(a).filter((bit) => bit === "1").length,
  countLeadingZeros: unary(Math.clz32),
  reverseBits: ([a]) => parseInt(bitsOf(a).reverse().join(""), 2),

  /** A bool, then the value if true, then the value if false. */
  select: ([test, yes, no]) => (test ? yes : no),
  /** To another numeric type. Floats truncate and saturate, and NaN gives 0; i32 and u32 keep their bits; bools give 0 or 1. */
  convert: ([a], type, from) =>
    from === "f32" && isIntegerType(type) ? Math.min(Math.max(a, RANGES[type][0]), RANGES[type][1]) : a,
  /** Between f32 and an integer type. */
  bitcast: ([a], type, from) => {
    WORD_AS[from][0] = a;
    return WORD_AS[type][0];
  },
  /** An f32 to the u32 bits of the nearest half float, ties to even, and the low 16 bits of a u32 back. */
  toHalf: unary(toHalfBits),
  fromHalf: unary(fromHalfBits),

  // On f32 alone.
  floor: unary(Math.floor),
  ceil: unary(Math.ceil),
  trunc: unary(Math.trunc),
  roundEven: unary(roundToEven),
  sqrt: unary(Math.sqrt),
  inverseSqrt: ([a]) => 1 / Math.sqrt(a),
  exp: unary(Math.exp),
  exp2: ([a]) => 2 ** a,
  log: unary(Math.log),
  log2: unary(Math.log2),
  /** As in JavaScript, negative and zero bases included. */
  pow: ([a, b]) => a ** b,
  sin: unary(Math.sin),
  cos: unary(Math.cos),
  tan: unary(Math.tan),
  asin: unary(Math.asin),
  acos: unary(Math.acos),
  atan: unary(Math.atan),
  atan2: ([y, x]) => Math.atan2(y, x),
  sinh: unary(Math.sinh),
  cosh: unary(Math.cosh),
  tanh: unary(Math.tanh),
  asinh: unary(Math.asinh),
  acosh: unary(Math.acosh),
  atanh: unary(Math.atanh),

  // `deriveGradients` removes these three, so no back end sees them.
  /** The derivative of an f32 with respect to the target texel's x, and to its y. */
  ddx: () => 0,
  ddy: () => 0,
  /** Its operand, with no derivative. */
  detach: ([a]) => a,

  // These four say how a value is differentiated. They exist only while `grad` or `gradient` is at work.
  /** Its f32 operand, which counts as constant. */
  stop: ([a]) => a,
  /** The first f32, which also moves with the second, at the rate that the third gives. */
  slope: ([a]) => a,
  /** The first operand, which also depends on the second, an f32, in a way that has no derivative. */
  unruled: ([a]) => a,
  /** A product of f32s, in which zero times anything is zero. */
  times: ([a, b]) => (a === 0 || b === 0 ? 0 : a * b),
} satisfies Record<string, Evaluate>;

export type Op = keyof typeof OPS;
/** What a back end maps, exhaustively. */
export type PrintedOp = Exclude<Op, "ddx" | "ddy" | "detach" | Mark | "times">;
/** Each gives its first operand. */
export type Mark = "stop" | "slope" | "unruled";

/** Rounds or wraps a number to a type. */
export function coerce(value: number, type: Scalar): number {
  if (type === "f32") return Math.fround(value);
  if (type === "bool") return value ? 1 : 0;
  return type === "i32" ? value | 0 : value >>> 0;
}

export function evaluate(op: Op, args: readonly number[], type: Scalar, from: Scalar): number {
  return coerce(Number((OPS[op] as Evaluate)(args, type, from)), type);
}
