// What operators and builtins share: demanding numbers, converting them, and working on each component.
import { isIntegerType } from "../../base/scalars.js";
import type { Expr, Scalar } from "../../ir/nodes.js";
import type { Emitter } from "./emitter.js";
import { conversionTo, fixForNonNumber } from "./fixes.js";
import { castLeaf, commonType, convertLeaf, leafType, leavesOfPrimitive, marked, type Leaf } from "./leaves.js";
import { commonSign, isMix, isSigned, isUnsigned, withSign, signOf } from "./signs.js";
import {
  describe,
  isPrimitive,
  isRounded,
  numbers,
  whole,
  type Numbers,
  type Primitive,
  type Value,
} from "./values.js";

export function refuseStrings(cx: Emitter): never {
  return cx.fail(
    "string",
    "Kernels cannot compute with strings.",
    "Use numbers or an enum. For `console.log`, pass several arguments or a template literal.",
  );
}

export function requirePrimitive(cx: Emitter, value: Value): Primitive {
  if (isPrimitive(value)) return value;
  if ((value.kind === "host" && typeof value.value === "string") || (value.kind === "opaque" && value.text))
    refuseStrings(cx);
  return cx.fail("type-mismatch", `A number or vector is needed here, not ${describe(value)}.`, fixForNonNumber(value));
}

export function scalarTypeOf(value: Primitive): Scalar {
  return leafType(leavesOfPrimitive(value)[0]);
}

export interface Componentwise {
  /** Convert to this type, where the operands would otherwise meet in their common one. */
  readonly as?: Scalar;
  /** Literals may give their bits to either integer type. */
  readonly wrap?: boolean;
  readonly booleans?: boolean;
  /** Signs may be mixed, since the bits of the result do not depend on them. JavaScript reads "bits" as an i32. */
  readonly mixes?: "bits" | "sum";
}

/** Applies `compute` to each component. Scalars broadcast. */
export function componentwise(
  cx: Emitter,
  values: readonly Value[],
  options: Componentwise,
  compute: (...parts: Expr[]) => Expr,
): Numbers {
  const operands = values.map((value) => requirePrimitive(cx, value));
  const shaped = operands.filter(
    (operand): operand is Numbers => operand.kind === "vector" || operand.kind === "matrix",
  );
  const other = shaped.find(
    (operand) => operand.kind !== shaped[0].kind || operand.parts.length !== shaped[0].parts.length,
  );
  if (other) {
    cx.fail(
      "shape-mismatch",
      `${describe(shaped[0])} and ${describe(other)} have different shapes.`,
      "Match them with a swizzle such as `.xy`, or a constructor such as `vec4(v, 1)`.",
    );
  }
  const meetsUnsigned = shaped.some(({ parts }) => isUnsigned(parts[0]));
  const adapted = (leaf: Leaf): Leaf => (meetsUnsigned && signOf(leaf) === "small" ? marked(leaf as Expr) : leaf);
  const rows = operands.map((operand) => leavesOfPrimitive(operand).map(adapted));
  const apply = (converted: readonly (readonly Expr[])[]): Expr[] =>
    (shaped[0]?.parts ?? converted[0]).map((_, i) => compute(...converted.map((row) => row[i] ?? row[0])));
  const kind = shaped[0]?.kind ?? "scalar";
  const leaves = rows.flat();
  if (!options.as && isMix(leaves) && (options.mixes || leaves.every(isSigned))) {
    const sign = options.mixes === "bits" ? "signed" : commonSign(leaves);
    const parts = apply(rows.map((row) => row.map((leaf) => castLeaf(cx, leaf, "i32"))));
    return { kind, parts: parts.map((part) => (part.type === "i32" ? withSign(cx, part, sign) : part)) };
  }
  const common =
    options.as ??
    commonType(
      cx,
      rows.map((row) => row[0]),
    );
  const type = common === "bool" && !options.booleans ? "f32" : common;
  return { kind, parts: apply(rows.map((row) => row.map((leaf) => convertLeaf(cx, leaf, type, options.wrap)))) };
}

/** For operations that take whole numbers to whole numbers: keeps literals literal, and rounded floats rounded. */
export function keepingWhole(operands: readonly Value[], result: Numbers): Primitive {
  const [part] = result.parts;
  if (part.kind === "const" && part.type !== "f32" && operands.every((operand) => operand.kind === "whole"))
    return whole(part.value);
  const isWhole = (operand: Value): boolean =>
    isPrimitive(operand) && (scalarTypeOf(operand) !== "f32" || isRounded(operand));
  return part.type === "f32" && operands.every(isWhole) ? { ...result, rounded: true } : result;
}

/** The dividend and divisor of each component, if it is a quotient of integers. They must have one type to be divided so. */
export function integerDivisions(cx: Emitter, value: Primitive): [Expr, Expr][] | undefined {
  const quotient = value.kind === "whole" ? undefined : value.quotient;
  return quotient?.[0].map((a, i) => [a, convertLeaf(cx, quotient[1][i], a.type)]);
}

/** `i32(x)` and its kin, on each component. */
export function cast(cx: Emitter, value: Primitive, type: Scalar): Expr[] {
  const isInteger = isIntegerType(type);
  if (isInteger && value.kind === "scalar" && value.word) return [castLeaf(cx, value.word, type)];
  const exact = isInteger ? integerDivisions(cx, value) : undefined;
  const leaves = exact?.map((operands) => cx.op("div", ...operands)) ?? leavesOfPrimitive(value);
  return leaves.map((leaf) => castLeaf(cx, leaf, type));
}

export function requireInteger(cx: Emitter, value: Primitive, operator: string): void {
  if (scalarTypeOf(value) !== "f32") return;
  cx.fail(
    "lossy-conversion",
    `\`${operator}\` needs integers, but this is ${describe(value)}.`,
    `Convert it with ${conversionTo("i32")}. \`number\` means f32, so annotate integer parameters \`i32\` or \`u32\`.`,
  );
}

/** An operand of one of JavaScript's bit operators, which may also be a float that was just rounded. */
export function bitOperand(cx: Emitter, value: Primitive, operator: string, beside?: Primitive): Primitive {
  if (isRounded(value)) return numbers(...cast(cx, value, "i32"));
  if (value.kind === "scalar" && value.parts[0].type === "f32") cx.noteBitOperand(value.parts[0]);
  requireInteger(cx, value, operator);
  return asBits(cx, value, beside);
}

/** In a plain function, an operator that may make a negative number of a u32 takes only its bits. */
export function asBits(cx: Emitter, value: Primitive, beside?: Primitive): Primitive {
  // JavaScript has no operators on vectors, so there is no sign of its to keep.
  if (beside?.kind === "vector") return value;
  const isBits = cx.isInPlainCode && value.kind === "scalar" && isUnsigned(value.parts[0]);
  return isBits ? numbers(withSign(cx, value.parts[0], "unknown")) : value;
}

/** In a plain function, marks a u32 that is known to be below 2³¹, so that a difference of it can be negative. */
export function asSmall(cx: Emitter, value: Numbers): Numbers {
  const isWord = cx.isInPlainCode && value.kind === "scalar" && value.parts[0].type === "u32";
  return isWord ? numbers(withSign(cx, value.parts[0], "small")) : value;
}
