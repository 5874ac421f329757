// The IR's operations in JavaScript. An f32 is a rounded number, an i32 or u32 a wrapped one, and a bool a boolean.
import type { PrintedOp, Scalar } from "@texelate/dsl/backend";

/** Operands and the result are safe to put next to any operator. `from` is the first operand's type. */
type Print = (args: readonly string[], type: Scalar, from: Scalar) => string;

/** Rounds or wraps. `code` may be any arithmetic. */
export function coerced(code: string, type: Scalar): string {
  if (type === "f32") return `Math.fround(${code})`;
  if (type === "bool") return `((${code}) !== 0)`;
  return type === "i32" ? `((${code}) | 0)` : `((${code}) >>> 0)`;
}

export function literal(value: number, type: Scalar): string {
  if (type === "bool") return value ? "true" : "false";
  return value < 0 || Object.is(value, -0) ? `(-${-value})` : String(value);
}

const arithmetic =
  (operator: string): Print =>
  ([a, b], type) =>
    coerced(`${a} ${operator} ${b}`, type);
const comparison =
  (operator: string): Print =>
  ([a, b]) =>
    `(${a} ${operator} ${b})`;
const logic =
  (operator: string): Print =>
  (args, type, from) =>
    type === "bool" ? `(${args.join(` ${operator}${operator} `)})` : arithmetic(operator)(args, type, from);
const exact =
  (name: string): Print =>
  (args) =>
    `${name}(${args.join(", ")})`;
const rounded =
  (name: string): Print =>
  (args, type) =>
    coerced(`${name}(${args.join(", ")})`, type);

export const OPS: Readonly<Record<PrintedOp, Print>> = {
  add: arithmetic("+"),
  sub: arithmetic("-"),
  mul: ([a, b], type) => coerced(type === "f32" ? `${a} * ${b}` : `Math.imul(${a}, ${b})`, type),
  div: arithmetic("/"),
  rem: arithmetic("%"),
  neg: ([a], type) => (type === "f32" ? `(-${a})` : coerced(`-${a}`, type)),
  min: exact("Math.min"),
  max: exact("Math.max"),
  abs: rounded("Math.abs"),
  eq: comparison("==="),
  ne: comparison("!=="),
  lt: comparison("<"),
  le: comparison("<="),
  gt: comparison(">"),
  ge: comparison(">="),
  and: logic("&"),
  or: logic("|"),
  xor: arithmetic("^"),
  not: ([a], type) => (type === "bool" ? `(!${a})` : coerced(`~${a}`, type)),
  shl: arithmetic("<<"),
  shr: ([a, count], type) => `(${a} ${type === "i32" ? ">>" : ">>>"} ${count})`,
  countOneBits: exact("tx_countOneBits"),
  countLeadingZeros: exact("Math.clz32"),
  reverseBits: rounded("tx_reverseBits"),
  select: ([test, yes, no]) => `(${test} ? ${yes} : ${no})`,
  convert([a], type, from) {
    if (from === "bool") return `(${a} ? 1 : 0)`;
    return from === "f32" && type !== "f32" && type !== "bool" ? `tx_${type}(${a})` : coerced(a, type);
  },
  bitcast([a], type, from) {
    if (type === "f32") return `tx_fromBits(${a})`;
    return coerced(from === "f32" ? `tx_toBits(${a})` : a, type);
  },
  toHalf: exact("tx_toHalf"),
  fromHalf: exact("tx_fromHalf"),
  floor: exact("Math.floor"),
  ceil: exact("Math.ceil"),
  trunc: exact("Math.trunc"),
  roundEven: exact("tx_roundEven"),
  sqrt: rounded("Math.sqrt"),
  inverseSqrt: rounded("1 / Math.sqrt"),
  exp: rounded("Math.exp"),
  exp2: ([a], type) => coerced(`2 ** ${a}`, type),
  log: rounded("Math.log"),
  log2: rounded("Math.log2"),
  pow: arithmetic("**"),
  sin: rounded("Math.sin"),
  cos: rounded("Math.cos"),
  tan: rounded("Math.tan"),
  asin: rounded("Math.asin"),
  acos: rounded("Math.acos"),
  atan: rounded("Math.atan"),
  atan2: rounded("Math.atan2"),
  sinh: rounded("Math.sinh"),
  cosh: rounded("Math.cosh"),
  tanh: rounded("Math.tanh"),
  asinh: rounded("Math.asinh"),
  acosh: rounded("Math.acosh"),
  atanh: rounded("Math.atanh"),
};
