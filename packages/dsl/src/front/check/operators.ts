// JavaScript's operators on scalars, vectors and matrices.
import { constant } from "../../ir/build.js";
import type { Expr } from "../../ir/nodes.js";
import type { Op } from "../../ir/ops.js";
import { absenceOf, absentFlag, eitherAbsence, isAbsent, isExactly, PRESENT, refuseEither } from "./absence.js";
import type { Emitter } from "./emitter.js";
import { fromHost } from "./host.js";
import {
  asLiteral,
  castLeaf,
  commonType,
  convertLeaf,
  isLiteral,
  leafType,
  leavesOfPrimitive,
  type Leaf,
} from "./leaves.js";
import {
  asBits,
  asSmall,
  bitOperand,
  cast,
  componentwise,
  keepingWhole,
  refuseStrings,
  requirePrimitive,
  scalarTypeOf,
} from "./operands.js";
import {
  asNumber,
  compareOpposites,
  haveOppositeSigns,
  holdsMix,
  isSigned,
  isUnsigned,
  remainderOfOpposites,
  signOf,
  withSign,
} from "./signs.js";
import {
  describe,
  isAggregate,
  isPrimitive,
  numbers,
  unsetOf,
  whole,
  withUnset,
  type Numbers,
  type Primitive,
  type Value,
} from "./values.js";

export function dotProduct(cx: Emitter, left: readonly Expr[], right: readonly Expr[]): Expr {
  return left.map((part, i) => cx.op("mul", part, right[i])).reduce((sum, term) => cx.op("add", sum, term));
}

function matrixProduct(cx: Emitter, left: Numbers, right: Numbers): Numbers {
  const sizeOf = (value: Numbers): number =>
    value.kind === "matrix" ? Math.sqrt(value.parts.length) : value.parts.length;
  const size = sizeOf(left);
  if (sizeOf(right) !== size) {
    cx.fail(
      "shape-mismatch",
      `${describe(left)} and ${describe(right)} cannot be multiplied.`,
      "Give them the same size, as in `m4 * vec4(v, 1)`.",
    );
  }
  const [a, b] = [left, right].map((value) => value.parts.map((part) => convertLeaf(cx, part, "f32")));
  const height = a.length / size;
  const rows = Array.from({ length: height }, (_, row) => a.filter((_part, i) => i % height === row));
  const columns = Array.from({ length: b.length / size }, (_, column) => b.slice(column * size, (column + 1) * size));
  return {
    kind: left.kind === right.kind ? "matrix" : "vector",
    parts: columns.flatMap((column) => rows.map((row) => dotProduct(cx, row, column))),
  };
}

function divide(cx: Emitter, left: Primitive, right: Primitive): Numbers {
  const real = componentwise(cx, [left, right], { as: "f32" }, (a, b) => cx.op("div", a, b));
  const sides = [left, right].map(leavesOfPrimitive);
  const firsts = sides.map((side) => side[0]);
  if (!firsts.some(isLiteral) && haveOppositeSigns(firsts[0], firsts[1])) {
    const [a, b] = sides.map((side) => real.parts.map((_, i) => asNumber(cx, (side[i] ?? side[0]) as Expr)));
    return { ...real, quotient: [a, b] };
  }
  const type = holdsMix(firsts) && firsts.every(isSigned) ? "i32" : commonType(cx, firsts);
  // A literal of the other signedness, as in `i / 4000000000`, leaves the quotient to floats.
  const fits = (leaf: Leaf): boolean =>
    typeof leaf !== "number" || (constant(type, leaf) as { value: number }).value === leaf;
  if (type === "f32" || !sides.every((side) => side.every(fits))) return real;
  const [a, b] = sides.map((side) => real.parts.map((_, i) => convertLeaf(cx, side[i] ?? side[0], type)));
  return { ...real, quotient: [a, b] };
}

export function power(cx: Emitter, base: Value, exponent: Value): Primitive {
  if (base.kind === "whole" && exponent.kind === "whole") return fromHost(base.value ** exponent.value) as Primitive;
  return componentwise(cx, [base, exponent], { as: "f32" }, (x, y) => {
    const known = y.kind === "const" ? y.value : undefined;
    return known === 1 ? x : known === 2 ? cx.op("mul", x, x) : cx.op("pow", x, y);
  });
}

function shift(cx: Emitter, operator: string, left: Primitive, right: Primitive): Primitive {
  if (operator !== ">>>" && left.kind !== "whole" && left.parts.some(signOf)) {
    const { parts } = shift(cx, operator, numbers(...cast(cx, left, "i32")), right) as Numbers;
    return numbers(...parts.map((part) => withSign(cx, part, "signed")));
  }
  if (operator === ">>" && left.kind !== "whole" && scalarTypeOf(left) === "u32") {
    cx.state.deferred ??= cx.error("signed-shift", "`>>` would treat this u32 as signed.", "Use `>>>`.");
  }
  const type = operator === ">>>" ? "u32" : operator === ">>" && left.kind === "whole" ? "i32" : scalarTypeOf(left);
  const asU32 = (value: Primitive): Numbers =>
    numbers(
      ...leavesOfPrimitive(value).map((leaf) =>
        leafType(leaf) === "bool" ? convertLeaf(cx, leaf, "u32") : castLeaf(cx, leaf, "u32"),
      ),
    );
  const counts = asU32(right);
  const values = leavesOfPrimitive(left).map((leaf) => castLeaf(cx, leaf, type === "bool" ? "i32" : type));
  let component = 0;
  const result = componentwise(cx, [asU32(left), counts], {}, (_, count) =>
    cx.typed(operator === "<<" ? "shl" : "shr", values[0].type, values[component++] ?? values[0], count),
  );
  if (operator === ">>>")
    return cx.isInPlainCode && right.kind === "whole" && right.value % 32 ? asSmall(cx, result) : result;
  const value = keepingWhole([left, right], result);
  const staysLiteral = operator === "<<" && left.kind === "whole" && value.kind === "scalar";
  return staysLiteral ? numbers(asLiteral(value.parts[0])) : value;
}

function bitwise(cx: Emitter, op: Op, operands: readonly Primitive[]): Primitive {
  const result = componentwise(cx, operands, { wrap: true, booleans: true, mixes: "bits" }, (...parts) =>
    cx.op(op === "xor" && parts[0].type === "bool" ? "ne" : op, ...parts),
  );
  const isMask = (operand: Primitive): boolean =>
    operand.kind === "whole" && scalarTypeOf(operand) === "i32" && operand.value >= 0;
  if (op === "and" && result.parts.some(signOf) && operands.some(isMask))
    return { ...result, parts: result.parts.map((part) => withSign(cx, part, "small")) };
  const staysLiteral = operands.every((operand) => leavesOfPrimitive(operand).every(isLiteral));
  return staysLiteral ? { ...result, parts: result.parts.map((part) => asLiteral(part)) } : result;
}

const ARITHMETIC: Readonly<Record<string, Op>> = { "+": "add", "-": "sub", "*": "mul", "%": "rem" };
const BITWISE: Readonly<Record<string, Op>> = { "&": "and", "|": "or", "^": "xor" };
const COMPARISONS: Readonly<Record<string, readonly [Op, string]>> = {
  "<": ["lt", "lessThan"],
  "<=": ["le", "lessThanEqual"],
  ">": ["gt", "greaterThan"],
  ">=": ["ge", "greaterThanEqual"],
  "===": ["eq", "equal"],
  "==": ["eq", "equal"],
  "!==": ["ne", "notEqual"],
  "!=": ["ne", "notEqual"],
};
/** Between whole literals an operator means just what it does in JavaScript. */
const ON_LITERALS: Readonly<Record<string, (a: number, b: number) => number>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b + 0,
  "%": (a, b) => a % b || 0,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
};

export function compare(cx: Emitter, op: Op, left: Value, right: Value): Numbers {
  return componentwise(cx, [left, right], { booleans: op === "eq" || op === "ne" }, (a, b) =>
    cx.typed(op, "bool", a, b),
  );
}

function oppositesIn(left: Primitive, right: Primitive): [Leaf, Leaf] | undefined {
  const leaves = [left, right].flatMap(leavesOfPrimitive);
  return leaves.length === 2 && haveOppositeSigns(leaves[0], leaves[1]) ? [leaves[0], leaves[1]] : undefined;
}

/** Undefined unless the operands are integers that no one type holds. */
function wideRemainder(cx: Emitter, left: Primitive, right: Primitive): Numbers | undefined {
  const opposites = oppositesIn(left, right);
  if (opposites) return asSmall(cx, numbers(remainderOfOpposites(cx, ...opposites)));
  // This is how JavaScript's generators keep the low word of a product, which here has wrapped already.
  const isWord = left.kind === "scalar" && /^[iu]32$/.test(scalarTypeOf(left));
  const keepsWord = isWord && right.kind === "whole" && !right.standIn && right.value === 2 ** 32;
  return keepsWord ? numbers(...cast(cx, left, "u32")) : undefined;
}

function arithmetic(cx: Emitter, op: Op, operands: readonly [Primitive, Primitive]): Primitive {
  const isOnIntegers = operands.every((operand) => scalarTypeOf(operand) !== "f32");
  const given =
    op === "sub" && isOnIntegers ? operands.map((operand, i) => asBits(cx, operand, operands[1 - i])) : operands;
  const result = componentwise(cx, given, op === "rem" ? {} : { wrap: true, mixes: "sum" }, (a, b) => cx.op(op, a, b));
  for (const part of result.parts) cx.noteArithmetic(part, op);
  const value = keepingWhole(operands, result);
  if (!cx.isInPlainCode || value.kind !== "scalar") return value;
  if (op === "rem") {
    const isBounded = isUnsigned(value.parts[0]) && isSigned(leavesOfPrimitive(operands[1])[0]);
    return isBounded ? asSmall(cx, value) : value;
  }
  // A hash of floored coordinates multiplies them by large primes, and keeps the low bits.
  const isWide = op === "mul" || operands.some((operand) => operand.kind === "scalar" && operand.word);
  if (!value.rounded || !isWide) return value;
  return { ...value, word: cx.op(op, ...operands.map((operand) => cast(cx, operand, "i32")[0])) };
}

/** `undefined` and `null` equal only themselves. `undefined` is neither less nor greater than anything, and `null` is as 0. */
function compareScalars(cx: Emitter, op: Op, left: Primitive, right: Primitive): Numbers {
  const opposites = oppositesIn(left, right);
  const result = opposites ? numbers(compareOpposites(cx, op, ...opposites)) : compare(cx, op, left, right);
  if (!unsetOf(left) && !unsetOf(right)) return result;
  const isEquality = op === "eq" || op === "ne";
  if (isEquality && unsetOf(left) && unsetOf(right) && eitherAbsence(absenceOf(left), absenceOf(right)) === "either")
    refuseEither(cx);
  const [a, b] = [left, right].map((side) => (isEquality ? absentFlag(side) : isExactly(cx, side, "undefined")));
  return numbers(
    cx.op("select", cx.op("or", a, b), isEquality ? cx.typed(op, "bool", a, b) : PRESENT, result.parts[0]),
  );
}

function isHostOrChoice(value: Value): boolean {
  return value.kind === "host" || (value.kind === "opaque" && value.each !== undefined);
}

/** Compares with a string, `undefined` or something else that exists only at compile time. */
function sameAsHost(cx: Emitter, first: Value, second: Value, loose: boolean): Expr {
  for (const [one, other] of [
    [first, second],
    [second, first],
  ]) {
    if (one.kind === "opaque" && one.text) refuseStrings(cx);
    if (one.kind === "opaque" && one.each)
      return truthOf(
        cx,
        one.each((option) => numbers(sameAsHost(cx, option, other, loose))),
      );
  }
  const [host, other] = first.kind === "host" ? [first, second] : [second, first];
  const plain = (value: unknown): unknown => (loose ? (value ?? undefined) : value);
  if (host.kind === "host") {
    const value = plain(host.value);
    if (other.kind === "host") return constant("bool", Number(value === plain(other.value)));
    if (isAbsent(host)) return loose ? absentFlag(other) : isExactly(cx, other, value === null ? "null" : "undefined");
    // An object of the kernel's may be a copy of a captured one.
    if (typeof value !== "object" || !isAggregate(other)) return constant("bool", 0);
  }
  return cx.fail("type-mismatch", "Objects cannot be compared at run time.", "Compare a member or an index.");
}

export function binary(cx: Emitter, operator: string, first: Value, second: Value): Primitive {
  const [comparison, vectorForm] = COMPARISONS[operator] ?? [];
  if ((comparison === "eq" || comparison === "ne") && [first, second].some(isHostOrChoice)) {
    const same = sameAsHost(cx, first, second, operator.length === 2);
    return numbers(comparison === "eq" ? same : cx.op("not", same));
  }
  const [left, right] = [requirePrimitive(cx, first), requirePrimitive(cx, second)];
  const isShaped = (value: Primitive): value is Numbers => value.kind === "vector" || value.kind === "matrix";
  if (comparison) {
    if (!isShaped(left) && !isShaped(right)) return compareScalars(cx, comparison, left, right);
    cx.fail(
      "vector-comparison",
      `\`${operator}\` cannot compare vectors.`,
      `Write \`all(${vectorForm}(a, b))\` or \`any(${vectorForm}(a, b))\`.`,
    );
  }
  if (left.kind === "whole" && right.kind === "whole") {
    if (operator in ON_LITERALS) return fromHost(ON_LITERALS[operator](left.value, right.value)) as Primitive;
    if (operator === "/" && left.value % right.value === 0) return whole(left.value / right.value + 0);
  }
  if (operator === "**") return power(cx, left, right);
  if (operator === "/") return divide(cx, left, right);
  if (operator === "*" && isShaped(left) && isShaped(right) && (left.kind === "matrix" || right.kind === "matrix")) {
    return matrixProduct(cx, left, right);
  }
  const remainder = operator === "%" && wideRemainder(cx, left, right);
  if (remainder) return remainder;
  if (operator in ARITHMETIC) return arithmetic(cx, ARITHMETIC[operator], [left, right]);
  const truncates = operator === "|" || (operator === ">>" && scalarTypeOf(left) === "f32");
  if (truncates && right.kind === "whole" && right.value === 0 && left.kind !== "matrix") {
    const parts = cast(cx, left, "i32");
    for (const part of parts) cx.noteArithmetic(part, "wrap");
    return numbers(...parts);
  }
  if (!(operator in BITWISE) && !["<<", ">>", ">>>"].includes(operator)) {
    cx.fail("unsupported-syntax", `Kernels have no \`${operator}\` operator.`, "Use a comparison or `?:`.");
  }
  const [a, b] = [bitOperand(cx, left, operator, right), bitOperand(cx, right, operator, left)];
  return operator in BITWISE ? bitwise(cx, BITWISE[operator], [a, b]) : shift(cx, operator, a, b);
}

/** Whether a value is truthy, as in JavaScript. */
export function truthOf(cx: Emitter, value: Value): Expr {
  if (value.kind === "vector" || value.kind === "matrix") {
    // One that may be `undefined` is asked whether it is there. A vector of booleans more likely lacks its `any`.
    if (value.unset && scalarTypeOf(value) !== "bool") return cx.op("not", value.unset);
    cx.fail(
      "vector-comparison",
      `A condition must be one boolean, but this is ${describe(value)}.`,
      scalarTypeOf(value) === "bool"
        ? "Reduce it with `all(…)` or `any(…)`."
        : "Compare its components and reduce them, as in `any(notEqual(v, 0))`.",
    );
  }
  if (isPrimitive(value)) return castLeaf(cx, leavesOfPrimitive(value)[0], "bool");
  if (isAggregate(value) && value.unset) return cx.op("not", value.unset);
  if (value.kind === "opaque" && value.each)
    return truthOf(
      cx,
      value.each((option) => numbers(truthOf(cx, option))),
    );
  return constant("bool", Number(value.kind !== "host" || Boolean(value.value)));
}

export function unary(cx: Emitter, operator: "+" | "-" | "!" | "~", value: Value): Primitive {
  if (operator === "!") return numbers(cx.op("not", truthOf(cx, value)));
  const operand = requirePrimitive(cx, value);
  if (operator === "+")
    return scalarTypeOf(operand) === "bool"
      ? numbers(...cast(cx, operand, "i32"))
      : (withUnset(operand, undefined) as Primitive);
  if (operand.kind === "whole") return whole(operator === "-" ? 0 - operand.value : ~operand.value);
  if (operator === "-") {
    const negated = componentwise(cx, [asBits(cx, operand)], { mixes: "sum" }, (part) => cx.op("neg", part));
    for (const part of negated.parts) if (part.type === "u32") cx.noteArithmetic(part, "sub");
    return keepingWhole([operand], negated);
  }
  return bitwise(cx, "not", [bitOperand(cx, operand, operator)]);
}

/** `~~x`, which truncates a float as `x | 0` does. */
export function truncated(cx: Emitter, value: Value): Primitive {
  const operand = requirePrimitive(cx, value);
  if (operand.kind !== "whole" && scalarTypeOf(operand) === "f32") return binary(cx, "|", operand, whole(0));
  return unary(cx, "~", unary(cx, "~", operand));
}
