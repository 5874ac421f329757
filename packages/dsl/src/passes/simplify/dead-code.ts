import { op } from "../../ir/build.js";
import type { Body, Func, Label, Memory, Stmt, Variable } from "../../ir/nodes.js";
import { bodiesOf, declaredBy, mapBodies, operandsOf } from "../../ir/walk.js";
import { append, hasEffect, reachable, visitVariables } from "../analysis.js";

type Node = Stmt | Variable | Memory | Label;

/** Keeps effects, results, and all that they need. A loop that nothing needs is taken to end. */
export function removeDeadCode(func: Func): Func {
  const roots: Node[] = [];
  const needs = new Map<Node, Node[]>();

  function link(body: Body, parent?: Stmt): void {
    for (const stmt of body) {
      const own: Node[] = parent ? [parent] : [];
      needs.set(stmt, own);
      if (hasEffect(stmt)) roots.push(stmt);
      for (const operand of operandsOf(stmt)) visitVariables(operand, (variable) => own.push(variable));
      for (const variable of declaredBy(stmt)) append(needs, variable, stmt);
      if (stmt.kind === "assign") append(needs, stmt.variable, stmt);
      else if (stmt.kind === "break") append(needs, stmt.label, stmt);
      else if ("label" in stmt) own.push(stmt.label);
      else if (stmt.kind === "load") own.push(stmt.memory);
      else if ("memory" in stmt) append(needs, stmt.memory, stmt);
      for (const inner of bodiesOf(stmt)) link(inner, stmt);
    }
  }

  link(func.body);
  for (const result of func.results) visitVariables(result, (variable) => roots.push(variable));
  const live = reachable(roots, needs);

  function tidy(stmt: Stmt): Stmt {
    if (stmt.kind !== "if" || stmt.yes.length > 0) return stmt;
    return { ...stmt, test: op("not", "bool", stmt.test), yes: stmt.no, no: [] };
  }
  const sweep = (body: Body): Body => body.filter((stmt) => live.has(stmt)).map((stmt) => tidy(mapBodies(stmt, sweep)));
  return { ...func, body: sweep(func.body) };
}
