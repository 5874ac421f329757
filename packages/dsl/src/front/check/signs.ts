// JavaScript's hashes mix what `>>>` gives, a u32, with what `Math.imul` and `^` give, an i32. The bits are right in
// either type, so such a mix is kept in a u32 that is marked with how JavaScript would read it. It is an error only
// to use the number when that is not known.
import { constant } from "../../ir/build.js";
import type { Expr, Scalar } from "../../ir/nodes.js";
import type { Op } from "../../ir/ops.js";
import type { Emitter } from "./emitter.js";
import { castLeaf, convertLeaf, isLiteral, leafType, marked, marksOf, type Leaf, type Sign } from "./leaves.js";

export function signOf(leaf: Leaf): Sign | undefined {
  return marksOf(leaf).sign;
}

/** Whether JavaScript would read its bits as an i32. */
export function isSigned(leaf: Leaf): boolean {
  return leafType(leaf) === "i32" || signOf(leaf) === "signed" || signOf(leaf) === "small";
}

/** Whether JavaScript would read its bits as a u32, and they may read otherwise as an i32. */
export function isUnsigned(leaf: Leaf): boolean {
  return leafType(leaf) === "u32" && !signOf(leaf);
}

function isNegativeLiteral(leaf: Leaf): boolean {
  return typeof leaf === "number" && leaf < 0 && leafType(leaf) === "i32";
}

function isInteger(leaf: Leaf): boolean {
  return leafType(leaf) === "i32" || leafType(leaf) === "u32";
}

/** Whether these are integers, and one of them is such a mix. */
export function holdsMix(leaves: readonly Leaf[]): boolean {
  return leaves.some(signOf) && leaves.every(isInteger);
}

/** Whether these are integers that no one type holds. */
export function isMix(leaves: readonly Leaf[]): boolean {
  const has = (type: Scalar): boolean => leaves.some((leaf) => !isLiteral(leaf) && leafType(leaf) === type);
  return holdsMix(leaves) || (has("i32") && has("u32") && leaves.every(isInteger));
}

/** Whether JavaScript would read one as an i32, and the other as a u32. */
export function haveOppositeSigns(a: Leaf, b: Leaf): boolean {
  const mayBeNegative = (leaf: Leaf): boolean => isSigned(leaf) && signOf(leaf) !== "small";
  const adapts = (leaf: Leaf): boolean => isLiteral(leaf) && !isNegativeLiteral(leaf) && !marksOf(leaf).declared;
  return ![a, b].some(adapts) && [a, b].some(isUnsigned) && [a, b].some(mayBeNegative);
}

function isNegative(cx: Emitter, leaf: Leaf): Expr {
  return isSigned(leaf) ? cx.typed("lt", "bool", castLeaf(cx, leaf, "i32"), constant("i32", 0)) : constant("bool", 0);
}

/** Compares numbers of opposite signs exactly: a negative one is the smaller, and otherwise both fit in a u32. */
export function compareOpposites(cx: Emitter, op: Op, a: Leaf, b: Leaf): Expr {
  const [signed, ifNegative] = isSigned(a) ? [a, ["lt", "le", "ne"]] : [b, ["gt", "ge", "ne"]];
  const negative = isNegative(cx, signed);
  const asWords = cx.typed(op, "bool", bitsOf(cx, a), bitsOf(cx, b));
  return ifNegative.includes(op) ? cx.op("or", negative, asWords) : cx.op("and", cx.op("not", negative), asWords);
}

/** A remainder has its dividend's sign and is no larger, so the dividend's type holds it. */
export function remainderOfOpposites(cx: Emitter, a: Leaf, b: Leaf): Expr {
  const negatedLike = (leaf: Leaf, word: Expr): Expr =>
    isSigned(leaf) ? cx.op("select", isNegative(cx, leaf), cx.op("sub", constant("u32", 0), word), word) : word;
  const size = cx.op("rem", ...[a, b].map((leaf) => negatedLike(leaf, bitsOf(cx, leaf))));
  return castLeaf(cx, negatedLike(a, size), isSigned(a) ? "i32" : "u32");
}

export function bitsOf(cx: Emitter, leaf: Leaf): Expr {
  return typeof leaf === "number" ? constant("u32", leaf) : castLeaf(cx, leaf, "u32");
}

export function withSign(cx: Emitter, bits: Expr, sign: Sign | undefined): Expr {
  return marked(castLeaf(cx, bits, "u32"), sign && { sign });
}

/** Of a choice among these. Undefined if it is a plain u32. */
export function chosenSign(leaves: readonly Leaf[]): Sign | undefined {
  const isSmall = (leaf: Leaf): boolean =>
    signOf(leaf) === "small" || (typeof leaf === "number" && leaf >= 0 && isSigned(leaf));
  if (leaves.every(isSmall)) return "small";
  return leaves.every((leaf) => isSmall(leaf) || isUnsigned(leaf)) ? undefined : commonSign(leaves);
}

/** Of a sum of these. */
export function commonSign(leaves: readonly Leaf[]): Sign {
  return leaves.every(isSigned) ? "signed" : "unknown";
}

/** Whether a variable of this type would read the leaf's bits as another number. */
export function isMisread(leaf: Leaf, type: Scalar): boolean {
  if (typeof leaf === "number") return type === "u32" && isNegativeLiteral(leaf);
  if (isLiteral(leaf) || !isInteger(leaf) || signOf(leaf) === "small") return false;
  return type === "i32" ? !isSigned(leaf) : type === "u32" && (isSigned(leaf) || signOf(leaf) !== undefined);
}

/** Reads a variable that is given both signs. `stored` is what it is known to have been given last. */
export function readMixed(cx: Emitter, reading: Expr, stored: Leaf | undefined): Expr {
  const sign = stored === undefined ? "unknown" : signOf(stored);
  if (sign) return withSign(cx, reading, sign);
  return isLiteral(stored!) && !isMisread(stored!, reading.type) ? reading : castLeaf(cx, reading, leafType(stored!));
}

/** As JavaScript would show it. */
export function asNumber(cx: Emitter, part: Expr): Expr {
  return convertLeaf(cx, part, isSigned(part) ? "i32" : part.type);
}
