import { constant, ref } from "../ir/build.js";
import type { Body, Expr, Memory, Stmt, Variable } from "../ir/nodes.js";
import type { Program } from "../ir/program.js";
import { mapFunctions, mapStmts, visitProgram } from "../ir/walk.js";

/** Longer arrays would not stay in registers. */
const MOST_WORDS = 128;

function findSplittable(program: Program): Map<Memory, readonly Variable[]> {
  const words = new Map<Memory, readonly Variable[]>();
  visitProgram(program, (stmt) => {
    if (stmt.kind === "array" && stmt.memory.length <= MOST_WORDS) {
      const { name, type, length } = stmt.memory;
      words.set(
        stmt.memory,
        Array.from({ length }, (_, i) => ({ name: `${name}_${i}`, type, mutable: true })),
      );
    } else if ("index" in stmt && (stmt.index.kind !== "const" || stmt.guard)) words.delete(stmt.memory);
  });
  return words;
}

/** Turns local arrays whose indices are all constant into variables. Returns its argument if there are none. */
export function splitArrays(program: Program): Program {
  const words = findSplittable(program);
  if (words.size === 0) return program;

  function split(stmt: Stmt): Stmt | Body {
    if (!("memory" in stmt) || stmt.kind === "atomic" || !words.has(stmt.memory)) return stmt;
    const { span, memory } = stmt;
    const variables = words.get(memory)!;
    if (stmt.kind === "array") {
      return variables.map((variable) => ({ kind: "let", span, variable, value: constant(memory.type, 0) }));
    }
    const start = (stmt.index as Expr & { kind: "const" }).value;
    // Only code that never runs can be out of range without a guard.
    const wordAt = (i: number): Variable => variables[Math.min(start + i, variables.length - 1)];
    if (stmt.kind === "load")
      return stmt.results.map((variable, i) => ({ kind: "let", span, variable, value: ref(wordAt(i)) }));
    return stmt.values.map((value, i) => ({ kind: "assign", span, variable: wordAt(i), value }));
  }

  return mapFunctions(program, (func) => ({ ...func, body: mapStmts(func.body, split) }));
}
