// How a change passes through one operation. The same product serves both directions.
import { hasIntegerType } from "../../base/scalars.js";
import { float, op } from "../../ir/build.js";
import type { Body, Expr } from "../../ir/nodes.js";
import type { Op } from "../../ir/ops.js";
import { mapExprs } from "../../ir/walk.js";
import { isZero, ONE, ruleFor, ZERO } from "../derivatives.js";

export type Operation = Expr & { kind: "op" };

/** Adding it changes nothing, so the simplifier removes the first term of each sum. */
export const NOTHING = float(-0);

/** They only recode a number, and an integer then stands for the float whose bits it holds. */
const RECODING: ReadonlySet<Op> = new Set<Op>(["bitcast", "toHalf", "fromHalf"]);
/** Linear, so the change goes through the same operation. Only `grad` meets them. */
const ACROSS_TEXELS: ReadonlySet<Op> = new Set<Op>(["ddx", "ddy", "detach"]);
/** Their slopes are 0, 1 or -1, and need no product. */
const CHOOSING: ReadonlySet<Op> = new Set<Op>(["add", "sub", "neg", "min", "max", "select"]);
/** Their slopes are infinite somewhere. */
const STEEP: ReadonlySet<Op> = new Set<Op>(
  "div sqrt inverseSqrt log log2 pow tan asin acos atan2 acosh atanh".split(" ") as Op[],
);

const isFinite = (expr: Expr): boolean => expr.kind === "const" && Number.isFinite(expr.value);
const keepsBits = (expr: Operation): boolean =>
  RECODING.has(expr.op) || (expr.op === "convert" && hasIntegerType(expr) && hasIntegerType(expr.args[0]));

export const isSteep = ({ op: name, args }: Operation): boolean =>
  STEEP.has(name) || (name === "slope" && !isFinite(args[2]));

/** The positions of the operands that the result follows. */
export function movingOperands(expr: Operation): number[] {
  if (expr.type === "bool" || expr.op === "stop") return [];
  if (expr.op === "select") return [1, 2];
  if (expr.op === "slope") return [0, 1];
  if (keepsBits(expr) || expr.op === "unruled" || ACROSS_TEXELS.has(expr.op)) return [0];
  return expr.args[0].type === "f32" && ruleFor(expr) ? expr.args.map((_, i) => i) : [];
}

/** A product in which zero times infinity is zero. */
type Times = (change: Expr, slope: Expr) => Expr;

const unlessZero = (factor: Expr, product: Expr): Expr =>
  op("select", "f32", op("eq", "bool", factor, ZERO), ZERO, product);

export const exactly: Times = (change, slope) => {
  if (isZero(change) || isZero(slope)) return ZERO;
  return op(isFinite(change) || isFinite(slope) ? "mul" : "times", "f32", change, slope);
};

/** For a change that is known to be finite, in code that is not differentiated again. */
export const tamely: Times = (change, slope) =>
  isFinite(change) || isFinite(slope) ? exactly(change, slope) : unlessZero(change, op("mul", "f32", change, slope));

/** The derivative of an operation by one operand. Where its rule tests for zero, that would hide a second derivative. */
function slopeOf(expr: Operation, position: number, result: Expr): Expr {
  const apply = (name: Op, ...operands: Expr[]): Expr => op(name, "f32", ...operands);
  const [a, b] = expr.args;
  switch (expr.op) {
    case "slope":
      return expr.args[2];
    case "mul":
    case "times":
      return expr.args[1 - position];
    case "pow":
      return position === 0 ? exactly(b, apply("pow", a, apply("sub", b, ONE))) : exactly(result, apply("log", a));
    case "atan2": {
      const squared = apply("add", apply("mul", a, a), apply("mul", b, b));
      return exactly(position === 0 ? b : apply("neg", a), apply("div", ONE, squared));
    }
    default:
      return ruleFor(expr)!(expr.args, only(expr, position, ONE), result);
  }
}

const only = ({ args }: Operation, position: number, change: Expr): Expr[] =>
  args.map((_, i) => (i === position ? change : ZERO));

/** `change` times the derivative of an operation by one of its moving operands, which are leaves. */
export function passOn(expr: Operation, position: number, result: Expr, change: Expr, times: Times): Expr {
  const { op: name, args } = expr;
  if (keepsBits(expr) || name === "unruled" || (name === "slope" && position === 0)) return change;
  if (ACROSS_TEXELS.has(name)) return op(name, "f32", change);
  if (CHOOSING.has(name)) return ruleFor(expr)!(args, only(expr, position, change), result);
  // At its kink, a perfect fit has a slope of zero.
  if (name === "abs") return unlessZero(args[0], ruleFor(expr)!(args, [change], result));
  return times(change, slopeOf(expr, position, result));
}

/** The same values, in operations that back ends have. */
export function withoutMarks(body: Body): Body {
  return mapExprs(body, (expr) => {
    if (expr.kind !== "op") return expr;
    if (expr.op === "stop" || expr.op === "slope" || expr.op === "unruled") return expr.args[0];
    if (expr.op !== "times") return expr;
    const vanishes = op("or", "bool", ...expr.args.map((factor) => op("eq", "bool", factor, ZERO)));
    return op("select", "f32", vanishes, ZERO, op("mul", "f32", ...expr.args));
  });
}
