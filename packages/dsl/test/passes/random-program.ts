// Seeded programs that are dense in what passes get wrong: mutation, far breaks, wrapping and repeated work.
import { constant, op, ref } from "../../dist/backend.js";
import type { Expr, Func, Label, Memory, Op, Scalar, Stmt, Variable } from "../../dist/backend.js";
import * as ir from "./ir.js";

export const COUNT = [7, 5, 1] as const;
const WORDS_PER_ID = 16;
const TYPES: Scalar[] = ["i32", "i32", "u32", "f32", "bool"];
const CONSTANTS = [0, 0, 1, 1, 2, 3, 4, 7, -1, -2, 255, 0.5, -0, 2 ** 31 - 1, -(2 ** 31)];
const INTEGER_OPS: Op[] = ["add", "add", "sub", "mul", "div", "rem", "min", "max", "and", "or", "xor"];

interface Scope {
  variables: Variable[];
  labels: Label[];
  arrays: Memory[];
}

export function randomProgram(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const below = (n: number) => Math.floor((((state = Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * n);
  const pick = <T>(items: readonly T[]) => items[below(items.length)];
  const helpers: Func[] = [];

  function leaf(type: Scalar, scope: Scope): Expr {
    const fitting = scope.variables.filter((variable) => variable.type === type).slice(-4);
    if (fitting.length > 0 && below(3) > 0) return ref(pick(fitting));
    if (type === "bool" || below(2)) return constant(type, pick(CONSTANTS));
    return ir.to(type, pick([ir.idX, ir.idY, ir.argument]));
  }

  function expr(type: Scalar, scope: Scope, depth = below(4)): Expr {
    if (depth === 0) return leaf(type, scope);
    const sub = (of = type) => expr(of, scope, below(depth));
    const choice = below(10);
    if (choice === 0) return op("select", type, sub("bool"), sub(), sub());
    if (type === "bool") {
      const of = pick(TYPES.slice(0, 4));
      if (choice === 1) return op("not", type, sub());
      if (choice < 4) return op(pick<Op>(["and", "or", "eq", "ne"]), type, sub(), sub());
      return op(pick<Op>(["lt", "le", "gt", "ge", "eq", "ne"]), type, sub(of), sub(of));
    }
    if (choice < 3) return ir.to(type, sub(pick(TYPES)));
    if (choice === 3) return op(pick<Op>(["neg", "abs", type === "f32" ? "floor" : "not"]), type, sub());
    if (type === "f32") return op(pick<Op>(["add", "sub", "mul", "div"]), type, sub(), sub());
    return choice === 4
      ? op(pick<Op>(["shl", "shr"]), type, sub(), sub("u32"))
      : op(pick(INTEGER_OPS), type, sub(), sub());
  }

  function output(value: Expr): Stmt[] {
    const id = ir.apply("add", ir.apply("mul", ir.idY, ir.int(COUNT[0])), ir.idX);
    const at = ir.apply("add", ir.apply("mul", id, ir.int(WORDS_PER_ID)), ir.int(below(WORDS_PER_ID)));
    // The remainder keeps an integer's low bits, which f32 would round away.
    const word =
      value.type.endsWith("32") && value.type !== "f32" ? ir.apply("rem", value, constant(value.type, 99991)) : value;
    return [ir.store(ir.target, at, ir.to("f32", word))];
  }

  function statement(scope: Scope, depth: number): Stmt[] {
    const fresh = (type: Scalar, mutable = false) => {
      scope.variables.push(ir.variable(pick(["t", "t", "named"]), type, mutable));
      return scope.variables.at(-1)!;
    };
    const test = () => expr("bool", scope, 1 + below(2));
    const index = () => ir.apply("rem", expr("i32", scope), ir.int(5));
    const mutables = scope.variables.filter((variable) => variable.mutable);
    const choice = below(depth > 0 ? 18 : 12);
    if (choice < 4 && mutables.length > 0) {
      const variable = pick(mutables);
      return [ir.assign(variable, expr(variable.type, scope))];
    }
    if (choice === 4) return output(expr(pick(TYPES), scope));
    if (choice === 5 && scope.labels.length > 0)
      return [ir.when(test(), [...body(scope, 0, below(2)), ir.leave(pick(scope.labels))])];
    if (choice === 6) {
      const at = index();
      return [ir.load(fresh("f32"), pick([ir.source, ...scope.arrays]), at)];
    }
    if (choice === 7 && scope.arrays.length > 0) return [ir.store(pick(scope.arrays), index(), expr("f32", scope))];
    if (choice === 7) {
      const memory = { name: "local", type: "f32", space: "local", length: 3 } as const;
      scope.arrays.push(memory);
      return [{ kind: "array", span: ir.span, memory }];
    }
    if (choice === 8 && helpers.length > 0) {
      const callee = pick(helpers);
      const args = callee.params.map((param) => expr(param.type, scope));
      return [
        ir.call(
          callee.results.map((result) => fresh(result.type)),
          callee,
          ...args,
        ),
      ];
    }
    if (choice < 12) {
      const value = expr(pick(TYPES), scope);
      return [ir.declare(fresh(value.type, below(2) === 0), value)];
    }
    const nested = (label?: Label) =>
      body({ ...scope, labels: label ? [...scope.labels, label] : scope.labels }, depth - 1);
    if (choice < 15) return [ir.when(test(), nested(), below(2) ? nested() : [])];
    if (choice < 16) {
      const label = { name: "block" };
      return [
        { kind: "block", span: ir.span, label, body: [...nested(label), ...(below(2) ? [ir.leave(label)] : [])] },
      ];
    }
    return ir.repeat(pick([ir.int(below(4)), ir.argument, ir.idY]), (i, label) => {
      const counter = ir.variable("counter", "i32");
      const inner = { ...scope, variables: [...scope.variables, counter], labels: [...scope.labels, label] };
      return [ir.declare(counter, i), ...body(inner, depth - 1)];
    });
  }

  function fill(scope: Scope, depth: number, length: number): Stmt[] {
    return Array.from({ length }, () => statement(scope, depth)).flat();
  }

  function body(outer: Scope, depth: number, length = 1 + below(5)): Stmt[] {
    return fill({ ...outer, variables: [...outer.variables], arrays: [...outer.arrays] }, depth, length);
  }

  for (let left = below(3); left > 0; left--) {
    const params = [ir.variable("a", "i32"), ir.variable("b", pick(TYPES))];
    const scope = { variables: [...params], labels: [], arrays: [] };
    helpers.push({ name: "helper", params, body: fill(scope, 2, 5), results: [expr(pick(TYPES), scope)] });
  }
  const scope: Scope = { variables: [], labels: [], arrays: [] };
  const main = fill(scope, 3, 14);
  return ir.program([...main, ...scope.variables.flatMap((variable) => output(ref(variable)))]);
}
