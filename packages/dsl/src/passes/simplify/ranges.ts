// Bounds on integers and bools, which decide comparisons and so remove range checks and clamps.
import type { Expr, Scalar } from "../../ir/nodes.js";
import type { Op } from "../../ir/ops.js";
import type { Program } from "../../ir/program.js";

/** Both ends are included. */
export type Range = readonly [low: number, high: number];

const I32_MAX = 2 ** 31 - 1;
export const FULL_RANGE: Record<Scalar, Range> = {
  i32: [-(2 ** 31), I32_MAX],
  u32: [0, 2 ** 32 - 1],
  bool: [0, 1],
  f32: [-Infinity, Infinity],
};

export const intersect = (a: Range, b: Range): Range => [Math.max(a[0], b[0]), Math.min(a[1], b[1])];
const spanning = (...values: number[]): Range => [Math.min(...values), Math.max(...values)];

export function rangeOfLeaf(leaf: Expr, program: Program): Range {
  if (leaf.type === "f32") return FULL_RANGE.f32;
  if (leaf.kind === "const") return [leaf.value, leaf.value];
  if (leaf.kind === "input") {
    return [0, leaf.input === "local" && program.workgroup ? program.workgroup[leaf.axis] - 1 : I32_MAX - 1];
  }
  const source = leaf.kind === "uniform" ? program.uniforms[leaf.index].source.kind : "value";
  return source === "value" ? FULL_RANGE[leaf.type] : [source === "extent" ? 1 : 0, I32_MAX];
}

const verdict = (always: boolean, never: boolean): Range => [Number(always), Number(!never)];

/** As if integers never wrapped. */
function exactRange(name: Op, [a, b, c]: readonly Range[]): Range | undefined {
  switch (name) {
    case "add":
      return [a[0] + b[0], a[1] + b[1]];
    case "sub":
      return [a[0] - b[1], a[1] - b[0]];
    case "mul":
      return spanning(a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1]);
    case "div":
      return a[0] >= 0 && b[0] >= 0 ? [0, Math.floor(a[1] / Math.max(b[0], 1))] : undefined;
    case "rem":
      return a[0] >= 0 && b[0] >= 0 ? [0, Math.min(a[1], Math.max(b[1] - 1, 0))] : undefined;
    case "min":
      return [Math.min(a[0], b[0]), Math.min(a[1], b[1])];
    case "max":
      return [Math.max(a[0], b[0]), Math.max(a[1], b[1])];
    case "and":
      return a[0] >= 0 || b[0] >= 0 ? [0, Math.min(a[0] < 0 ? b[1] : a[1], b[0] < 0 ? a[1] : b[1])] : undefined;
    case "shl":
    case "shr": {
      const scale = 2 ** (name === "shl" ? b[0] % 32 : -(b[0] % 32));
      return b[0] === b[1] ? [Math.floor(a[0] * scale), Math.floor(a[1] * scale)] : undefined;
    }
    case "select":
      return spanning(...b, ...c);
    case "convert":
      return a;
    case "lt":
      return verdict(a[1] < b[0], a[0] >= b[1]);
    case "le":
      return verdict(a[1] <= b[0], a[0] > b[1]);
    case "gt":
      return exactRange("lt", [b, a]);
    case "ge":
      return exactRange("le", [b, a]);
    case "eq":
      return verdict(false, a[1] < b[0] || b[1] < a[0]);
    case "ne":
      return verdict(a[1] < b[0] || b[1] < a[0], false);
    default:
      return undefined;
  }
}

/** For an operation with no float among its operands. */
export function rangeOfOp(name: Op, type: Scalar, args: readonly Range[]): Range {
  const full = FULL_RANGE[type];
  const range = exactRange(name, args);
  return range && range[0] >= full[0] && range[1] <= full[1] ? range : full;
}
