import type { Body, Func, Label, Stmt } from "../../ir/nodes.js";
import { mapStmts, visitStmts } from "../../ir/walk.js";
import { endsInBreak } from "../analysis.js";

/** Each break that goes may nest the rest of its block one level deeper. */
const MOST_BREAKS = 8;

/** The block's body with branches in place of all its breaks, if that needs no copy of any code. */
function withoutBreaks({ body, label }: Stmt & { kind: "block" }, breaks: number): Body | undefined {
  let remaining = breaks;
  const leaves = (branch: Body): boolean => {
    const last = branch.at(-1);
    if (last?.kind === "if") return endsInBreak(branch) && (leaves(last.yes) || leaves(last.no));
    return last?.kind === "break" && last.label === label;
  };

  /** For statements whose end is also the block's end. */
  function rewriteTail(tail: Body): Body {
    for (const [i, stmt] of tail.entries()) {
      if (leaves([stmt]) && stmt.kind === "break") {
        remaining--;
        return tail.slice(0, i);
      }
      if (stmt.kind !== "if" || !(i === tail.length - 1 || leaves(stmt.yes) || leaves(stmt.no))) continue;
      const follow = (branch: Body): Body =>
        rewriteTail(endsInBreak(branch) ? branch : branch.concat(tail.slice(i + 1)));
      return [...tail.slice(0, i), { ...stmt, yes: follow(stmt.yes), no: follow(stmt.no) }];
    }
    return tail;
  }

  const rewritten = rewriteTail(body);
  return remaining === 0 ? rewritten : undefined;
}

/** Turns early returns and `continue`s into plain branches, and dissolves the blocks that they left. */
export function removeBlocks(func: Func): Func {
  const breaks = new Map<Label, number>();
  visitStmts(func.body, (stmt) => stmt.kind === "break" && breaks.set(stmt.label, (breaks.get(stmt.label) ?? 0) + 1));
  const body = mapStmts(func.body, (stmt) => {
    if (stmt.kind !== "block") return stmt;
    const count = breaks.get(stmt.label);
    if (!count) return stmt.body;
    return (count <= MOST_BREAKS && withoutBreaks(stmt, count)) || stmt;
  });
  return { ...func, body };
}
