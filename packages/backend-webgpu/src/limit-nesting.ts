// WGSL compilers refuse deep nesting, which a long `else if` chain or `switch` reaches. In a function that is too
// deep, the outer branches and blocks become a flat list of statements, each under a flag that says whether it runs.
import {
  bodiesOf,
  constant,
  declaredBy,
  diagnosticError,
  mapBodies,
  mapFunctions,
  mapStmts,
  op,
  ref,
  type Body,
  type Expr,
  type Label,
  type Program,
  type Stmt,
  type Variable,
} from "@texelate/dsl/backend";

/** In Dawn's units. It allows 127, and later passes and the printer add a few. */
const DEEPEST = 110;
/** Statements no deeper than this keep their shape. */
const SHALLOW = 16;

/** A branch or block that is being flattened. Its flag holds while control is inside it. */
interface Region {
  readonly flag: Variable;
  readonly label?: Label;
}

const depths = new WeakMap<Stmt, number>();

function depthOf(stmt: Stmt): number {
  const bodies = bodiesOf(stmt);
  if (bodies.length === 0) return 0;
  if (!depths.has(stmt)) depths.set(stmt, (stmt.kind === "block" ? 3 : 2) + Math.max(...bodies.map(deepestOf)));
  return depths.get(stmt)!;
}

function deepestOf(body: Body): number {
  return body.reduce((most, stmt) => Math.max(most, depthOf(stmt)), 0);
}

/** A break out of flattened regions lowers their flags, and leaves only this statement. */
function redirectBreaks(stmt: Stmt, regions: readonly Region[]): Body {
  const label = { name: "skip" };
  let redirected = false;
  const body = mapStmts([stmt], (inner) => {
    const outermost = inner.kind === "break" ? regions.findIndex((region) => region.label === inner.label) : -1;
    if (outermost < 0) return inner;
    redirected = true;
    const { span } = inner;
    const lower = ({ flag }: Region): Stmt => ({ kind: "assign", span, variable: flag, value: constant("bool", 0) });
    return [...regions.slice(outermost).map(lower), { kind: "break", span, label }];
  });
  return redirected ? [{ kind: "block", span: stmt.span, label, body }] : body;
}

function guarded(stmt: Stmt, regions: readonly Region[]): Body {
  // Declarations have no effect, so they may always run.
  if (regions.length === 0 || stmt.kind === "let" || stmt.kind === "array") return [stmt];
  const { span } = stmt;
  const when = (yes: Body): Stmt => ({ kind: "if", span, test: ref(regions.at(-1)!.flag), yes, no: [] });
  if (!("results" in stmt)) return [when(redirectBreaks(stmt, regions))];
  // Results must outlive the guard.
  const results = declaredBy(stmt).map((result) => ({ ...result }));
  const carriers = results.map((result) => ({ ...result, mutable: true }));
  return [
    ...carriers.map((variable): Stmt => ({ kind: "let", span, variable, value: constant(variable.type, 0) })),
    when([
      { ...stmt, results },
      ...carriers.map((variable, i): Stmt => ({ kind: "assign", span, variable, value: ref(results[i]) })),
    ]),
    ...stmt.results.map((variable, i): Stmt => ({ kind: "let", span, variable, value: ref(carriers[i]) })),
  ];
}

function flatten(body: Body, regions: readonly Region[]): Body {
  const running = regions.length === 0 ? constant("bool", 1) : ref(regions.at(-1)!.flag);
  return body.flatMap((stmt) => {
    const open = (name: string, value: Expr): Stmt & { variable: Variable } => ({
      kind: "let",
      span: stmt.span,
      variable: { name, type: "bool", mutable: true },
      value,
    });
    if (depthOf(stmt) <= SHALLOW) return guarded(stmt, regions);
    if (stmt.kind === "block") {
      const inside = open(`in_${stmt.label.name}`, running);
      return [inside, ...flatten(stmt.body, [...regions, { flag: inside.variable, label: stmt.label }])];
    }
    if (stmt.kind !== "if")
      return guarded(
        mapBodies(stmt, (inner) => flatten(inner, [])),
        regions,
      );
    const yes = open("taken", op("and", "bool", running, stmt.test));
    const no = open("otherwise", op("and", "bool", running, op("not", "bool", ref(yes.variable))));
    return [
      yes,
      no,
      ...flatten(stmt.yes, [...regions, { flag: yes.variable }]),
      ...flatten(stmt.no, [...regions, { flag: no.variable }]),
    ];
  });
}

export function limitNesting(program: Program): Program {
  return mapFunctions(program, (func) => {
    if (deepestOf(func.body) <= DEEPEST) return func;
    const body = flatten(func.body, []);
    const culprit = body.find((stmt) => depthOf(stmt) > DEEPEST);
    if (!culprit) return { ...func, body };
    throw diagnosticError({
      code: "limit",
      message: "The loops from here on are nested more deeply than WebGPU allows",
      span: culprit.span,
      fix: "merge some of them into one loop.",
    });
  });
}
