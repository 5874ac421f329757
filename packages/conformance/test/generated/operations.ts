// What generated expressions are made of: how each operation is spelled in a kernel, and what it means in JavaScript.
import { exactly, smooth, stepped, ULP, type Bounded } from "./bounded.js";

export type Scalar = "i32" | "u32" | "f32" | "bool";

export interface Operation {
  readonly result: Scalar;
  readonly operands: readonly Scalar[];
  /** With $0, $1 and $2 for the operands. */
  readonly spelling: string;
  readonly meaning: (...operands: never[]) => unknown;
  /** It also works on vectors, element by element. */
  readonly vectors: boolean;
  /** Its operator, if it has a compound assignment. */
  readonly compound?: string;
}

const scalarOnly = (result: Scalar, operands: Scalar[], spelling: string, meaning): Operation => ({
  result,
  operands,
  spelling,
  meaning,
  vectors: false,
});
const elementwise = (...args: Parameters<typeof scalarOnly>): Operation => ({ ...scalarOnly(...args), vectors: true });
const operator = (type: Scalar, symbol: string, meaning, right = type): Operation => ({
  ...elementwise(type, [type, right], `($0 ${symbol} $1)`, meaning),
  compound: symbol,
});

const COMPARISONS = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "===": (a, b) => a === b,
  "!==": (a, b) => a !== b,
};
/** TypeScript would take `a < (b > (c))` for a call with type arguments. */
const comparison = (symbol: string): string => `($0 ${symbol} ${symbol === ">" ? "+" : ""}$1)`;
const clamp = (x: number, low: number, high: number): number => Math.min(Math.max(x, low), high);
const binary = (x: number): string => (x >>> 0).toString(2).padStart(32, "0");

function integerOperations(type: "i32" | "u32"): Operation[] {
  const signed = type === "i32";
  const other = signed ? "u32" : "i32";
  const [low, high] = signed ? [-(2 ** 31), 2 ** 31 - 1] : [0, 2 ** 32 - 1];
  const wrapping = [
    operator(type, "+", (a, b) => a + b),
    operator(type, "-", (a, b) => a - b),
    operator(type, "*", Math.imul),
    operator(type, "%", (a, b) => a % b),
    operator(type, "&", (a, b) => a & b),
    operator(type, "|", (a, b) => a | b),
    operator(type, "^", (a, b) => a ^ b),
    operator(type, "<<", (a, n) => a << n, other),
    signed ? operator(type, ">>", (a, n) => a >> n) : operator(type, ">>>", (a, n) => a >>> n, other),
    elementwise(type, [type], "($0 * 12)", (a) => a * 12),
    elementwise(type, [type], "($0 % 8)", (a) => a % 8),
    elementwise(type, [type], "($0 & 15)", (a) => a & 15),
    elementwise(type, [type], "(~$0)", (a) => ~a),
    elementwise(type, [type, type], "min($0, $1)", Math.min),
    elementwise(type, [type], "countOneBits($0)", (a) => binary(a).replaceAll("0", "").length),
    elementwise(type, [type], "reverseBits($0)", (a) => parseInt([...binary(a)].reverse().join(""), 2)),
    elementwise(type, [type], "countLeadingZeros($0)", Math.clz32),
    scalarOnly(type, [type, type], "Math.max($0, $1)", Math.max),
    scalarOnly(type, [type, type], `${type}($0 / $1)`, (a, b) => Math.trunc(a / b)),
    scalarOnly(type, [type], `${type}($0 / 7)`, (a) => Math.trunc(a / 7)),
    scalarOnly(type, [type], `${type}(Math.floor($0 / 4))`, (a) => Math.floor(a / 4)),
    scalarOnly(type, [type, type], `${type}(Math.floor($0 / $1))`, (a, b) => Math.floor(a / b)),
    scalarOnly(type, [type, type], `${type}(Math.ceil($0 / $1))`, (a, b) => Math.ceil(a / b)),
    scalarOnly(type, [type, other], signed ? "i32(i32($0) % $1)" : "u32($0 % i32($1))", (a, b) => a % b),
    scalarOnly(type, [other], `${type}($0)`, (a) => a),
    scalarOnly(
      type,
      ["f32"],
      `${type}($0)`,
      stepped((x) => clamp(Math.trunc(x), low, high)),
    ),
    ...(signed
      ? [elementwise(type, [type], "(-$0)", (a) => -a), scalarOnly(type, [type], "Math.abs($0)", Math.abs)]
      : [scalarOnly(type, [other, type], "($0 >>> $1)", (a, n) => a >>> n)]),
  ];
  const wrap = (x: number): number => (signed ? x | 0 : x >>> 0);
  return [
    ...wrapping.map((operation) => ({ ...operation, meaning: (...args) => wrap(operation.meaning(...args)) })),
    ...Object.entries(COMPARISONS).map(([symbol, test]) => scalarOnly("bool", [type, type], comparison(symbol), test)),
    // The complement of a callback's index would otherwise count as a mask, and be read as a u32.
    ...["<", ">=", "!=="].map((symbol) =>
      scalarOnly(
        "bool",
        [type, other],
        signed ? `(i32($0) ${symbol} $1)` : `($0 ${symbol} i32($1))`,
        COMPARISONS[symbol],
      ),
    ),
    scalarOnly("f32", [type], "f32($0 % 64)", (a) => exactly(a % 64)),
    scalarOnly("f32", [type], "($0 * 0.0009765625)", (a) => smooth((x) => x / 1024)(exactly(a))),
  ];
}

const ulps = (count: number) => (value: number) => count * ULP * Math.abs(value);
const rounding = (meaning: (x: number) => number) => (x: Bounded) => exactly(stepped(meaning)(x));
const unary = (spelling: string, meaning): Operation => elementwise("f32", ["f32"], spelling, meaning);
const mathCall = (spelling: string, meaning): Operation => scalarOnly("f32", ["f32"], spelling, meaning);
export const add = smooth((a, b) => a + b);
export const multiply = smooth((a, b) => a * b);
const subtract = smooth((a, b) => a - b);

/** The errors are those that WGSL allows, the loosest of the targets. Operands are kept inside each domain. */
const FLOAT_OPERATIONS: Operation[] = [
  operator("f32", "+", add),
  operator("f32", "-", subtract),
  operator("f32", "*", multiply),
  unary(
    "(-$0)",
    smooth((x) => -x),
  ),
  unary("abs($0)", smooth(Math.abs)),
  unary(
    "($0 * 0.25)",
    smooth((x) => x / 4),
  ),
  unary(
    "clamp($0, -4.0, 6.5)",
    smooth((x) => clamp(x, -4, 6.5)),
  ),
  unary("floor($0)", rounding(Math.floor)),
  unary("ceil($0)", rounding(Math.ceil)),
  unary("fract($0)", (x) => subtract(x, rounding(Math.floor)(x))),
  unary("sign($0)", rounding(Math.sign)),
  unary(
    "sqrt(abs($0) + 1.0)",
    smooth((x) => Math.sqrt(Math.abs(x) + 1), ulps(6)),
  ),
  unary(
    "sin(clamp($0, -3.0, 3.0))",
    smooth(
      (x) => Math.sin(clamp(x, -3, 3)),
      () => 2 ** -11,
    ),
  ),
  unary(
    "exp(clamp($0, -5.0, 5.0))",
    smooth((x) => Math.exp(clamp(x, -5, 5)), ulps(13)),
  ),
  unary(
    "log2(abs($0) + 3.0)",
    smooth((x) => Math.log2(Math.abs(x) + 3), ulps(4)),
  ),
  mathCall("Math.round($0)", rounding(Math.round)),
  mathCall("Math.trunc($0)", rounding(Math.trunc)),
  mathCall("($0 % 2.5)", (x) => subtract(x, exactly(2.5 * stepped((v) => Math.trunc(v / 2.5))(x)))),
  mathCall(
    "(clamp($0, -9.0, 9.0) ** 3)",
    smooth(
      (x) => clamp(x, -9, 9) ** 3,
      (value) => ulps(64)(value) + ULP,
    ),
  ),
  elementwise(
    "f32",
    ["f32", "f32"],
    "($0 / (abs($1) + 0.5))",
    smooth((a, b) => a / (Math.abs(b) + 0.5), ulps(4)),
  ),
  elementwise("f32", ["f32", "f32"], "min($0, $1)", smooth(Math.min)),
  scalarOnly("f32", ["f32", "f32"], "Math.max($0, $1)", smooth(Math.max)),
  // Two intervals can overlap with no corners equal, so the sign of the difference decides.
  ...Object.entries(COMPARISONS).map(([symbol, test]) =>
    scalarOnly("bool", ["f32", "f32"], comparison(symbol), (a, b) =>
      test(stepped((x, y) => Math.sign(x - y))(a, b), 0),
    ),
  ),
];

export const OPERATIONS: readonly Operation[] = [
  ...integerOperations("i32"),
  ...integerOperations("u32"),
  ...FLOAT_OPERATIONS,
  scalarOnly("bool", ["bool"], "(!$0)", (a) => !a),
  scalarOnly("bool", ["bool", "bool"], "($0 !== $1)", (a, b) => a !== b),
];
