// Integer expressions as polynomials in ids, uniforms and loop counters. They are plain data, since the bounds that
// they take are only known at a launch.
import { rangeOfOp, rangeOfType, type Axis, type Expr, type Op, type Range, type Triple } from "@texelate/dsl/backend";
import { valueOf } from "../uniforms.js";

export type Integer = "i32" | "u32";

/** A factor times some atoms, which are given by their numbers in rising order. */
export type Term = readonly [factor: number, ...atoms: number[]];

/** Nothing wraps here. An expression has its sum's value wherever that lies within the expression's type. */
export interface Sum {
  /** In one order, so that equal sums are spelled alike. */
  readonly terms: readonly Term[];
  /** Whole, except in a float. */
  readonly constant: number;
}

/** An atom mentions only those before it. */
export type Atom =
  | { readonly kind: "id"; readonly axis: Axis }
  | { readonly kind: "uniform"; readonly value: Expr }
  | { readonly kind: "counter"; readonly least: Sum; readonly most: Sum }
  | { readonly kind: "op"; readonly type: Integer; readonly op: Op; readonly args: readonly Sum[] };

export const fixed = (constant: number): Sum => ({ terms: [], constant });
export const single = (atom: number): Sum => ({ terms: [[1, atom]], constant: 0 });
export const atomsOf = ({ terms }: Sum): number[] => terms.flatMap((term) => term.slice(1));
const termsOf = ({ terms, constant }: Sum): Term[] => [...terms, [constant]];

function collect(terms: readonly Term[]): Sum {
  const like = new Map<string, Term>();
  for (const [factor, ...atoms] of terms) {
    const key = atoms.sort((a, b) => a - b).join();
    like.set(key, [factor + (like.get(key)?.[0] ?? 0), ...atoms]);
  }
  const kept = [...like].filter(([key, [factor]]) => key !== "" && factor !== 0).sort(([a], [b]) => (a < b ? -1 : 1));
  return { terms: kept.map(([, term]) => term), constant: like.get("")?.[0] ?? 0 };
}

export const plus = (a: Sum, b: Sum): Sum => collect([...termsOf(a), ...termsOf(b)]);
export const minus = (a: Sum, b: Sum): Sum => plus(a, times(b, fixed(-1)));
export const moved = ({ terms, constant }: Sum, by: number): Sum => ({ terms, constant: constant + by });

export function times(a: Sum, b: Sum): Sum {
  return collect(
    termsOf(a).flatMap(([x, ...left]) => termsOf(b).map(([y, ...right]): Term => [x * y, ...left, ...right])),
  );
}

/** Doubles add up terms of this size exactly. */
const LARGEST_TERM = 2 ** 46;
const UNBOUNDED: Range = [-Infinity, Infinity];

export function rangeOfSum({ terms, constant }: Sum, atoms: readonly Range[]): Range {
  let [low, high] = [constant, constant];
  for (const term of terms) {
    let [least, most] = [term[0], term[0]];
    for (let i = 1; i < term.length; i++) {
      const [from, to] = atoms[term[i]];
      const [a, b, c, d] = [least * from, least * to, most * from, most * to];
      least = Math.min(a, b, c, d);
      most = Math.max(a, b, c, d);
    }
    if (!(least >= -LARGEST_TERM && most <= LARGEST_TERM)) return UNBOUNDED;
    low += least;
    high += most;
  }
  return [low, high];
}

/** The range of each atom, while the ids stay within theirs. */
export function rangesOfAtoms(atoms: readonly Atom[], uniforms: Uint32Array, ids: Triple<Range>): Range[] {
  const ranges: Range[] = [];
  for (const atom of atoms) {
    if (atom.kind === "id") {
      ranges.push(ids[atom.axis]);
    } else if (atom.kind === "uniform") {
      const value = valueOf(atom.value, uniforms);
      ranges.push([value, value]);
    } else if (atom.kind === "counter") {
      const [least] = rangeOfSum(atom.least, ranges);
      ranges.push([least, Math.max(least, rangeOfSum(atom.most, ranges)[1])]);
    } else {
      const whole = rangeOfType(atom.type)!;
      const args = atom.args.map((arg) => rangeOfSum(arg, ranges));
      const wraps = args.some(([low, high]) => low < whole[0] || high > whole[1]);
      ranges.push(wraps ? whole : rangeOfOp(atom.op, atom.type, args)!);
    }
  }
  return ranges;
}
