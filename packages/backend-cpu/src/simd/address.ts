// Takes an index apart into what the lanes share and what they do not. Neighbouring accesses then share their
// address arithmetic, each part is hoisted as far as it can go, and consecutive addresses show as such.
import { depthOf, vectorConstant, type Code } from "../wasm/code.js";
import type { Local, Operand } from "../wasm/steps.js";
import { LANES, scalarProduct, scalarSum, wordOf, type Lanes, type Spread } from "./lanes.js";
import { MOST_DISPLACEMENT } from "./layout.js";

/** For lane i it is `scattered[i] + i * stride + base + offset`, and all but `offset` wraps at 32 bits. */
export interface Address {
  readonly scattered?: Local;
  /** The same, where it is constant. */
  readonly fixed?: readonly number[];
  readonly stride: number;
  readonly base: Operand;
  readonly offset: number;
}

/** Bounds the work on an index whose expression is large. */
const MOST_TERMS = 48;

/** What each lane adds to the base and the offset, unless that is only known at run time. */
export function displacementsOf({ scattered, fixed, stride }: Address): number[] | undefined {
  return scattered && !fixed ? undefined : LANES.map((lane) => ((fixed?.[lane] ?? 0) + lane * stride) | 0);
}

export const isUniform = ({ scattered, stride }: Address): boolean => !scattered && stride === 0;

/** An address whose base is still a list of terms. */
type Parts = Omit<Address, "base"> & { readonly terms: readonly Operand[] };

/** What inner loops change comes last, so that V8 computes the rest outside them. */
function total(code: Code, terms: readonly Operand[]): Operand {
  return terms.toSorted((a, b) => depthOf(a) - depthOf(b)).reduce((a, b) => scalarSum(code, a, b), 0);
}

function sum(code: Code, a: Parts, b: Parts): Parts {
  return {
    scattered:
      a.scattered && b.scattered ? code.op("i32x4.add", a.scattered, b.scattered) : (a.scattered ?? b.scattered),
    fixed: a.scattered && b.scattered ? undefined : (a.fixed ?? b.fixed),
    stride: (a.stride + b.stride) | 0,
    terms: [...a.terms, ...b.terms],
    offset: (a.offset + b.offset) | 0,
  };
}

/** A factor that is not a constant needs a stride of zero. */
function product(code: Code, { scattered, fixed, stride, terms, offset }: Parts, factor: Operand): Parts {
  if (typeof factor !== "number") {
    const lanes = scattered && code.op("i32x4.mul", scattered, code.op("i32x4.splat", factor));
    const base = scalarSum(code, total(code, terms), offset);
    return { scattered: lanes, stride, terms: [scalarProduct(code, base, factor)], offset: 0 };
  }
  const bits = Math.log2(factor);
  const times = (vector: Local): Local =>
    Number.isInteger(bits)
      ? code.op("i32x4.shl", vector, bits)
      : code.op("i32x4.mul", vector, code.op("i32x4.splat", factor));
  return {
    scattered: factor === 1 ? scattered : scattered && times(scattered),
    fixed: fixed?.map((at) => Math.imul(at, factor)),
    stride: Math.imul(stride, factor),
    terms: terms.map((term) => scalarProduct(code, term, factor)),
    offset: Math.imul(offset, factor),
  };
}

function partsOf(code: Code, { base, offsets: [offset, ...rest] }: Spread): Parts {
  const fixed = [0, ...rest.map((at) => (at - offset) | 0)];
  if (fixed.every((at, lane) => at === lane * fixed[1])) return { stride: fixed[1], terms: [base], offset };
  return { scattered: vectorConstant(code, Int32Array.from(fixed)), fixed, stride: 0, terms: [base], offset };
}

/** `base + index * step`. The offset that comes out is small enough to go in an instruction. */
export function addressOf(code: Code, base: Lanes, index: Lanes, step: number): Address {
  let budget = MOST_TERMS;

  function split(lanes: Lanes): Parts {
    const { value, uniform, spread, made } = lanes;
    if (typeof value === "number") return { stride: 0, terms: [], offset: value };
    if (spread) return partsOf(code, spread);
    const whole = { scattered: uniform ? undefined : value, stride: 0, terms: uniform ? [value] : [], offset: 0 };
    if (!made || (uniform && value.depth === 0) || budget-- <= 0) return whole;
    const [a, b] = made.args;
    if (made.op === "convert" && (a.type === "i32" || a.type === "u32")) return split(a);
    if (made.op === "add") return sum(code, split(a), split(b));
    if (made.op === "sub" && b.uniform) return sum(code, split(a), product(code, split(b), -1));
    if (made.op === "shl" && b.constant !== undefined) return product(code, split(a), 1 << b.constant);
    if (made.op !== "mul" || !(a.uniform || b.uniform) || (uniform && b.constant === undefined)) return whole;
    const [parts, factor] = b.uniform ? [split(a), b.value] : [split(b), a.value];
    return parts.stride === 0 || typeof factor === "number" ? product(code, parts, factor) : whole;
  }

  const { terms, ...address } = sum(code, split(base), product(code, split(index), step));
  // Neighbouring offsets round to the same base, which is then computed once.
  const offset = address.offset & (MOST_DISPLACEMENT / 2 - 1);
  return { ...address, base: total(code, [...terms, (address.offset - offset) | 0]), offset };
}

/** Less the offset. */
export function laneAddresses(code: Code, address: Address): Operand[] {
  const { scattered, stride, base } = address;
  const displacements = displacementsOf(address);
  if (displacements) return displacements.map((at) => scalarSum(code, base, at));
  return LANES.map((lane) => scalarSum(code, wordOf(code, scattered!, lane), scalarSum(code, base, lane * stride)));
}

/** Less the offset. */
export function addressVector(code: Code, { scattered, stride, base }: Address): Local {
  const steps =
    stride === 0
      ? undefined
      : vectorConstant(
          code,
          Int32Array.from(LANES, (lane) => lane * stride),
        );
  const parts = [steps, scattered].filter((part) => part !== undefined);
  return parts.reduce((total, part) => code.op("i32x4.add", total, part), code.op("i32x4.splat", base));
}
