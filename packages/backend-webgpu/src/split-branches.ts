// SwiftShader's compile time doubles with each if-else in a loop, but not with each plain `if`.
import { mapFunctions, mapStmts, op, ref, type Body, type Program, type Stmt } from "@texelate/dsl/backend";

function split(stmt: Stmt): Stmt | Body {
  if (stmt.kind !== "if" || stmt.no.length === 0) return stmt;
  const { span, test, yes, no } = stmt;
  // The first branch may change what the test reads.
  const variable = { name: "taken", type: "bool", mutable: false } as const;
  return [
    { kind: "let", span, variable, value: test },
    { kind: "if", span, test: ref(variable), yes, no: [] },
    { kind: "if", span, test: op("not", "bool", ref(variable)), yes: no, no: [] },
  ];
}

export function splitBranches(program: Program): Program {
  return mapFunctions(program, (func) => ({ ...func, body: mapStmts(func.body, split) }));
}
