// Finds what can differ between the four lanes of a vector: values, branches, and the places where lanes wait.
import { declaredBy, entryOf, functionsOf, operandsOf, visitExpr } from "@texelate/dsl/backend";
import type { Body, Expr, Func, Label, Program, Stmt, Variable } from "@texelate/dsl/backend";

export interface Divergence {
  /** A variable that lanes disagree on, an `if` that splits them, or a label that some reach before others. */
  varies(subject: Variable | Stmt | Label): boolean;
  resultVaries(func: Func, index: number): boolean;
  /** Waiting lanes will read this assignment's variable again, so their values must be kept. */
  mustBlend(assignment: Stmt): boolean;
  /** A `break` inside this `if`, block or loop takes some lanes to a label outside it, where they wait. */
  isLeft(construct: Stmt): boolean;
}

/** A branch of an `if`, a block or a loop. */
interface Region {
  readonly stmt: Stmt;
  /** What varies if lanes wait outside the region while others run in it. */
  readonly subject: Stmt | Label;
  end: number;
}

interface Extent {
  /** How many regions surround the declaration. */
  readonly depth: number;
  lastRead: number;
  /** The outermost loop that reads it and does not declare it, of those that read it last. */
  carriedBy?: Region;
}

export function analyseDivergence(
  program: Program,
  inputVaries: (input: Expr & { kind: "input" }) => boolean,
): Divergence {
  const LANE = {};
  /** If a key varies, so do its values. */
  const dependents = new Map<object, object[]>();
  const results = new Map<Func, object[]>();
  const extents = new Map<Variable, Extent>();
  const assignments = new Map<Stmt & { kind: "assign" }, readonly Region[]>();
  const exits = new Map<Stmt, Set<Label>>();
  const open: Region[] = [];
  let position = 0;

  function link(cause: object, effect: object): void {
    if (!dependents.has(cause)) dependents.set(cause, []);
    dependents.get(cause)!.push(effect);
  }

  function read(expr: Expr, reader: object): void {
    visitExpr(expr, (node) => {
      if (node.kind === "input" && inputVaries(node)) link(LANE, reader);
      if (node.kind !== "ref") return;
      link(node.variable, reader);
      if (!node.variable.mutable) return;
      const extent = extents.get(node.variable)!;
      extent.lastRead = position;
      extent.carriedBy = open.slice(extent.depth).find(({ stmt }) => stmt.kind === "loop");
    });
  }

  function region(stmt: Stmt, subject: Stmt | Label, body: Body): void {
    open.push({ stmt, subject, end: 0 });
    body.forEach(scan);
    open.pop()!.end = position++;
  }

  function scan(stmt: Stmt): void {
    position++;
    if (stmt.kind === "call") {
      stmt.args.forEach((arg, i) => read(arg, stmt.callee.params[i]));
      stmt.results.forEach((result, i) => link(results.get(stmt.callee)![i], result));
      return;
    }
    for (const operand of operandsOf(stmt)) read(operand, stmt);
    for (const variable of declaredBy(stmt)) {
      link(stmt, variable);
      if (variable.mutable) extents.set(variable, { depth: open.length, lastRead: position });
    }
    if (stmt.kind === "atomic" || (stmt.kind === "load" && stmt.memory.space === "local")) link(LANE, stmt);
    if (stmt.kind === "assign") {
      link(stmt, stmt.variable);
      assignments.set(stmt, open.slice(extents.get(stmt.variable)!.depth));
    } else if (stmt.kind === "if") {
      region(stmt, stmt, stmt.yes);
      region(stmt, stmt, stmt.no);
    } else if (stmt.kind === "loop" || stmt.kind === "block") {
      region(stmt, stmt.label, stmt.body);
    } else if (stmt.kind === "break") {
      for (const crossed of open.slice(open.findLastIndex(({ subject }) => subject === stmt.label) + 1)) {
        link(crossed.subject, stmt.label);
        exits.set(crossed.stmt, (exits.get(crossed.stmt) ?? new Set<Label>()).add(stmt.label));
      }
    }
  }

  for (const func of [...functionsOf(program), entryOf(program)]) {
    func.body.forEach(scan);
    position++;
    results.set(
      func,
      func.results.map(() => ({})),
    );
    func.results.forEach((result, i) => read(result, results.get(func)![i]));
  }

  /** The regions whose waiting lanes can still read the variable. A loop's counter has none once the loop is over. */
  function regionsThatMatter(assignment: Stmt & { kind: "assign" }): Region[] {
    const { lastRead, carriedBy } = extents.get(assignment.variable)!;
    return assignments.get(assignment)!.filter(({ end }) => end < (carriedBy?.end ?? lastRead));
  }
  for (const assignment of assignments.keys()) {
    for (const { subject } of regionsThatMatter(assignment)) link(subject, assignment.variable);
  }

  const varying = new Set<object>([LANE]);
  for (const cause of varying) for (const effect of dependents.get(cause) ?? []) varying.add(effect);

  return {
    varies: (subject) => varying.has(subject),
    resultVaries: (func, index) => varying.has(results.get(func)![index]),
    mustBlend: (stmt) => stmt.kind === "assign" && regionsThatMatter(stmt).some(({ subject }) => varying.has(subject)),
    isLeft: (construct) => [...(exits.get(construct) ?? [])].some((label) => varying.has(label)),
  };
}
