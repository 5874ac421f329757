// A texel that is decoded, scaled and rounded is often its own code again. Trying all 256 codes tells.
import { constant, type PrintedOp, type Scalar } from "@texelate/dsl/backend";
import { EXACT, type Curve, type Curves } from "../bytes/curves.js";
import { isWithin } from "./facts.js";
import type { Lanes } from "./lanes.js";

/** Bounds the work on a long chain. */
const MOST_DEPTH = 16;
const ROUNDINGS: ReadonlySet<PrintedOp> = new Set(["convert", "roundEven", "floor", "trunc"]);

type Made = NonNullable<Lanes["made"]>;

function asCurve(curves: Curves, type: Scalar, { op, args }: Made, depth: number): [Lanes, Curve] | undefined {
  const [operand, ...others] = args.filter((arg) => arg.constant === undefined);
  if (!operand || others.length > 0 || !EXACT.has(op) || depth === 0 || operand.type === "bool") return undefined;
  const [byte, inner] =
    operand.type !== "f32" && isWithin(operand, 0, 255)
      ? [operand, curves.apply("convert", operand.type, [curves.identity])]
      : ((operand.made && asCurve(curves, operand.type, operand.made, depth - 1)) ?? []);
  const operands = inner && args.map((arg) => (arg === operand ? inner : constant(arg.type, arg.constant!)));
  const curve = operands && curves.apply(op, type, operands);
  return curve && [byte!, curve];
}

/** The byte that a float's rounding gives back, if it does. */
export function roundsBackTo(curves: Curves, type: Scalar, made: Made): Lanes | undefined {
  if (!ROUNDINGS.has(made.op) || made.args[0].type !== "f32" || type === "bool") return undefined;
  const [byte, curve] = asCurve(curves, type, made, MOST_DEPTH) ?? [];
  return curve?.table.every((value, code) => Object.is(value, code)) ? byte : undefined;
}
