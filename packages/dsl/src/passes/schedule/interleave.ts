// Runs several ids in one thread, in lockstep, as a GPU would run them in several. Branches and loops that
// go the same way for all of them stay single, so the copies share work and their loads overlap.
import type { Axis, Body, Expr, Label, Memory, Stmt, Triple, Variable } from "../../ir/nodes.js";
import type { Program } from "../../ir/program.js";
import { bodiesOf, declaredBy, mapBodies, mapExpr, mapOperands, operandsOf, visitExpr } from "../../ir/walk.js";
import { append, hasEffect, isStableRead, reachable } from "../analysis.js";
import { createCloner } from "../clone.js";

type Node = Stmt | Variable | Label | Memory;

/** The statements of the entry body that ids which differ along these axes must each run for themselves. */
export function findVarying(program: Program, axes: readonly Axis[]): ReadonlySet<Node> {
  const roots: Node[] = [];
  const affects = new Map<Node, Node[]>();

  function link(stmt: Stmt, parent?: Stmt): void {
    if (parent) append(affects, parent, stmt);
    for (const operand of operandsOf(stmt)) {
      visitExpr(operand, (expr) => {
        if (expr.kind === "ref") append(affects, expr.variable, stmt);
        else if (expr.kind === "input" && axes.includes(expr.axis)) roots.push(stmt);
      });
    }
    for (const variable of declaredBy(stmt)) append(affects, stmt, variable);
    if ("variable" in stmt || "label" in stmt) {
      // A variable and all its assignments vary together, and so do a loop and all its exits.
      const shared = "variable" in stmt ? stmt.variable : stmt.label;
      append(affects, stmt, shared);
      append(affects, shared, stmt);
    } else if (hasEffect(stmt) || stmt.kind === "call" || ("memory" in stmt && !isStableRead(stmt, program))) {
      roots.push(stmt);
    }
    for (const body of bodiesOf(stmt)) for (const inner of body) link(inner, stmt);
  }

  for (const stmt of program.body) link(stmt);
  return reachable(roots, affects);
}

/** The entry body for all these ids, which differ only along `axes`. It must read no input but `id`. */
export function interleave(program: Program, ids: readonly Triple<Expr>[], axes: readonly Axis[]): Body {
  const varying = findVarying(program, axes);
  const copies = ids.map((id) => createCloner((input) => id[input.axis]));
  const weave = (body: Body): Body =>
    body.flatMap((stmt) =>
      varying.has(stmt) ? copies.map((copy) => copy.stmt(stmt)) : mapBodies(withId(stmt), weave),
    );
  const withId = (stmt: Stmt): Stmt =>
    mapOperands(stmt, (operand) => mapExpr(operand, (expr) => (expr.kind === "input" ? ids[0][expr.axis] : expr)));
  return weave(program.body);
}
