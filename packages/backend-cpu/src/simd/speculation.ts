// Most vectors lie inside a texture, where clamping or wrapping an index changes nothing. A first copy of the body
// assumes that, so neighbouring texels become neighbouring addresses. Where it proves false, a second copy starts afresh.
import { usageOf, visitStmts, type Expr, type Program, type Variable } from "@texelate/dsl/backend";
import type { Code } from "../wasm/code.js";
import type { BranchTarget, Local, Operand } from "../wasm/steps.js";
import { constantLanes, vectorOf, type Lanes } from "./lanes.js";

export interface Speculation {
  /** The integer operations that texel addresses are computed from. */
  readonly indexing: ReadonlySet<Expr>;
  /** The indices that were assumed to be in range. */
  readonly inRange: Set<Operand>;
  readonly giveUp: BranchTarget;
}

/** Empty unless the body can safely start again after it has done part of its work. */
export function findIndexing(program: Program): Set<Expr> {
  const indexing = new Set<Expr>();
  const { statements, buffers } = usageOf(program);
  const rereads = [...buffers.values()].some(({ loaded, stored }) => loaded && stored);
  if (rereads || statements.has("atomic") || statements.has("call")) return indexing;

  const definitions = new Map<Variable, Expr>();
  visitStmts(program.body, (stmt) => {
    if (stmt.kind === "let" && !stmt.variable.mutable) definitions.set(stmt.variable, stmt.value);
    if (stmt.kind === "rawLoad") indexing.add(stmt.offset);
  });
  for (const expr of indexing) {
    // A shift's count is a level, which is clamped as a matter of course.
    const sources =
      expr.kind === "ref" ? [definitions.get(expr.variable)] : expr.kind === "op" && expr.op !== "shr" ? expr.args : [];
    for (const source of sources) if (source && source.type !== "f32") indexing.add(source);
  }
  return indexing;
}

/** Returns a simpler value than `exact` where there is a good guess at one, and gives up if a running lane differs. */
export function speculate(
  code: Code,
  speculation: Speculation,
  mask: Local | undefined,
  expr: Expr,
  exact: Lanes,
): Lanes {
  const { indexing, inRange, giveUp } = speculation;
  if (exact.uniform || expr.kind !== "op" || exact.made?.op !== expr.op || exact.made.args.length !== 2) return exact;
  const { op, args } = exact.made;
  const [index] = args.filter(({ uniform }) => !uniform);
  if (!args.some(({ uniform }) => uniform) || index.type === "f32") return exact;

  let guess: Lanes;
  if ((op === "min" || op === "max") && indexing.has(expr)) {
    guess = { ...index, range: exact.range };
    inRange.add(index.value);
  } else if (op === "eq" && index.type !== "bool" && indexing.has(expr)) {
    guess = constantLanes(code, "bool", 0);
  } else if (["lt", "le", "gt", "ge"].includes(op) && index.type === "u32" && inRange.has(index.value)) {
    guess = constantLanes(code, "bool", Number(op.startsWith("l") === (index === args[0])));
  } else {
    return exact;
  }
  const wrong = guess.constant === 0 ? exact.value : code.op("v128.xor", exact.value, vectorOf(code, guess));
  code.branch(giveUp, code.op("v128.any_true", mask ? code.op("v128.and", wrong, mask) : wrong));
  return guess;
}
