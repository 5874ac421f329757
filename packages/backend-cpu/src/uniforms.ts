import { constant, mapExpr, op, visitExpr, type Expr, type Variable } from "@texelate/dsl/backend";

/** Variables that are used more than once would otherwise double an expression at each step. */
const LARGEST = 64;

/** The expression as integer arithmetic on uniforms, which the host can repeat exactly. `known` has variables in that form. */
export function inUniforms(expr: Expr, known: ReadonlyMap<Variable, Expr>): Expr | undefined {
  const whole = mapExpr(expr, (part) => (part.kind === "ref" && known.get(part.variable)) || part);
  let [size, isFixed] = [0, true];
  visitExpr(whole, ({ kind, type }) => {
    size++;
    isFixed &&= kind !== "ref" && kind !== "input" && type !== "f32";
  });
  return isFixed && size <= LARGEST ? whole : undefined;
}

/** The value, for one launch, of an expression that reads only uniforms. */
export function valueOf(expr: Expr, uniforms: Uint32Array): number {
  const folded = mapExpr(expr, (node) => {
    if (node.kind === "op") return op(node.op, node.type, ...node.args);
    if (node.kind !== "uniform") return node;
    return node.type === "f32"
      ? op("bitcast", "f32", constant("u32", uniforms[node.index]))
      : constant(node.type, uniforms[node.index]);
  });
  return folded.kind === "const" ? folded.value : NaN;
}
