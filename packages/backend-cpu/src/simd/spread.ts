// A vector's first id is a multiple of four. So its lanes agree on `x >> 5`, have the same `x & 3` in every vector, and
// lie in two pairs at `x >> 1`. Such values become scalars, constants, and addresses that one load covers.
import type { PrintedOp } from "@texelate/dsl/backend";
import { isInteger } from "../interior/symbols.js";
import { vectorConstant, type Code } from "../wasm/code.js";
import { isWithin } from "./facts.js";
import { scalarProduct, scalarSum, type Lanes, type Spread } from "./lanes.js";

/** Bounds the work on a large expression. */
const MOST_DEPTH = 8;
const BITS = 32;
/** Values and offsets up to this size add up without wrapping. */
const MODEST = 2 ** 29;

const zerosOf = (value: number): number => (value === 0 ? BITS : 31 - Math.clz32(value & -value));
const inAllLanes = (value: number): number[] => [value, value, value, value];

/** Adding the offsets to the base carries nothing. */
export const isAligned = ({ offsets, zeros }: Spread): boolean => offsets.every((at) => at >= 0 && at < 2 ** zeros);

/** Moves into the base what it can take of the offsets, and stay as round a number. */
function normalised(code: Code, { base, offsets, zeros }: Spread): Spread {
  const common = zeros < BITS ? Math.min(...offsets) & -(2 ** zeros) : 0;
  return { base: scalarSum(code, base, common), offsets: offsets.map((at) => (at - common) | 0), zeros };
}

export function spreadOf(code: Code, lanes: Lanes, depth = MOST_DEPTH): Spread | undefined {
  const { type, constant, made } = lanes;
  if (!isInteger(type)) return undefined;
  if (lanes.spread) return lanes.spread;
  if (constant !== undefined) return { base: 0, offsets: inAllLanes(constant | 0), zeros: BITS };
  const inner = (arg: Lanes): Spread | undefined => spreadOf(code, arg, depth - 1);
  const parts = made && depth > 0 ? fromParts(made.op, made.args) : undefined;
  if (!lanes.uniform) return parts;
  const zeros = parts ? Math.min(parts.zeros, zerosOf(parts.offsets[0])) : 0;
  return { base: lanes.value, offsets: inAllLanes(0), zeros };

  function fromParts(op: PrintedOp, [a, b]: readonly Lanes[]): Spread | undefined {
    if (op === "convert") return inner(a);
    if (op === "add") {
      const left = inner(a);
      const right = left && inner(b);
      if (!left || !right) return undefined;
      const offsets = left.offsets.map((at, lane) => (at + right.offsets[lane]) | 0);
      return { base: scalarSum(code, left.base, right.base), offsets, zeros: Math.min(left.zeros, right.zeros) };
    }
    if ((op === "mul" || op === "shl") && b.constant !== undefined) {
      const [given, factor] = [inner(a), op === "mul" ? b.constant | 0 : 1 << b.constant];
      if (!given) return undefined;
      const offsets = given.offsets.map((at) => Math.imul(at, factor));
      const zeros = Math.min(given.zeros + zerosOf(factor), BITS);
      return { base: scalarProduct(code, given.base, factor), offsets, zeros };
    }
    return undefined;
  }
}

function shifted(code: Code, lanes: Lanes, spread: Spread, count: number): Spread | undefined {
  const { base, offsets, zeros } = spread;
  const isModest = isWithin(lanes, -MODEST, MODEST) && offsets.every((at) => Math.abs(at) < MODEST);
  if (!isAligned(spread) && !(isModest && count <= zeros)) return undefined;
  // A modest value's base may lie just below zero.
  const shift = lanes.type === "i32" || !isAligned(spread) ? "i32.shr_s" : "i32.shr_u";
  return {
    base: base === 0 ? 0 : code.op(shift, base, count),
    offsets: offsets.map((at) => at >> count),
    zeros: Math.max(zeros - count, 0),
  };
}

function masked(code: Code, spread: Spread, mask: number): Spread | undefined {
  const offsets = spread.offsets.map((at) => at & mask);
  if (mask >>> 0 < 2 ** spread.zeros) return { base: 0, offsets, zeros: BITS };
  return isAligned(spread) ? { ...spread, base: code.op("i32.and", spread.base, mask), offsets } : undefined;
}

/** What is known of a shift to the right, a mask, or a division that is one of those. */
export function spreadAfter(code: Code, op: PrintedOp, [a, b]: readonly Lanes[]): Partial<Lanes> | undefined {
  const number = b?.constant;
  if (a.uniform || number === undefined) return undefined;
  const divides = (op === "div" || op === "rem") && Number.isInteger(Math.log2(number)) && isWithin(a, 0, Infinity);
  const found = op === "shr" || op === "and" || divides ? spreadOf(code, a) : undefined;
  if (!found) return undefined;
  const given = normalised(code, found);
  const spread =
    op === "shr" || op === "div"
      ? shifted(code, a, given, op === "shr" ? number & 31 : Math.log2(number))
      : masked(code, given, (op === "and" ? number : number - 1) | 0);
  if (!spread) return undefined;
  const { base, offsets } = spread;
  if (offsets.every((at) => at === offsets[0])) return { uniform: true, value: scalarSum(code, base, offsets[0]) };
  return base === 0 ? { spread, value: vectorConstant(code, Int32Array.from(offsets)) } : { spread };
}
