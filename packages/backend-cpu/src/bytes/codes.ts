// Decoding keeps the order of 8-bit texels, so their `min` and `max` can be taken first, on the bytes themselves.
// Decoding then happens once at the end, or never, where the result is encoded again.
import { constant, mapBodies, mapOperands, op, ref, visitStmts } from "@texelate/dsl/backend";
import type { Body, Expr, Op, Span, Stmt, Variable } from "@texelate/dsl/backend";
import { createCurves, EXACT, type Curve } from "./curves.js";

/** Where the bytes of four neighbouring texels lie in a vector that was loaded from their texture. */
export interface Layout {
  readonly first: number;
  readonly step: 1 | 4;
}

/** A value that is a function of a byte. */
export interface Coded {
  /** An immutable u32. */
  readonly code: Expr;
  readonly curve: Curve;
  readonly layout: Layout;
  /** A variable may start at a value that no byte gives, such as -Infinity. It has that until `assigned` holds. */
  readonly start?: { readonly value: number; readonly assigned: Expr };
}

export interface Recoded {
  readonly body: Body;
  /** For each of the given results. */
  readonly results: readonly { readonly expr: Expr; readonly coded?: Coded }[];
  /** The mutable variables that now hold bytes. */
  readonly variables: ReadonlyMap<Variable, Layout>;
  /** Of the bytes that are compared. */
  readonly steps: ReadonlySet<Layout["step"]>;
}

type Kind = Pick<Coded, "curve" | "layout">;
type Extreme = "min" | "max";

const PREFERS: Partial<Record<Op, Extreme>> = { lt: "min", le: "min", gt: "max", ge: "max" };
/** Each round settles variables one step further from the texels. */
const MOST_ROUNDS = 8;

/** The channel that an expression takes from a word, as `(word >>> 8) & 255` does. */
export function fieldOf<Node>(
  node: Node,
  parts: (node: Node) => readonly [op?: string, operand?: Node, constant?: number],
): [word: Node, channel: number] | undefined {
  const [name, operand, number] = parts(node);
  if (name === "shr" && number === 24) return [operand!, 3];
  if (name !== "and" || number !== 255) return undefined;
  const [inner, word, count] = parts(operand!);
  return inner === "shr" && (count === 8 || count === 16) ? [word!, count / 8] : [operand!, 0];
}

const partsOf = (expr: Expr): [string?, Expr?, number?] =>
  expr.kind === "op" && expr.type === "u32" && expr.args[1]?.kind === "const"
    ? [expr.op, expr.args[0], expr.args[1].value]
    : [];

/** Undefined if no bytes are compared and no results wanted. With `loopsRun`, each loop is known to finish at least one trip. */
export function keepCodes(
  original: Body,
  span: Span,
  results: readonly Expr[] = [],
  loopsRun = false,
): Recoded | undefined {
  const curves = createCurves();
  /** The mutable variables that are hoped to hold bytes, and those that proved not to. */
  const hopes = new Map<Variable, Kind>();
  const refuted = new Set<Variable>();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const before = hopes.size + 2 * refuted.size;
    const recoded = attempt();
    if (hopes.size + 2 * refuted.size === before) return recoded.steps.size + results.length > 0 ? recoded : undefined;
  }
  return undefined;

  function attempt(): Recoded {
    const words = new Set<Variable>();
    const known = new Map<Variable, Coded>();
    const aliases = new Map<Variable, Expr>();
    const comparisons = new Map<Expr | Variable, { readonly prefers: Extreme; readonly sides: readonly Coded[] }>();
    const holders = new Map<
      Variable,
      Kind & { readonly code: Variable; readonly start?: { value: number; flag: Variable } }
    >();
    /** What each mutable variable was last read as, and those that are sure to have been assigned. */
    let current = new Map<Variable, Coded>();
    let assigned = new Set<Variable>();
    const steps = new Set<Layout["step"]>();
    let out: Stmt[] = [];

    function declare(value: Expr, mutable = false): Variable {
      const variable = { name: "code", type: value.type, mutable };
      out.push({ kind: "let", span, variable, value });
      return variable;
    }

    function spell(value: Coded | Expr): Expr {
      if (!("curve" in value)) return value;
      const { code, curve, start } = value;
      return start
        ? op("select", curve.type, start.assigned, curve.spell(code), constant(curve.type, start.value))
        : curve.spell(code);
    }

    function read(variable: Variable): Coded | undefined {
      const holder = holders.get(variable);
      if (holder && !current.has(variable)) {
        const { curve, layout, start } = holder;
        const code = ref(declare(ref(holder.code)));
        const isOpen = start && !assigned.has(variable);
        current.set(variable, {
          code,
          curve,
          layout,
          start: isOpen ? { value: start.value, assigned: ref(declare(ref(start.flag))) } : undefined,
        });
      }
      return known.get(variable) ?? current.get(variable);
    }

    function hope(value: Coded | Expr, { curve, layout }: Kind): void {
      const variable = !("curve" in value) && value.kind === "ref" && value.variable;
      if (!variable || !curve.rises) return;
      if (aliases.has(variable)) hope(aliases.get(variable)!, { curve, layout });
      else if (variable.mutable && !refuted.has(variable) && !hopes.has(variable))
        hopes.set(variable, { curve, layout });
    }

    function extreme(name: Extreme, [a, b]: readonly Coded[]): Coded | undefined {
      const { curve, layout } = a;
      const loses = ({ start }: Coded): boolean => !start || start.value < curve.table[0] === (name === "max");
      if (curve !== b.curve || !curve.rises || !loses(a) || !loses(b)) return undefined;
      if (a.start && b.start && a.start.value !== b.start.value) return undefined;
      steps.add(layout.step);
      const start = a.start &&
        b.start && { ...a.start, assigned: ref(declare(op("or", "bool", a.start.assigned, b.start.assigned))) };
      return { code: ref(declare(op(name, "u32", a.code, b.code))), curve, layout, start };
    }

    /** `a < b ? a : b` and its kin. */
    function choice(test: Expr, yes: Coded, no: Coded): Coded | undefined {
      const { prefers, sides = [] } = comparisons.get(test.kind === "ref" ? test.variable : test) ?? {};
      const [left, right] = [0, 1].map((side) =>
        [yes, no].findIndex(({ code, curve }) => code === sides[side]?.code && curve === sides[side].curve),
      );
      if (left + right !== 1 || left < 0 || right < 0) return undefined;
      return extreme(left === 0 ? prefers! : prefers === "min" ? "max" : "min", [yes, no]);
    }

    function either(test: Expr, [a, b]: readonly Coded[]): Coded | undefined {
      if (a.curve !== b.curve || (a.start && b.start && a.start.value !== b.start.value)) return undefined;
      const pick = (yes: Expr, no: Expr): Expr => ref(declare(op("select", yes.type, test, yes, no)));
      const [yes, no] = [a, b].map(({ start }) => start?.assigned ?? constant("bool", 1));
      const start = a.start ?? b.start;
      return { ...a, code: pick(a.code, b.code), start: start && { ...start, assigned: pick(yes, no) } };
    }

    function operate(expr: Expr & { kind: "op" }): Coded | Expr {
      const [word, channel] = fieldOf(expr as Expr, partsOf) ?? [];
      if (word?.kind === "ref" && words.has(word.variable))
        return { code: ref(declare(expr)), curve: curves.identity, layout: { first: channel!, step: 4 } };
      const { op: name, type } = expr;
      const args = expr.args.map(evaluate);
      const coded = args.filter((arg) => "curve" in arg);
      const rebuilt = (): Expr => ({ ...expr, args: args.map(spell) });
      if (coded.length === 0) return rebuilt();
      const [first] = coded;
      if (name === "min" || name === "max" || PREFERS[name]) for (const arg of args) hope(arg, first);
      const isUnary =
        EXACT.has(name) &&
        args.every((arg) => ("curve" in arg ? arg.code === first.code && !arg.start : arg.kind === "const"));
      const curve =
        isUnary &&
        curves.apply(
          name,
          type,
          args.map((arg) => ("curve" in arg ? arg.curve : arg)),
        );
      if (curve) return { ...first, curve };
      if (coded.length !== 2) return rebuilt();
      if (name === "min" || name === "max") return extreme(name, coded) ?? rebuilt();
      if (name === "select")
        return choice(args[0] as Expr, coded[0], coded[1]) ?? either(args[0] as Expr, coded) ?? rebuilt();
      const result = rebuilt();
      if (PREFERS[name]) comparisons.set(result, { prefers: PREFERS[name], sides: coded });
      return result;
    }

    function evaluate(expr: Expr): Coded | Expr {
      return expr.kind === "op" ? operate(expr) : (expr.kind === "ref" && read(expr.variable)) || expr;
    }

    /** Undefined if the variable cannot hold this value as a byte. */
    function codeFor({ curve }: Kind, value: Coded | Expr): Expr | undefined {
      if ("curve" in value) return value.curve === curve ? value.code : undefined;
      const code = value.kind === "const" ? curve.table.findIndex((entry) => Object.is(entry, value.value)) : -1;
      return code < 0 ? undefined : constant("u32", code);
    }

    function refute(variable: Variable): void {
      hopes.delete(variable);
      refuted.add(variable);
    }

    function declareHolder(variable: Variable, kind: Kind, value: Coded | Expr): void {
      const code = "curve" in value && value.start ? undefined : codeFor(kind, value);
      if (code) return void holders.set(variable, { ...kind, code: declare(code, true) });
      const start = "curve" in value || value.kind !== "const" ? NaN : value.value;
      const isBelow = start < kind.curve.table[0];
      if (!isBelow && !(start > kind.curve.table[255])) refute(variable);
      const flag = declare(constant("bool", 0), true);
      holders.set(variable, {
        ...kind,
        code: declare(constant("u32", isBelow ? 0 : 255), true),
        start: { value: start, flag },
      });
    }

    function assign(stmt: Stmt & { kind: "assign" }, value: Coded | Expr): void {
      const holder = holders.get(stmt.variable)!;
      const [code, start] = [codeFor(holder, value), "curve" in value ? value.start : undefined];
      // A value that is not known to be a byte may be one in the next round, once other hopes are in place.
      if (!code || (start && start.value !== holder.start?.value)) failures.add(stmt.variable);
      out.push({ ...stmt, variable: holder.code, value: code ?? constant("u32", 0) });
      if (holder.start)
        out.push({ ...stmt, variable: holder.start.flag, value: start?.assigned ?? constant("bool", 1) });
      current.delete(stmt.variable);
      if (start) assigned.delete(stmt.variable);
      else assigned.add(stmt.variable);
    }

    function nested(stmt: Stmt): Stmt {
      const changed = new Set<Variable>();
      visitStmts([stmt], (inner) => inner.kind === "assign" && changed.add(inner.variable));
      const outside = new Set([...assigned].filter((variable) => !changed.has(variable)));
      const result = mapBodies(stmt, (body) => {
        [current, assigned] = [new Map(), new Set(outside)];
        return rewrite(body);
      });
      current = new Map();
      if (!(loopsRun && stmt.kind === "loop")) assigned = outside;
      return result;
    }

    function statement(stmt: Stmt): void {
      if (stmt.kind !== "let" && stmt.kind !== "assign") {
        const own = mapOperands(stmt, (operand) => spell(evaluate(operand)));
        const result = "body" in own || own.kind === "if" ? nested(own) : own;
        out.push(result);
        if (stmt.kind !== "rawLoad") return;
        const [texel] = stmt.results;
        if (stmt.bytes === 4) words.add(texel);
        if (stmt.bytes === 1)
          known.set(texel, { code: ref(texel), curve: curves.identity, layout: { first: 0, step: 1 } });
        return;
      }
      const { variable } = stmt;
      const value = evaluate(stmt.value);
      if (stmt.kind === "assign" && holders.has(variable)) return assign(stmt, value);
      if (stmt.kind === "let" && hopes.has(variable)) return declareHolder(variable, hopes.get(variable)!, value);
      if (!variable.mutable && "curve" in value) return void known.set(variable, value);
      const spelled = spell(value);
      if (!variable.mutable && spelled.kind === "ref") aliases.set(variable, spelled);
      if (!variable.mutable && comparisons.has(spelled)) comparisons.set(variable, comparisons.get(spelled)!);
      // A variable that only passes a byte on to the outside of a loop.
      if (stmt.kind === "assign" && "curve" in value && steps.size > 0) hope(ref(variable), value);
      out.push({ ...stmt, value: spelled });
    }

    function rewrite(body: Body): Body {
      const outer = out;
      const inner = (out = []);
      body.forEach(statement);
      out = outer;
      return inner;
    }

    const failures = new Set<Variable>();
    const hoped = hopes.size;
    original.forEach(statement);
    const values = results.map(evaluate);
    if (hopes.size <= hoped) failures.forEach(refute);
    return {
      body: out,
      results: values.map((value) => ({ expr: spell(value), coded: "curve" in value ? value : undefined })),
      variables: new Map([...holders.values()].map(({ code, layout }) => [code, layout])),
      steps,
    };
  }
}
