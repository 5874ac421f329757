// Conversions of single scalars.
import { isIntegerType } from "../../base/scalars.js";
import { shared } from "../../base/copies.js";
import { constant } from "../../ir/build.js";
import type { Expr, Scalar } from "../../ir/nodes.js";
import type { Emitter } from "./emitter.js";
import { conversionTo } from "./fixes.js";
import { isStandIn, standIn } from "./stand-ins.js";
import { holds, naturalType, type Primitive } from "./values.js";

/** A number is a whole literal that has no type yet. */
export type Leaf = Expr | number;

/** How JavaScript would read the bits of a u32 that came of mixing signs. A "small" one reads the same either way. */
export type Sign = "signed" | "small" | "unknown";

export type Absence = "undefined" | "null" | "either";

/** What the checker knows of one scalar, beside its type. */
export interface Marks {
  /** An i32 that is made of literals alone, such as `c ? 1 : 0` and `1 << n`. It may act as a u32. */
  readonly literal?: true;
  /** Such a literal that went through `i32()`. It still mixes with a u32, but compares with its sign. */
  readonly declared?: true;
  readonly sign?: Sign;
  /** For the flag of a value that may be absent, where that is not as `undefined`. */
  readonly absence?: Absence;
}

const UNMARKED: Marks = {};
/** The marks of the stand-in for a whole literal. */
export const WHOLE: Marks = shared("wholeMarks", { literal: true });

export function marksOf(leaf: Leaf): Marks {
  return (leaf as { readonly marks?: Marks }).marks ?? UNMARKED;
}

/** The same scalar with these marks, and no others. */
export function marked(expr: Expr, marks: Marks = UNMARKED): Expr {
  if (marks === marksOf(expr)) return expr;
  const copy = isStandIn(expr) ? standIn(expr.standsFor, expr.positions) : { ...expr };
  return Object.assign(copy, { marks });
}

export function asLiteral(expr: Expr, declared = false): Expr {
  return expr.type === "i32" ? marked(expr, { literal: true, ...(declared && { declared }) }) : expr;
}

export function isLiteral(leaf: Leaf): boolean {
  return typeof leaf === "number" || marksOf(leaf).literal === true;
}

export function leavesOfPrimitive(value: Primitive): readonly Leaf[] {
  return value.kind === "whole" ? [value.standIn ?? value.value] : value.parts;
}

/** The stand-in of a whole literal stops being a literal once it is given a type, as a number does. */
function typedLeaf(leaf: Expr): Expr {
  return isStandIn(leaf) && marksOf(leaf) === WHOLE ? marked(leaf) : leaf;
}

export function leafType(leaf: Leaf): Scalar {
  return typeof leaf === "number" ? naturalType(leaf) : leaf.type;
}

function refuseMixing(cx: Emitter): void {
  cx.state.deferred ??= cx.error(
    "mixed-signs",
    "This mixes i32 with u32.",
    `Convert the i32 with ${conversionTo("u32")}, or the u32 with \`i32(…)\`. \`>>>\` gives a u32, while \`Math.imul\`, ids and lengths give an i32.`,
  );
}

/** The number that JavaScript would have, where signs were mixed. `type` is what it is wanted as. */
function unmixed(cx: Emitter, leaf: Expr, type: Scalar): Expr {
  const { sign } = marksOf(leaf);
  if (!sign) return leaf;
  if (sign !== "unknown" && type !== "u32") return cx.typed("convert", "i32", marked(leaf));
  if (sign === "small") return marked(leaf);
  cx.state.deferred ??= cx.error(
    "mixed-signs",
    "This number comes of mixing i32 with u32, and its sign matters here.",
    "Say which it is, with `i32(…)` or `| 0`, or with `u32(…)` or `>>> 0`.",
  );
  return marked(leaf);
}

/** The type in which these meet. */
export function commonType(cx: Emitter, leaves: readonly Leaf[]): Scalar {
  const seen = { bool: false, f32: false, i32: false, u32: false };
  const literals: number[] = [];
  for (const leaf of leaves) {
    if (typeof leaf === "number") literals.push(leaf);
    else seen[leaf.type] ||= !isLiteral(leaf);
  }
  if (seen.bool) return "bool";
  if (seen.f32 || literals.some((literal) => naturalType(literal) === "f32")) return "f32";
  if (seen.i32 && seen.u32) refuseMixing(cx);
  return seen.u32 ? "u32" : seen.i32 ? "i32" : naturalType(literals);
}

/** An implicit conversion. With `wrap`, a literal may give its bits to either integer type. */
export function convertLeaf(cx: Emitter, given: Leaf, type: Scalar, wrap: boolean = false): Expr {
  const leaf = typeof given === "number" ? given : unmixed(cx, given, type);
  if (typeof leaf !== "number" && leaf.type === type) return typedLeaf(leaf);
  if (type === "bool")
    cx.fail(
      "type-mismatch",
      "A number stands where a boolean is needed.",
      "Compare it: `x !== 0`, or for a vector `notEqual(v, 0)`.",
    );
  if (typeof leaf === "number") {
    if (holds(type, leaf) || (wrap && naturalType(leaf) !== "f32")) return constant(type, leaf);
    cx.fail("lossy-conversion", `${leaf} does not fit in ${type}.`, `Write \`${type}(${leaf})\`, or use another type.`);
  }
  if (leaf.type === "bool")
    cx.fail(
      "type-mismatch",
      "A boolean stands where a number is needed.",
      "Write `flag ? 1 : 0`, or for a vector `select(0, 1, flags)`.",
    );
  if (leaf.type === "f32") {
    cx.fail(
      "lossy-conversion",
      `An f32 stands where ${type} is needed, and would lose its fraction.`,
      `Truncate it with ${conversionTo(type)}. \`/\` always gives an f32, and \`number\` means f32.`,
    );
  }
  if (type !== "f32" && !isLiteral(leaf)) refuseMixing(cx);
  return cx.typed("convert", type, leaf);
}

/** An explicit conversion, as `i32(x)` makes. */
export function castLeaf(cx: Emitter, leaf: Leaf, type: Scalar): Expr {
  if (type === "f32" && typeof leaf === "number") return constant(type, leaf);
  if (typeof leaf !== "number" && marksOf(leaf).sign)
    return castLeaf(cx, type === "f32" ? unmixed(cx, leaf, type) : marked(leaf), type);
  const expr = typeof leaf === "number" ? constant(naturalType(leaf), leaf) : typedLeaf(leaf);
  if (type === "i32" && isLiteral(expr)) return asLiteral(expr, true);
  if (type !== "bool" || expr.type === "bool") return cx.typed("convert", type, expr);
  // NaN is falsy.
  if (expr.type === "f32") return cx.typed("gt", "bool", cx.op("abs", expr), constant("f32", 0));
  return cx.typed("ne", "bool", expr, constant(expr.type, 0));
}

/** A float that was just rounded, for where `type` is kept. */
export function wholeAs(cx: Emitter, leaf: Leaf, type: Scalar): Leaf {
  return isIntegerType(type) ? castLeaf(cx, leaf, type) : leaf;
}
