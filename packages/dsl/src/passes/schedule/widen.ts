// Joins the accesses of four consecutive, aligned words into one. It takes flattened code.
import { constant, op, ref } from "../../ir/build.js";
import type { Body, Expr, Stmt, Variable } from "../../ir/nodes.js";
import { mapBodies, operandsOf } from "../../ir/walk.js";
import { visitVariables } from "../analysis.js";

const WIDTH = 4;
/** How many definitions deep an index is searched for a proof of its alignment. */
const PROOF_DEPTH = 6;

type Load = Stmt & { kind: "load" };
type Store = Stmt & { kind: "store" };

function isSingleWord(stmt: Stmt): stmt is Load | Store {
  if (stmt.kind !== "load" && stmt.kind !== "store") return false;
  return stmt.memory.space === "device" && (stmt.kind === "load" ? stmt.results : stmt.values).length === 1;
}

/** Where some word is out of range, the accesses stay apart. */
function join(parts: readonly (Load | Store)[]): Body {
  const [first] = parts;
  const { span } = first;
  const test = parts.reduce((all, { guard }) => (guard ? op("and", "bool", all, guard) : all), constant("bool", 1));
  const whole = { ...first, guard: undefined, aligned: true };
  if (whole.kind === "store") {
    const wide = { ...whole, values: parts.flatMap((part) => (part as Store).values) };
    return test.kind === "const" ? [wide] : [{ kind: "if", span, test, yes: [wide], no: parts }];
  }
  const results = parts.flatMap((part) => (part as Load).results);
  if (test.kind === "const") return [{ ...whole, results }];

  const words = results.map((result): Variable => ({ ...result, mutable: true }));
  const loadInto = (load: Load, targets: readonly Variable[]): Body => {
    const loaded = targets.map((target) => ({ ...target, mutable: false }));
    const assigns = targets.map((variable, i): Stmt => ({ kind: "assign", span, variable, value: ref(loaded[i]) }));
    return [{ ...load, results: loaded }, ...assigns];
  };
  const apart = parts.flatMap((part, i) => loadInto(part as Load, [words[i]]));
  return [
    ...words.map((variable): Stmt => ({ kind: "let", span, variable, value: constant(variable.type, 0) })),
    { kind: "if", span, test, yes: loadInto(whole, words), no: apart },
    ...results.map((variable, i): Stmt => ({ kind: "let", span, variable, value: ref(words[i]) })),
  ];
}

export function widen(flat: Body): Body {
  const definitions = new Map<Variable, Expr>();

  /** Looks through variables, and conversions between integer types. */
  function source(expr: Expr): Expr {
    const value = (expr.kind === "ref" && definitions.get(expr.variable)) || expr;
    return value.kind === "op" && value.op === "convert" && value.args[0].type !== "f32"
      ? source(value.args[0])
      : value;
  }

  function isAligned(expr: Expr, depth = PROOF_DEPTH): boolean {
    const value = source(expr);
    if (value.kind === "const") return value.value % WIDTH === 0;
    if (value.kind !== "op" || depth === 0) return false;
    const aligned = (arg: Expr): boolean => isAligned(arg, depth - 1);
    return value.op === "mul" ? value.args.some(aligned) : value.op === "add" && value.args.every(aligned);
  }

  function split(index: Expr): [base: Expr, offset: number] {
    const value = source(index);
    const hasOffset = value.kind === "op" && value.op === "add" && value.args[1].kind === "const";
    return hasOffset ? [source(value.args[0]), (value.args[1] as Expr & { kind: "const" }).value] : [value, 0];
  }

  function continues(run: readonly (Load | Store)[], next: Load | Store): boolean {
    const [[base, start], [nextBase, offset]] = [split(run[0].index), split(next.index)];
    return (
      next.kind === run[0].kind && next.memory === run[0].memory && nextBase === base && offset === start + run.length
    );
  }

  function widenBody(body: Body): Body {
    const out: Stmt[] = [];
    // The run waits, while the `let`s that compute its next index or value go ahead of it.
    const run: (Load | Store)[] = [];
    const needsRun = (stmt: Stmt): boolean => {
      const loaded = run.flatMap((part) => (part.kind === "load" ? part.results : []));
      let needs = false;
      for (const operand of operandsOf(stmt))
        visitVariables(operand, (variable) => (needs ||= loaded.includes(variable)));
      return needs;
    };
    for (const stmt of body) {
      if (stmt.kind === "let" && !stmt.variable.mutable && stmt.value.kind === "op")
        definitions.set(stmt.variable, stmt.value);
      const extendsRun = run.length > 0 && isSingleWord(stmt) && continues(run, stmt);
      if (run.length > 0 && (needsRun(stmt) || !(extendsRun || stmt.kind === "let"))) out.push(...run.splice(0));
      if (isSingleWord(stmt) && (run.length > 0 || isAligned(stmt.index))) run.push(stmt);
      else out.push(mapBodies(stmt, widenBody));
      if (run.length === WIDTH) out.push(...join(run.splice(0)));
    }
    return out.concat(run);
  }

  return widenBody(flat);
}
