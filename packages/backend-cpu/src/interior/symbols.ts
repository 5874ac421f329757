// Reads a kernel's indices as sums, guessing that its clamps and wraps along x change nothing.
import { constant, input, op, rangeOfType } from "@texelate/dsl/backend";
import type { Axis, Expr, Op, Scalar, Triple, Variable } from "@texelate/dsl/backend";
import { inUniforms } from "../uniforms.js";
import { atomsOf, fixed, minus, moved, plus, single, times, type Atom, type Integer, type Sum } from "./sums.js";

/** Sums that must not be negative. */
export type Needs = readonly Sum[];

export interface Guess {
  readonly sum: Sum;
  readonly needs: Needs;
}

/** What makes a test false, and what makes it true. */
export type Outcomes = readonly [Needs | undefined, Needs | undefined];

export interface Symbols {
  readonly atoms: readonly Atom[];
  /** A new atom, whose value `expr` has. */
  atom(atom: Atom, expr: Expr): Sum;
  /** From here on the variable has this value, or one that cannot be told. */
  bind(variable: Variable, guess: Guess | undefined): void;
  define(variable: Variable, value: Expr): void;
  guess(expr: Expr): Guess | undefined;
  outcomes(test: Expr): Outcomes;
  /** Whether a sum depends on the id along one of these axes. */
  follows(sum: Sum, ...axes: Axis[]): boolean;
  /** Terms that inner loops change come last, so that the rest is computed outside them. */
  spell(sum: Sum, type: Scalar): Expr;
}

/** These bound the work on a large expression, and keep factors exact. */
const MOST_TERMS = 24;
const MOST_NEEDS = 64;
const MOST_DEPTH = 4;
const LARGEST_FACTOR = 2 ** 32;
const UNKNOWN: Outcomes = [undefined, undefined];
const OPAQUE: ReadonlySet<Op> = new Set<Op>(["min", "max", "abs", "div", "rem", "shr", "and"]);

const isQuarters = (value: number): boolean =>
  Number.isInteger(value * 4) && Math.abs(value) <= EXACT_FLOATS[1] && !Object.is(value, -0);
export const isInteger = (type: Scalar): type is Integer => type === "i32" || type === "u32";

/** Floats up to here hold quarters exactly. */
const EXACT_FLOATS = [-(2 ** 21), 2 ** 21] as const;

/** What keeps a sum within a type, so that it neither wraps nor rounds. */
export function within(sum: Sum, type: Scalar): Needs {
  const [low, high] = rangeOfType(type) ?? EXACT_FLOATS;
  return [moved(sum, -low), minus(fixed(high), sum)];
}

/** `isGrid` is false where x may be a flat index, whose remainder is then a column and no wrapped position.
 * With workgroups, a group takes the place of an id, and a thread's place in it is a counter. */
export function createSymbols(isGrid: boolean, inAllRows: boolean, workgroup?: Triple): Symbols {
  const atoms: Atom[] = [];
  const facts: { readonly expr: Expr; readonly axes: readonly Axis[]; readonly depth: number }[] = [];
  const numbers = new Map<string, number>();
  const values = new Map<Variable, Guess | undefined>();
  const tests = new Map<Variable, { readonly outcomes: Outcomes; readonly compared: readonly Guess[] }>();

  /** The variables that depend on uniforms alone, in terms of those. */
  const ofUniforms = new Map<Variable, Expr>();

  const follows = (sum: Sum, ...axes: Axis[]): boolean =>
    atomsOf(sum).some((number) => facts[number].axes.some((axis) => axes.includes(axis)));
  const counts = (sum: Sum): boolean => atomsOf(sum).some((number) => atoms[number].kind === "counter");
  const rises = (sum: Sum): boolean =>
    sum.terms.every((term) => term[0] > 0 || !follows({ terms: [term], constant: 0 }, 0, 1, 2));
  const depthOf = (sums: readonly Sum[]): number =>
    Math.max(0, ...sums.flatMap(atomsOf).map((number) => facts[number].depth));

  function atom(added: Atom, expr: Expr): Sum {
    const key = added.kind === "counter" ? String(atoms.length) : JSON.stringify(added);
    if (!numbers.has(key)) {
      const parts = added.kind === "op" ? added.args : added.kind === "counter" ? [added.least, added.most] : [];
      const axes =
        added.kind === "id"
          ? [added.axis]
          : ([0, 1, 2] as const).filter((axis) => parts.some((part) => follows(part, axis)));
      numbers.set(key, atoms.push(added) - 1);
      facts.push({ expr, axes, depth: added.kind === "op" ? depthOf(parts) + 1 : 0 });
    }
    return single(numbers.get(key)!);
  }

  const locals = workgroup?.map((size, axis) =>
    size > 1
      ? atom({ kind: "counter", least: fixed(0), most: fixed(size - 1) }, input("local", axis as Axis))
      : fixed(0),
  );

  function sumOfInput({ input: name, axis }: Expr & { kind: "input" }): Sum | undefined {
    if (!locals) return name === "id" ? atom({ kind: "id", axis }, input(name, axis)) : undefined;
    const group = atom({ kind: "id", axis }, input("group", axis));
    return name === "id"
      ? plus(times(group, fixed(workgroup![axis])), locals[axis])
      : name === "group"
        ? group
        : locals[axis];
  }

  function spell({ terms, constant: offset }: Sum, type: Scalar): Expr {
    const lateness = ([, ...factors]: readonly number[]): number =>
      Math.max(0, ...factors.filter((number) => atoms[number].kind === "counter" || atoms[number].kind === "op"));
    const parts = terms
      .toSorted((a, b) => lateness(a) - lateness(b))
      .map(([factor, ...factors]) =>
        [
          ...factors.map((number) => op("convert", type, facts[number].expr)),
          ...(factor === 1 ? [] : [constant(type, factor)]),
        ].reduce((a, b) => op("mul", type, a, b)),
      );
    if (offset !== 0 || parts.length === 0) parts.push(constant(type, offset));
    return parts.reduce((a, b) => op("add", type, a, b));
  }

  /** Of an operation that only acts at an edge: the operand that it gives elsewhere, and what that takes. */
  function awayFromEdge(name: Op, type: Scalar, [a, b]: readonly Sum[]): Guess | undefined {
    if (name === "abs") return { sum: a, needs: [a, ...within(a, type)] };
    if (name === "rem") {
      if (!isGrid || b.terms.length === 0 || follows(b, 0, 1, 2)) return undefined;
      // `(x + n) % n` adds the period only to keep clear of negative numbers.
      const less = minus(a, b);
      const sum = less.terms.length < a.terms.length ? less : a;
      return { sum, needs: [sum, moved(minus(b, sum), -1), ...within(a, type), ...within(b, type)] };
    }
    if (name !== "min" && name !== "max") return undefined;
    const [aMoves, bMoves] = [follows(a, 0, 1, 2), follows(b, 0, 1, 2)];
    const [index, bound] = (aMoves && bMoves ? rises(a) : aMoves) ? [a, b] : [b, a];
    if (inAllRows && type === "i32" && !follows(index, 0) && !follows(bound, 0, 1, 2)) return undefined;
    return {
      sum: index,
      needs: [name === "min" ? minus(bound, index) : minus(index, bound), ...within(a, type), ...within(b, type)],
    };
  }

  function apply(name: Op, type: Integer, sums: readonly Sum[]): Guess | undefined {
    const [a, b] = sums;
    const exactly = (sum: Sum): Guess => ({ sum, needs: [] });
    if (name === "convert") return exactly(a);
    if (name === "add") return exactly(plus(a, b));
    if (name === "sub") return exactly(minus(a, b));
    if (name === "neg") return exactly(minus(fixed(0), a));
    if (name === "mul") return exactly(times(a, b));
    if (name === "shl" && b.terms.length === 0) return exactly(times(a, fixed(2 ** (b.constant & 31))));
    if (!OPAQUE.has(name)) return undefined;
    const usual = sums.some((sum) => follows(sum, 0, 1, 2)) ? awayFromEdge(name, type, sums) : undefined;
    if (usual) return usual;
    const repeats = (name === "rem" || name === "and") && sums.some((sum) => follows(sum, 0));
    if (repeats || depthOf(sums) >= MOST_DEPTH) return undefined;
    const args = sums.map((sum, i) => spell(sum, name === "shr" && i === 1 ? "u32" : type));
    return exactly(atom({ kind: "op", type, op: name, args: sums }, op(name, type, ...args)));
  }

  /** Positions such as `x + 0.5`, which are a whole sum and some quarters. None of these gives -0. */
  function applyToFloats(name: Op, from: Scalar, sums: readonly Sum[]): Guess | undefined {
    const [a, b] = sums;
    const exactly = (sum: Sum): Guess => ({ sum, needs: within(sum, "f32") });
    const floor = { ...a, constant: Math.floor(a.constant) };
    if (name === "convert")
      return from === "f32" ? { sum: floor, needs: [a] } : { sum: a, needs: [...within(a, from), ...within(a, "f32")] };
    if (name === "floor") return exactly(floor);
    if (name === "add" || name === "sub") return exactly((name === "add" ? plus : minus)(a, b));
    if (name === "mul")
      return b.terms.length === 0 && b.constant > 0 && Number.isInteger(b.constant) ? exactly(times(a, b)) : undefined;
    const isClamp = (name === "min" || name === "max") && sums.some((sum) => follows(sum, 0, 1, 2));
    return isClamp ? awayFromEdge(name, "f32", sums) : undefined;
  }

  /** `x < 0 ? -x : x` and its kin give x. */
  function guessChoice([test, ...arms]: readonly Expr[]): Guess | undefined {
    const { outcomes: both, compared } = readTest(test);
    const guesses = arms.map(guess);
    const isCompared = (arm: Guess | undefined): boolean =>
      arm !== undefined &&
      follows(arm.sum, 0, 1, 2) &&
      compared.some(({ sum }) => JSON.stringify(sum) === JSON.stringify(arm.sum));
    const chosen = guesses.findIndex(isCompared);
    const needs = chosen < 0 ? undefined : both[1 - chosen];
    return needs && { sum: guesses[chosen]!.sum, needs: [...guesses[chosen]!.needs, ...needs] };
  }

  function guessOp({ op: name, type, args }: Expr & { kind: "op" }): Guess | undefined {
    if (name === "select") return guessChoice(args);
    const operands = args.map(guess);
    if (!operands.every((operand) => operand !== undefined)) return undefined;
    const sums = operands.map(({ sum }) => sum);
    const from = args[0].type;
    const result = isInteger(type) && isInteger(from) ? apply(name, type, sums) : applyToFloats(name, from, sums);
    return result && { sum: result.sum, needs: [...operands, result].flatMap(({ needs }) => needs) };
  }

  function guessFixed(expr: Expr): Guess | undefined {
    const value = inUniforms(expr, ofUniforms);
    return value && { sum: atom({ kind: "uniform", value }, value), needs: [] };
  }

  function define(variable: Variable, value: Expr): void {
    if (variable.type === "bool") tests.set(variable, readTest(value));
    else values.set(variable, guess(value));
    const whole = inUniforms(value, ofUniforms);
    if (whole) ofUniforms.set(variable, whole);
  }

  function guess(expr: Expr): Guess | undefined {
    const { type } = expr;
    if (type === "bool") return undefined;
    switch (expr.kind) {
      case "const":
        if (type === "f32" && !isQuarters(expr.value)) return undefined;
        return { sum: fixed(expr.value), needs: [] };
      case "ref":
        return values.get(expr.variable);
      case "uniform":
        if (type === "f32") return undefined;
        return { sum: atom({ kind: "uniform", value: expr }, expr), needs: [] };
      case "input": {
        const sum = sumOfInput(expr);
        return sum && { sum, needs: [] };
      }
      case "op": {
        const result = guessOp(expr) ?? guessFixed(expr);
        if (!result || result.sum.terms.length > MOST_TERMS) return undefined;
        const needs = [...new Set(result.needs)];
        const factors = [result.sum.constant, ...result.sum.terms.map(([factor]) => factor)];
        const isModest = needs.length <= MOST_NEEDS && factors.every((factor) => Math.abs(factor) <= LARGEST_FACTOR);
        return isModest ? { sum: result.sum, needs } : undefined;
      }
    }
  }

  function compare(name: Op, type: Scalar, [a, b]: readonly Guess[]): Outcomes {
    const given = [...a.needs, ...b.needs, ...within(a.sum, type), ...within(b.sum, type)];
    const [excess, shortfall] = [minus(a.sum, b.sum), minus(b.sum, a.sum)];
    const [atLeast, above, atMost, below] = [excess, moved(excess, -1), shortfall, moved(shortfall, -1)].map((sum) => [
      sum,
      ...given,
    ]);
    if (name === "lt") return [atLeast, below];
    if (name === "le") return [above, atMost];
    if (name === "gt") return [atMost, above];
    if (name === "ge") return [below, atLeast];
    // An id lies above a constant that marks an edge, and below a size that does. A counter passes it on either side.
    const signs = new Set(
      excess.terms.filter((term) => !follows({ terms: [term], constant: 0 }, 0, 1, 2)).map(([factor]) => factor > 0),
    );
    const differs = counts(excess) ? undefined : (signs.size > 0 ? signs.has(true) : rises(excess)) ? above : below;
    return name === "eq" ? [differs, undefined] : [undefined, differs];
  }

  function readTest(test: Expr): { outcomes: Outcomes; compared: readonly Guess[] } {
    const unknown = { outcomes: UNKNOWN, compared: [] };
    if (test.kind === "ref") return tests.get(test.variable) ?? unknown;
    if (test.kind !== "op") return unknown;
    const [first] = test.args;
    if (first.type === "f32") return unknown;
    if (first.type !== "bool") {
      const compared = test.args.map(guess);
      if (!compared.every((side) => side !== undefined) || compared.length !== 2) return unknown;
      return { outcomes: compare(test.op, first.type, compared), compared };
    }
    const parts = test.args.map(readTest);
    const compared = parts.flatMap((part) => part.compared).slice(0, MOST_TERMS);
    const [a, b] = parts.map((part) => part.outcomes);
    const both = (side: 0 | 1): Needs | undefined => a[side] && b[side] && [...new Set([...a[side], ...b[side]])];
    if (test.op === "not") return { outcomes: [a[1], a[0]], compared };
    if (test.op === "and") return { outcomes: [undefined, both(1)], compared };
    return test.op === "or" ? { outcomes: [both(0), undefined], compared } : unknown;
  }

  return {
    atoms,
    atom,
    guess,
    follows,
    spell,
    bind: (variable, value) => void values.set(variable, value),
    define,
    outcomes: (test) => readTest(test).outcomes,
  };
}
