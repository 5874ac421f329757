// Integers of flattened code as sums, to tell which indices are neighbours and how they are aligned.
import { hasIntegerType } from "../../base/scalars.js";
import type { Expr, Variable } from "../../ir/nodes.js";

/** Powers of two that divide a value: for certain, if the offsets and strides of views allow, and if any uniforms do. */
interface Alignment {
  readonly proved: number;
  readonly ofViews: number;
  readonly hoped: number;
}

export interface Sum {
  /** Equal for sums that differ only in `offset`. */
  readonly terms: string;
  readonly offset: number;
  /** Of the terms. */
  readonly alignment: Alignment;
}

export interface Sums {
  define(variable: Variable, value: Expr): void;
  of(expr: Expr): Sum;
  /** Fewer tests that all hold exactly when these do. Of `i + k < n` for several k, only the ends matter. */
  essential(tests: readonly Expr[]): Expr[];
}

/** No access is wider, in places. */
const MOST_ALIGNED = 16;
/** Longer sums count as one term. */
const LONGEST_TERMS = 200;

const evenly = (by: number): Alignment => ({ proved: by, ofViews: by, hoped: by });
const lowestBit = (value: number): number => Math.min((value & -value) >>> 0 || Infinity, MOST_ALIGNED);

function combine(a: Alignment, b: Alignment, by: (a: number, b: number) => number): Alignment {
  const part = (name: keyof Alignment): number => Math.min(by(a[name], b[name]), MOST_ALIGNED);
  return { proved: part("proved"), ofViews: part("ofViews"), hoped: part("hoped") };
}

const whole = ({ alignment, offset }: Sum): Alignment => combine(alignment, evenly(lowestBit(offset)), Math.min);
const times = (a: number, b: number): number => a * b;

export function createSums(): Sums {
  const definitions = new Map<Variable, Expr & { kind: "op" }>();
  const known = new Map<Variable, Sum>();
  const definitionOf = (expr: Expr): (Expr & { kind: "op" }) | undefined =>
    expr.kind === "ref" ? definitions.get(expr.variable) : undefined;
  const opaque = (alignment = evenly(1)): Sum => ({ terms: `v${known.size}`, offset: 0, alignment });

  function of(expr: Expr): Sum {
    if (expr.kind === "const") return { terms: "", offset: expr.value | 0, alignment: evenly(MOST_ALIGNED) };
    if (expr.kind === "input") return { terms: expr.input + expr.axis, offset: 0, alignment: evenly(1) };
    if (expr.kind === "uniform") {
      // The checker passes the places of views as u32s, and users mostly pass sizes as i32s.
      const alignment = { proved: 1, ofViews: expr.type === "u32" ? MOST_ALIGNED : 1, hoped: MOST_ALIGNED };
      return { terms: `u${expr.index}`, offset: 0, alignment };
    }
    const variable = (expr as Expr & { kind: "ref" }).variable;
    if (!known.has(variable)) known.set(variable, opaque());
    return known.get(variable)!;
  }

  function ofOp({ op, args }: Expr & { kind: "op" }): Sum {
    if (!args.every(hasIntegerType)) return opaque();
    const [a, b] = args.map(of);
    if (op === "convert") return a;
    if (op === "add") {
      const terms = a.terms && b.terms ? `(${[a.terms, b.terms].sort().join("+")})` : a.terms || b.terms;
      return { terms, offset: (a.offset + b.offset) | 0, alignment: combine(a.alignment, b.alignment, Math.min) };
    }
    if ((op === "mul" || op === "shl") && b.terms === "") {
      const factor = op === "mul" ? b.offset : 1 << b.offset;
      const alignment = combine(a.alignment, evenly(lowestBit(factor)), times);
      return { terms: `${a.terms}*${factor}`, offset: Math.imul(a.offset, factor), alignment };
    }
    return opaque(op === "mul" ? combine(whole(a), whole(b), times) : undefined);
  }

  function define(variable: Variable, value: Expr): void {
    if (variable.mutable || value.kind !== "op") return;
    definitions.set(variable, value);
    if (!hasIntegerType(value)) return;
    // Numbering the operands first keeps the name of this one its own.
    for (const arg of value.args) of(arg);
    const sum = ofOp(value);
    known.set(variable, sum.terms.length > LONGEST_TERMS ? opaque(whole(sum)) : sum);
  }

  function essential(tests: readonly Expr[]): Expr[] {
    const conjuncts = new Set(tests);
    const groups = new Map<unknown, { test: Expr; offset: number }[]>();
    for (const test of conjuncts) {
      const { op, args = [] } = definitionOf(test) ?? {};
      if (op === "and") {
        for (const arg of args) conjuncts.add(arg);
        continue;
      }
      // A length is below 2³¹, so an index cannot wrap between two that are in range.
      const [index, length] = op === "lt" && args[0].type === "u32" ? args.map(of) : [];
      const key = index ? `${index.terms}<${length.terms}+${length.offset}` : test;
      groups.set(key, [...(groups.get(key) ?? []), { test, offset: index?.offset ?? 0 }]);
    }
    return [...groups.values()].flatMap((group) => {
      const sorted = group.sort((a, b) => a.offset - b.offset);
      return [...new Set([sorted[0].test, sorted.at(-1)!.test])];
    });
  }

  return { define, of, essential };
}
