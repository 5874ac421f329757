// The IR's operations on vectors, and on scalars where all lanes agree.
import { constant, op as foldOp, type PrintedOp, type Scalar } from "@texelate/dsl/backend";
import type { Curves } from "../bytes/curves.js";
import { floats, integers, vectorConstant, type Code } from "../wasm/code.js";
import type { Local, Operand } from "../wasm/steps.js";
import { countOneBits, divide, fromHalf, reverseBits, toHalf } from "./bits.js";
import { bytesOf, unpack } from "./bytes.js";
import { factsOf, isWithin, rangeOf } from "./facts.js";
import { constantLanes, fromWords, vectorOf, wordOf, type Lanes } from "./lanes.js";
import * as math from "./math.js";
import { roundsBackTo } from "./round-trips.js";
import { shiftEach } from "./shifts.js";
import { spreadAfter } from "./spread.js";
import { beforeShift, truncate } from "./truncate.js";

interface Operation extends math.MathContext {
  readonly type: Scalar;
  readonly args: readonly Lanes[];
  /** Of the first operand. */
  readonly isFloat: boolean;
  readonly sign: "s" | "u";
}

interface Rule {
  readonly vector: (operation: Operation, ...args: Local[]) => Local;
  /** Without one, uniform operands go through `vector` too. */
  readonly scalar?: (operation: Operation, ...args: Operand[]) => Operand;
}

const LARGEST_I32 = 2 ** 31 - 1;

/** Signed instructions are cheaper, and give the same where no operand has its top bit set. */
function cheapestSign({ args, sign }: Operation): "s" | "u" {
  return args.every((arg) => isWithin(arg, 0, LARGEST_I32)) ? "s" : sign;
}

function log2Of(constant: number | undefined): number | undefined {
  return constant !== undefined && constant > 0 && Number.isInteger(Math.log2(constant))
    ? Math.log2(constant)
    : undefined;
}

const plain = (name: "add" | "sub" | "mul" | "eq" | "ne"): Rule => ({
  vector: ({ code, isFloat }, a, b) => code.op(`${isFloat ? "f32x4" : "i32x4"}.${name}`, a, b),
  scalar: ({ code, isFloat }, a, b) => code.op(`${isFloat ? "f32" : "i32"}.${name}`, a, b),
});

const ordering = (name: "lt" | "le" | "gt" | "ge"): Rule => ({
  vector(operation, a, b) {
    const { code, isFloat } = operation;
    if (isFloat) return code.op(`f32x4.${name}`, a, b);
    if (cheapestSign(operation) === "s") return code.op(`i32x4.${name}_s`, a, b);
    if (name === "le" || name === "ge") return code.op(`i32x4.${name}_u`, a, b);
    // The unsigned forms take four instructions on x86. This takes two where one operand is hoisted, as bounds are.
    return code.op(`i32x4.${name}_s`, ...[a, b].map((x) => code.op("v128.xor", x, integers(code, -(2 ** 31)))));
  },
  scalar: ({ code, isFloat, sign }, a, b) => code.op(isFloat ? `f32.${name}` : `i32.${name}_${sign}`, a, b),
});

const logic = (name: "and" | "or" | "xor"): Rule => ({
  vector: ({ code }, a, b) => code.op(`v128.${name}`, a, b),
  scalar: ({ code }, a, b) => code.op(`i32.${name}`, a, b),
});

const native = (name: "floor" | "ceil" | "trunc" | "nearest" | "sqrt"): Rule => ({
  vector: ({ code }, x) => code.op(`f32x4.${name}`, x),
  scalar: ({ code }, x) => code.op(`f32.${name}`, x),
});

/** A NaN in the second operand gives the first, so the one that is known to be a number goes first. */
function extreme(name: "min" | "max"): Rule {
  const ordered = <T>({ args }: Operation, a: T, b: T): T[] => (args[1].range && !args[0].range ? [b, a] : [a, b]);
  return {
    vector: (operation, a, b) =>
      operation.code.op(
        operation.isFloat ? `f32x4.p${name}` : `i32x4.${name}_${operation.sign}`,
        ...ordered(operation, a, b),
      ),
    scalar(operation, a, b) {
      const [first, second] = ordered(operation, a, b);
      return operation.code.op(
        "select",
        second,
        first,
        ordering(name === "min" ? "lt" : "gt").scalar!(operation, second, first),
      );
    },
  };
}

function shift(direction: "shl" | "shr"): Rule {
  const nameOf = ({ sign }: Operation): "shl" | "shr_s" | "shr_u" => (direction === "shl" ? direction : `shr_${sign}`);
  return {
    vector(operation, x) {
      const { code, args } = operation;
      const shifted = direction === "shl" ? beforeShift(code, args[0], args[1].constant) : x;
      if (args[1].uniform) return code.op(`i32x4.${nameOf(operation)}`, shifted, args[1].value);
      return shiftEach(code, nameOf(operation), x, args[1]);
    },
    scalar: (operation, x, count) => operation.code.op(`i32.${nameOf(operation)}`, x, count),
  };
}

function integerDivision(operation: Operation, a: Local, b: Local, wanted: "quotient" | "remainder"): Local {
  const { code, args } = operation;
  const bits = log2Of(args[1].constant);
  let quotient: Local;
  if (bits === undefined) {
    quotient = divide(code, a, b, cheapestSign(operation));
  } else if (isWithin(args[0], 0, Infinity)) {
    return wanted === "quotient"
      ? code.op("i32x4.shr_u", a, bits)
      : code.op("v128.and", a, integers(code, 2 ** bits - 1));
  } else {
    const towardsZero = code.op("v128.and", code.op("i32x4.shr_s", a, 31), integers(code, 2 ** bits - 1));
    quotient = code.op("i32x4.shr_s", code.op("i32x4.add", a, towardsZero), bits);
  }
  const result = wanted === "quotient" ? quotient : code.op("i32x4.sub", a, code.op("i32x4.mul", quotient, b));
  return isWithin(args[1], 1, Infinity)
    ? result
    : code.op("v128.andnot", result, code.op("i32x4.eq", b, integers(code, 0)));
}

/** Dividing by 0, or the least i32 by -1, would trap. So 1 stands in for both, and multiplies the quotient by either. */
function scalarDivision({ code, sign }: Operation, a: Operand, b: Operand, name: "div" | "rem"): Operand {
  const traps = sign === "u" ? code.op("i32.eqz", b) : code.op("i32.le_u", code.op("i32.add", b, 1), 1);
  const result = code.op(`i32.${name}_${sign}`, a, code.op("select", 1, b, traps));
  return name === "rem" ? result : code.op("i32.mul", result, code.op("select", b, 1, traps));
}

function convertVector(operation: Operation, x: Local): Local {
  const { code, type, args, isFloat } = operation;
  if (args[0].type === "bool") return code.op("v128.and", x, (type === "f32" ? floats : integers)(code, 1));
  if (type === "f32") return code.op(`f32x4.convert_i32x4_${cheapestSign(operation)}`, x);
  return isFloat ? truncate(code, args[0], type) : x;
}

function convertScalar({ code, type, isFloat, sign }: Operation, x: Operand): Operand {
  if (type === "f32") return code.op(`f32.convert_i32_${sign}`, x);
  return isFloat ? code.op(type === "u32" ? "i32.trunc_sat_f32_u" : "i32.trunc_sat_f32_s", x) : x;
}

/** `(x >>> 8) & 255` and its kin are one shuffle of bytes. */
function byteField({ code, args: [shifted, mask] }: Operation): Local | undefined {
  const [word, count] = shifted.made?.op === "shr" ? shifted.made.args : [];
  if (mask.constant !== 255 || !word || ![8, 16].includes(count.constant!)) return undefined;
  const picks = Int8Array.from({ length: 16 }, (_, i) => (i % 4 === 0 ? i + count.constant! / 8 : -128));
  return code.op("i8x16.swizzle", vectorOf(code, word), vectorConstant(code, picks));
}

const onHost = (name: math.HostFunction): Rule => ({ vector: ({ host }, x) => host(name, x) });

const RULES: Readonly<Record<PrintedOp, Rule>> = {
  add: plain("add"),
  sub: plain("sub"),
  mul: {
    ...plain("mul"),
    vector(operation, a, b) {
      const bits = operation.isFloat ? undefined : log2Of(operation.args[1].constant);
      if (bits !== undefined) return operation.code.op("i32x4.shl", a, bits);
      // A product of 16-bit halves takes half the time of a whole one.
      const isShort = !operation.isFloat && operation.args.every((arg) => isWithin(arg, 0, 2 ** 15 - 1));
      return isShort ? operation.code.op("i32x4.dot_i16x8_s", a, b) : plain("mul").vector(operation, a, b);
    },
  },
  div: { vector: ({ code }, a, b) => code.op("f32x4.div", a, b) },
  rem: { vector: math.remainder },
  neg: {
    vector: ({ code, isFloat }, x) => code.op(isFloat ? "f32x4.neg" : "i32x4.neg", x),
    scalar: ({ code, isFloat }, x) => (isFloat ? code.op("f32.neg", x) : code.op("i32.sub", 0, x)),
  },
  min: extreme("min"),
  max: extreme("max"),
  abs: {
    vector: ({ code, type }, x) =>
      type === "f32"
        ? code.op("v128.and", x, integers(code, LARGEST_I32))
        : type === "u32"
          ? x
          : code.op("i32x4.abs", x),
  },
  eq: plain("eq"),
  ne: plain("ne"),
  lt: ordering("lt"),
  le: ordering("le"),
  gt: ordering("gt"),
  ge: ordering("ge"),
  and: { ...logic("and"), vector: (operation, a, b) => byteField(operation) ?? operation.code.op("v128.and", a, b) },
  or: logic("or"),
  xor: logic("xor"),
  not: {
    vector: ({ code }, x) => code.op("v128.not", x),
    scalar: ({ code, type }, x) => (type === "bool" ? code.op("i32.eqz", x) : code.op("i32.xor", x, -1)),
  },
  shl: shift("shl"),
  shr: shift("shr"),
  countOneBits: { vector: ({ code }, x) => countOneBits(code, x) },
  countLeadingZeros: { vector: ({ code }, x) => fromWords(code, (lane) => code.op("i32.clz", wordOf(code, x, lane))) },
  reverseBits: { vector: ({ code }, x) => reverseBits(code, x) },
  select: {
    vector({ code, args }, test, yes, no) {
      if (Object.is(args[2].constant, 0)) return code.op("v128.and", yes, test);
      if (Object.is(args[1].constant, 0)) return code.op("v128.andnot", no, test);
      return code.op("v128.bitselect", yes, no, test);
    },
    scalar: ({ code }, test, yes, no) => code.op("select", yes, no, test),
  },
  convert: { vector: convertVector, scalar: convertScalar },
  bitcast: {
    vector: (_, x) => x,
    scalar: ({ code, type, isFloat }, x) =>
      type === "f32" ? code.op("f32.reinterpret_i32", x) : isFloat ? code.op("i32.reinterpret_f32", x) : x,
  },
  toHalf: { vector: ({ code }, x) => toHalf(code, x) },
  fromHalf: { vector: ({ code }, x) => fromHalf(code, x) },
  floor: native("floor"),
  ceil: native("ceil"),
  trunc: native("trunc"),
  roundEven: native("nearest"),
  sqrt: native("sqrt"),
  inverseSqrt: { vector: ({ code }, x) => code.op("f32x4.div", floats(code, 1), code.op("f32x4.sqrt", x)) },
  exp: { vector: ({ code }, x) => math.exponential(code, x, "e") },
  exp2: { vector: ({ code }, x) => math.exponential(code, x, 2) },
  log: { vector: ({ code }, x) => math.logarithm(code, x, "e") },
  log2: { vector: ({ code }, x) => math.logarithm(code, x, 2) },
  pow: { vector: ({ code }, x, y) => math.power(code, x, y) },
  sin: { vector: (operation, x) => math.trigonometric(operation, "sin", x) },
  cos: { vector: (operation, x) => math.trigonometric(operation, "cos", x) },
  tan: { vector: (operation, x) => math.trigonometric(operation, "tan", x) },
  asin: { vector: ({ code }, x) => math.atan2(code, x, math.otherLeg(code, x)) },
  acos: { vector: ({ code }, x) => math.atan2(code, math.otherLeg(code, x), x) },
  atan: { vector: ({ code }, x) => math.atan2(code, x, floats(code, 1)) },
  atan2: { vector: ({ code }, y, x) => math.atan2(code, y, x) },
  tanh: { vector: ({ code }, x) => math.tanh(code, x) },
  sinh: onHost("sinh"),
  cosh: onHost("cosh"),
  asinh: onHost("asinh"),
  acosh: onHost("acosh"),
  atanh: onHost("atanh"),
};

const INTEGER_RULES: Partial<Record<PrintedOp, Rule>> = {
  div: {
    vector: (operation, a, b) => integerDivision(operation, a, b, "quotient"),
    scalar: (operation, a, b) => scalarDivision(operation, a, b, "div"),
  },
  rem: {
    vector: (operation, a, b) => integerDivision(operation, a, b, "remainder"),
    scalar: (operation, a, b) => scalarDivision(operation, a, b, "rem"),
  },
};

/** The result, where constants or ranges leave nothing to compute. */
function decided(code: Code, op: PrintedOp, type: Scalar, args: readonly Lanes[]): Lanes | undefined {
  const [a, b] = args;
  if (op === "select" && a.constant !== undefined) return args[a.constant ? 1 : 2];
  if (args.every(({ constant }) => constant !== undefined)) {
    const folded = foldOp(op, type, ...args.map((arg) => constant(arg.type, arg.constant!)));
    if (folded.kind === "const") return constantLanes(code, type, folded.value);
  }
  if (type === "bool" && (op === "and" || op === "or") && (a.constant ?? b.constant) !== undefined) {
    const [fixed, other] = a.constant === undefined ? [b, a] : [a, b];
    return Boolean(fixed.constant) === (op === "or") ? fixed : other;
  }
  if (op === "shr" && b.constant === 0) return a;
  const [first, second] = op === "min" || op === "max" ? args.map(rangeOf) : [];
  if (first && second && first[1] <= second[0]) return op === "min" ? a : b;
  if (first && second && second[1] <= first[0]) return op === "min" ? b : a;
  return undefined;
}

export function applyOp(
  context: math.MathContext & { readonly curves: Curves },
  op: PrintedOp,
  type: Scalar,
  ...given: Lanes[]
): Lanes {
  const { code, host } = context;
  const args = (op === "add" || op === "mul") && given[0].constant !== undefined ? given.toReversed() : given;
  const known = decided(code, op, type, args);
  if (known) return known;
  const byte = roundsBackTo(context.curves, type, { op, args });
  if (byte) return byte.type === type ? byte : applyOp(context, "convert", type, byte);
  // `i32(cell + 1)` as `i32(cell) + 1` shows which texels are neighbours.
  const terms = op === "convert" && type === "i32" && args[0].made?.op === "add" ? args[0].made.args : [];
  if (terms[1]?.constant !== undefined && terms.every((term) => term.whole && isWithin(term, -(2 ** 22), 2 ** 22))) {
    return applyOp(context, "add", type, ...terms.map((term) => applyOp(context, op, type, term)));
  }
  const bytes = bytesOf(code, op, type, args);
  if (bytes && (op === "min" || op === "max" || op === "select")) return unpack(code, bytes.vector, bytes);
  const from = args[0].type;
  const operation: Operation = { code, host, type, args, isFloat: from === "f32", sign: from === "u32" ? "u" : "s" };
  const uniform = args.every((arg) => arg.uniform);
  const { vector, scalar } = (!operation.isFloat && INTEGER_RULES[op]) || RULES[op];
  let value: Operand;
  if (uniform && scalar) {
    value = scalar(operation, ...args.map((arg) => arg.value));
  } else {
    value = vector(operation, ...args.map((arg) => vectorOf(code, arg)));
    if (uniform) value = code.opWith(type === "f32" ? "f32x4.extract_lane" : "i32x4.extract_lane", [0], value);
  }
  const keepsBits = op === "bitcast" || (op === "convert" && type !== "f32" && from !== "f32");
  const facts = factsOf(op, type, args);
  const simpler = spreadAfter(code, op, args);
  // Without `made`, nothing takes a scalar apart into the vectors that it came from.
  if (simpler) return { type, uniform, value, range: facts.range, ...simpler };
  return { type, uniform, value, bytes, splat: keepsBits ? args[0].splat : undefined, ...facts };
}
