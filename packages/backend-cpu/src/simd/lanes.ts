// One IR value across the four invocations of a vector, with what is known of it.
import type { PrintedOp, Range, Scalar } from "@texelate/dsl/backend";
import { floatConstant, floats, integers, vectorConstant, type Code } from "../wasm/code.js";
import type { WasmType } from "../wasm/opcodes.js";
import type { Local, Operand } from "../wasm/steps.js";

export const LANES = [0, 1, 2, 3] as const;

/** Lane i is `base + offsets[i]`, and the base ends in at least so many zero bits. */
export interface Spread {
  readonly base: Operand;
  readonly offsets: readonly number[];
  readonly zeros: number;
}

/** Facts hold for the lanes that are running. The others may hold anything. */
export interface Lanes {
  readonly type: Scalar;
  /** The lanes agree, and `value` is a scalar. A bool is then 0 or 1, and otherwise all zeros or all ones in each lane. */
  readonly uniform: boolean;
  readonly value: Operand;
  readonly constant?: number;
  /** A uniform value in all lanes, where that is quicker to load than to spread. */
  readonly splat?: Local;
  /** Both ends included. It rules out NaN. */
  readonly range?: Range;
  /** A float with no fraction. */
  readonly whole?: boolean;
  readonly spread?: Spread;
  /** Lane i is byte `first + i * step` of this vector. */
  readonly bytes?: { readonly vector: Local; readonly first: number; readonly step: 1 | 4 };
  /** The operation that gave it. */
  readonly made?: { readonly op: PrintedOp; readonly args: readonly Lanes[] };
}

export const uniform = (type: Scalar, value: Operand): Lanes => ({ type, uniform: true, value });
export const varying = (type: Scalar, value: Operand): Lanes => ({ type, uniform: false, value });

export function wasmTypeOf(type: Scalar, varies: boolean): WasmType {
  return varies ? "v128" : type === "f32" ? "f32" : "i32";
}

export function constantLanes(code: Code, type: Scalar, constant: number): Lanes {
  const value = type === "f32" ? floatConstant(code, constant) : constant | 0;
  const range = Number.isNaN(constant) ? undefined : ([constant, constant] as const);
  return { ...uniform(type, value), constant, range, whole: Number.isInteger(constant) };
}

/** The i32s `first`, `first + 1` and so on, from a multiple of four. `base` is the same number, for addresses. */
export function consecutive(code: Code, first: Operand, base = first): Lanes {
  const value = code.op("i32x4.add", code.op("i32x4.splat", first), vectorConstant(code, Int32Array.from(LANES)));
  return { ...varying("i32", value), spread: { base, offsets: LANES, zeros: 2 } };
}

export function vectorOf(code: Code, lanes: Lanes): Local {
  const { type, value, constant } = lanes;
  if (!lanes.uniform) return value as Local;
  if (lanes.splat) return lanes.splat;
  if (type === "f32") return constant === undefined ? code.op("f32x4.splat", value) : floats(code, constant);
  if (constant !== undefined) return integers(code, type === "bool" ? -constant : constant);
  return code.op("i32x4.splat", type === "bool" ? code.op("i32.sub", 0, value) : value);
}

export function scalarSum(code: Code, a: Operand, b: Operand): Operand {
  if (typeof a === "number" && typeof b === "number") return (a + b) | 0;
  return a === 0 ? b : b === 0 ? a : code.op("i32.add", a, b);
}

export function scalarProduct(code: Code, a: Operand, b: Operand): Operand {
  if (typeof a === "number" && typeof b === "number") return Math.imul(a, b);
  return a === 0 || b === 1 ? a : a === 1 ? b : code.op("i32.mul", a, b);
}

/** The value in the form that a variable of that kind holds. */
export function heldAs(code: Code, lanes: Lanes, varies: boolean): Operand {
  return varies ? vectorOf(code, lanes) : lanes.value;
}

/** Not zero if any lane has its top bit set. V8 makes half as much code of this as of `v128.any_true`. */
export function anyLane(code: Code, mask: Operand): Local {
  return code.op("i32x4.bitmask", mask);
}

export function wordOf(code: Code, vector: Operand, lane: number): Local {
  return code.opWith("i32x4.extract_lane", [lane], vector);
}

/** Builds a vector of integers from a scalar for each lane. */
export function fromWords(code: Code, word: (lane: number) => Operand): Local {
  const first = code.op("i32x4.splat", word(0));
  return LANES.slice(1).reduce((vector, lane) => code.opWith("i32x4.replace_lane", [lane], vector, word(lane)), first);
}
