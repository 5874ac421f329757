import { op, ref } from "../../ir/build.js";
import type { Body, Expr, Stmt, Variable } from "../../ir/nodes.js";
import type { Op } from "../../ir/ops.js";

/** In both branches together. */
const MOST_STATEMENTS = 12;

const CHEAP: ReadonlySet<string> = new Set<Op>(
  "add sub mul neg min max abs eq ne lt le gt ge and or xor not shl shr select convert bitcast floor".split(
    " ",
  ) as Op[],
);

const isCheap = (stmt: Stmt): boolean =>
  stmt.kind === "assign" || (stmt.kind === "let" && (stmt.value.kind !== "op" || CHEAP.has(stmt.value.op)));

/**
 * A short branch that only computes, as straight code. It must come from `propagate`, where no
 * `let` reads what an earlier `assign` of the same branch wrote, so all the `let`s can go first.
 */
export function toSelects({ test, yes, no, span }: Stmt & { kind: "if" }): Body | undefined {
  if (yes.length + no.length > MOST_STATEMENTS || !yes.every(isCheap) || !no.every(isCheap)) return undefined;
  const lets: Stmt[] = [];
  const outcomes = new Map<Variable, Expr[]>();
  [yes, no].forEach((branch, side) => {
    for (const stmt of branch) {
      if (stmt.kind !== "assign") lets.push(stmt);
      else {
        if (!outcomes.has(stmt.variable)) outcomes.set(stmt.variable, [ref(stmt.variable), ref(stmt.variable)]);
        outcomes.get(stmt.variable)![side] = stmt.value;
      }
    }
  });
  const assigns = [...outcomes].map(([variable, sides]): Stmt => ({
    kind: "assign",
    span,
    variable,
    value: op("select", variable.type, test, ...sides),
  }));
  return [...lets, ...assigns];
}
