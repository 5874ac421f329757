// A fused producer clamps its reader's id to its own size, which hides its window. That seldom changes an id.
import { mapStmts } from "@texelate/dsl/backend";
import type { Axis, Body, Expr, Variable } from "@texelate/dsl/backend";
import { inUniforms } from "../uniforms.js";

/** No id along the axis is greater than `last`, which reads only uniforms. */
export interface Bound {
  readonly axis: Axis;
  readonly last: Expr;
}

/** A flattened body without its clamps of the bare id along these axes, and what it is then right for. */
export function dropIdleClamps(given: Body, axes: readonly Axis[]): { body: Body; bounds: Bound[] } {
  const ofUniforms = new Map<Variable, Expr>();
  const bounds: Bound[] = [];

  const body = mapStmts(given, (stmt) => {
    if (stmt.kind !== "let" || stmt.variable.mutable) return stmt;
    const { variable, value } = stmt;
    const whole = inUniforms(value, ofUniforms);
    if (whole) ofUniforms.set(variable, whole);
    const [id, limit] = value.kind === "op" && value.op === "min" ? value.args : [];
    if (id?.kind !== "input" || id.input !== "id" || !axes.includes(id.axis)) return stmt;
    const last = inUniforms(limit, ofUniforms);
    if (!last) return stmt;
    bounds.push({ axis: id.axis, last });
    return { ...stmt, value: id };
  });
  return { body, bounds };
}
