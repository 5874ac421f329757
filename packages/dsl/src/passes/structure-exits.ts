import { constant, ref } from "../ir/build.js";
import type { Body, Label, Stmt, Variable } from "../ir/nodes.js";
import type { Program } from "../ir/program.js";
import { mapBodies, mapFunctions } from "../ir/walk.js";

interface Enclosing {
  readonly label: Label;
  /** The outer labels that breaks inside it go to. */
  readonly escapes: Set<Label>;
}

/**
 * Makes every `break` name the innermost loop or block. A farther one sets a flag, which is tested after
 * each construct on the way out. Each target has its own flag, so a uniform exit stays provably uniform.
 */
export function structureExits(program: Program): Program {
  const flags = new Map<Label, Variable>();

  function leave(target: Label, from: Enclosing, { span }: Stmt): Stmt {
    if (target !== from.label) from.escapes.add(target);
    return { kind: "break", span, label: from.label };
  }

  function rewriteStmt(stmt: Stmt, enclosing?: Enclosing): Stmt | Body {
    const { span } = stmt;
    if (stmt.kind === "break") {
      const { label } = stmt;
      if (label === enclosing!.label) return stmt;
      if (!flags.has(label)) flags.set(label, { name: `leave_${label.name}`, type: "bool", mutable: true });
      const variable = flags.get(label)!;
      return [{ kind: "assign", span, variable, value: constant("bool", 1) }, leave(label, enclosing!, stmt)];
    }
    if (stmt.kind !== "loop" && stmt.kind !== "block") return mapBodies(stmt, (body) => rewriteBody(body, enclosing));

    const own: Enclosing = { label: stmt.label, escapes: new Set() };
    const out: Stmt[] = [{ ...stmt, body: rewriteBody(stmt.body, own) }];
    const variable = flags.get(stmt.label);
    if (variable) out.unshift({ kind: "let", span, variable, value: constant("bool", 0) });
    for (const target of own.escapes) {
      out.push({ kind: "if", span, test: ref(flags.get(target)!), yes: [leave(target, enclosing!, stmt)], no: [] });
    }
    return out;
  }

  const rewriteBody = (body: Body, enclosing?: Enclosing): Body => body.flatMap((stmt) => rewriteStmt(stmt, enclosing));
  return mapFunctions(program, (func) => ({ ...func, body: rewriteBody(func.body) }));
}
