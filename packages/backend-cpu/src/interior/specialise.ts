// Most ids lie far from every edge. There no index needs clamping or checking, and a test of bounds always goes one
// way. This makes a copy of the kernel that assumes so, and lists its assumptions for `search.ts` to check.
import {
  constant,
  costOf,
  entryOf,
  mapBodies,
  mapExpr,
  mapOperands,
  op,
  ref,
  removeDeadCode,
  usageOf,
  visitExprs,
  visitStmts,
} from "@texelate/dsl/backend";
import type { Body, Expr, Program, Stmt, Variable } from "@texelate/dsl/backend";
import type { Assumptions } from "./search.js";
import { atomsOf, fixed, minus, moved, plus, type Atom, type Sum } from "./sums.js";
import { createSymbols, within, type Guess, type Needs } from "./symbols.js";

type Of<Kind extends Stmt["kind"]> = Extract<Stmt, { kind: Kind }>;

/** How an access moves with the ids. */
export interface Reach {
  readonly stores: boolean;
  readonly isTexel: boolean;
  readonly inLoop: boolean;
  /** Along x: it stays, moves by a small constant, or moves by a large one or by one that is only known at the launch. */
  readonly across: "none" | "constant" | "variable" | "unknown";
  readonly followsRows: boolean;
  readonly index: Expr;
  /** What the next row adds to the index, where that is a constant. */
  readonly down?: number;
}

export interface Interior {
  readonly program: Program;
  readonly assumptions: Assumptions;
  readonly reaches: readonly Reach[];
}

interface Counting {
  readonly counter: Variable;
  readonly exit: Of<"if">;
  readonly test: Expr & { kind: "op" };
  readonly advance: Of<"assign">;
  readonly step: number;
}

/** In words or bytes. Lanes this far apart share no cache line, and are taken to be in different rows. */
const LONG_STRIDE = 128;

/** It says no more than that nothing wraps, or that a size is not negative. */
const isLoose = ({ terms, constant: slack }: Sum): boolean =>
  slack >= 2 ** 30 || (slack >= 0 && terms.every(([factor]) => factor > 0));

const isRefTo = (expr: Expr, variable: Variable): boolean => expr.kind === "ref" && expr.variable === variable;

/** A loop that starts by comparing its counter with a bound, and adds a constant to it once in each trip. */
function countingOf({ label, body }: Of<"loop">): Counting | undefined {
  const exit = body.find((stmt) => stmt.kind !== "let");
  if (exit?.kind !== "if" || exit.no.length > 0 || exit.yes[0]?.kind !== "break" || exit.yes[0].label !== label)
    return undefined;
  const { test } = exit;
  if (test.kind !== "op" || test.args[0].kind !== "ref") return undefined;
  const counter = test.args[0].variable;
  const assignments: Of<"assign">[] = [];
  visitStmts(body, (stmt) => stmt.kind === "assign" && stmt.variable === counter && assignments.push(stmt));
  const [advance] = assignments;
  if (assignments.length !== 1 || !body.includes(advance)) return undefined;
  // The trip may use the next value too, which then has a name.
  const named = body.find(
    (stmt) => stmt.kind === "let" && !stmt.variable.mutable && isRefTo(advance.value, stmt.variable),
  );
  const next = named?.kind === "let" ? named.value : advance.value;
  if (next.kind !== "op" || next.op !== "add") return undefined;
  const [from, step] = next.args;
  if (!isRefTo(from, counter) || step.kind !== "const") return undefined;
  const ends = step.value > 0 ? ["gt", "ge"] : ["lt", "le"];
  return ends.includes(test.op) ? { counter, exit, test, advance, step: step.value } : undefined;
}

/** Undefined for a kernel that calls helpers, which all copies of it would have to share. With `inAllRows` the clamps
 * of rows stay, which costs little as the lanes share a row, and leaves the top and the bottom in the interior. */
export function specialise(program: Program, inAllRows = true): Interior | undefined {
  if (program.checked || usageOf(program).statements.has("call")) return undefined;
  let isGrid = program.kind === "texels";
  visitExprs(program.body, (expr) => (isGrid ||= expr.kind === "input" && expr.axis > 0));
  const symbols = createSymbols(isGrid, inAllRows, program.workgroup);
  const { guess, follows, spell } = symbols;
  /** The strictest for each list of terms. */
  const conditions = new Map<string, Sum>();
  const assumed = new Set<Sum>();
  const reaches: Reach[] = [];
  let loops = 0;

  const isImplied = (need: Sum): boolean =>
    need.terms.length === 0
      ? need.constant >= 0
      : (conditions.get(need.terms.join(";"))?.constant ?? Infinity) <= need.constant;

  function assume(needs: Needs): void {
    for (const need of needs) {
      if (!assumed.has(need) && !isImplied(need)) conditions.set(need.terms.join(";"), need);
      assumed.add(need);
    }
  }

  /** A choice of values, such as a texel or the border's colour, is no reason for a new assumption. */
  function decide(expr: Expr): Expr {
    if (expr.kind !== "op") return expr;
    // A filter's weight, at a position that has the same fraction for every id.
    const weight = expr.op === "sub" && expr.type === "f32" ? guess(expr) : undefined;
    if (weight?.sum.terms.length === 0) {
      assume(weight.needs);
      return constant("f32", weight.sum.constant);
    }
    if (expr.op !== "select") return expr;
    const outcomes = symbols.outcomes(expr.args[0]);
    const isSettled = (needs: Needs): boolean =>
      needs.some((need) => follows(need, 0, 1, 2)) && needs.every((need) => isImplied(need) || isLoose(need));
    const outcome = outcomes.findIndex((needs) => needs && isSettled(needs));
    if (outcome < 0) return expr;
    assume(outcomes[outcome]!);
    return expr.args[2 - outcome];
  }

  /** The id, or the id over a power of two, whose lanes `spread.ts` can tell. */
  function isStretched(atom: Atom): boolean {
    if (atom.kind !== "op") return true;
    const [{ terms }, by] = atom.args;
    if (atom.op !== "shr" || by.terms.length > 0 || terms.length !== 1) return false;
    return terms[0].length === 2 && terms[0][0] === 1 && symbols.atoms[terms[0][1]].kind === "id";
  }

  function index(expr: Expr, { kind }: Stmt): Expr {
    const access = {
      stores: kind !== "load" && kind !== "rawLoad",
      isTexel: kind.startsWith("raw"),
      inLoop: loops > 0,
    };
    const guessed = guess(expr);
    if (!guessed) {
      reaches.push({ ...access, across: "unknown", followsRows: true, index: expr });
      return expr;
    }
    const { sum, needs } = guessed;
    const moving = sum.terms.filter((term) => follows({ terms: [term], constant: 0 }, 0));
    const isPlain = atomsOf({ terms: moving, constant: 0 }).every((number) => isStretched(symbols.atoms[number]));
    const across =
      moving.length === 0
        ? "none"
        : !isPlain
          ? "unknown"
          : moving.every((term) => term.length === 2 && Math.abs(term[0]) < LONG_STRIDE)
            ? "constant"
            : "variable";
    const [[factor, ...factors] = [0], ...others] = sum.terms.filter((term) =>
      follows({ terms: [term], constant: 0 }, 1),
    );
    const isSteady = others.length === 0 && factors.length === 1 && symbols.atoms[factors[0]].kind === "id";
    const spelled = spell(sum, expr.type);
    reaches.push({
      ...access,
      across,
      followsRows: follows(sum, 1),
      index: spelled,
      down: isSteady ? factor : undefined,
    });
    assume(needs);
    return spelled;
  }

  function unguarded(guard: Expr | undefined): Expr | undefined {
    const needs = guard && symbols.outcomes(guard)[1];
    if (!needs) return guard;
    assume(needs);
    return undefined;
  }

  /** The arm with more to do is taken to be the usual one, and leaving to be rare. */
  function branch(stmt: Of<"if">): Body {
    const weigh = (body: Body): number => costOf({ body }) - Number(body.at(-1)?.kind === "break");
    const outcomes = symbols.outcomes(stmt.test);
    const isUsual = outcomes.some(Boolean) && weigh(stmt.yes) > weigh(stmt.no);
    const needs = outcomes[Number(isUsual)];
    if (!needs?.some((need) => follows(need, 0, 1, 2))) return [mapBodies(stmt, rewrite)];
    assume(needs);
    return rewrite(isUsual ? stmt.yes : stmt.no);
  }

  /** A loop from `x - r` to `x + r` gets a counter from 0 to `2 * r`, on which all lanes agree. */
  function count(
    loop: Of<"loop">,
    { counter, exit, test, advance, step }: Counting,
    first: Guess | undefined,
  ): Body | undefined {
    const { span } = loop;
    const exitAt = loop.body.indexOf(exit);
    for (const stmt of loop.body.slice(0, exitAt))
      if (stmt.kind === "let" && !stmt.variable.mutable) symbols.define(stmt.variable, stmt.value);
    const bound = guess(test.args[1]);
    if (!first || !bound) return undefined;
    const length = minus(bound.sum, first.sum);
    if (follows(length, 0)) return undefined;
    const origin = follows(first.sum, 0, 1, 2) && !follows(length, 1, 2) ? first.sum : fixed(0);
    const type = origin.terms.length > 0 ? "i32" : counter.type;
    const [from, to] = [minus(first.sum, origin), minus(bound.sum, origin)];
    const last = moved(to, test.op === "ge" ? -1 : test.op === "le" ? 1 : 0);
    assume([...first.needs, ...bound.needs]);
    for (const [end, shift] of [
      [from, 0],
      [to, 0],
      [last, step],
    ] as const) {
      assume([...within(moved(end, shift), type), ...within(plus(moved(end, shift), origin), counter.type)]);
    }

    const own: Variable = { name: counter.name, type, mutable: true };
    const trip: Variable = { ...own, mutable: false };
    const [least, most] = step > 0 ? [from, last] : [last, from];
    const sum = plus(origin, symbols.atom({ kind: "counter", least, most }, ref(trip)));
    const advanceAt = loop.body.indexOf(advance);
    symbols.bind(counter, { sum, needs: [] });
    const inside = rewrite(loop.body.slice(exitAt + 1, advanceAt));
    symbols.bind(counter, undefined);
    const isOver = op(test.op, "bool", ref(own), spell(to, type));
    // V8 hoists code out of a loop only if it comes before the exit.
    const body: Body = [
      ...loop.body.slice(0, exitAt),
      { kind: "let", span, variable: trip, value: ref(own) },
      ...inside,
      advance,
      { ...advance, variable: own, value: op("add", type, ref(trip), constant(type, step)) },
      ...rewrite(loop.body.slice(advanceAt + 1)),
      { ...exit, test: isOver },
    ];
    return [
      { kind: "let", span, variable: own, value: spell(from, type) },
      { ...exit, test: op("not", "bool", isOver), yes: [{ ...loop, body }] },
    ];
  }

  function rewrite(body: Body): Body {
    /** What this list has put in mutable variables, until something may have changed them. */
    const untouched = new Map<Variable, Guess | undefined>();
    return body.flatMap((original): Stmt | Body => {
      const stmt = mapOperands(original, (operand) => mapExpr(operand, decide));
      const result = statement(stmt, untouched);
      visitStmts([stmt], (inner) => inner.kind === "assign" && untouched.delete(inner.variable));
      if ("variable" in stmt && stmt.variable.mutable) untouched.set(stmt.variable, guess(stmt.value));
      return result;
    });
  }

  function statement(stmt: Stmt, untouched: Map<Variable, Guess | undefined>): Stmt | Body {
    switch (stmt.kind) {
      case "let":
        if (!stmt.variable.mutable) symbols.define(stmt.variable, stmt.value);
        return stmt;
      case "if":
        return branch(stmt);
      case "loop": {
        const counting = countingOf(stmt);
        loops++;
        const rewritten = counting && count(stmt, counting, untouched.get(counting.counter));
        const result = rewritten ?? mapBodies(stmt, rewrite);
        loops--;
        return result;
      }
      case "load":
      case "store":
      case "atomic":
        // Often only some of a group's threads come here, which its bounds would then rule out for all.
        if (program.workgroup && stmt.memory.space !== "device") return stmt;
        return { ...stmt, index: index(stmt.index, stmt), guard: unguarded(stmt.guard) };
      case "rawLoad":
      case "rawStore":
        return { ...stmt, offset: index(stmt.offset, stmt) };
      default:
        return mapBodies(stmt, rewrite);
    }
  }

  const { body } = removeDeadCode({ ...entryOf(program), body: rewrite(program.body) });
  return {
    program: { ...program, body },
    assumptions: {
      atoms: symbols.atoms,
      conditions: [...conditions.values()],
      ofGroups: program.workgroup !== undefined,
    },
    reaches,
  };
}
