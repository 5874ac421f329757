// Runs a program as nodes.ts defines it, to compare its results before and after a pass.
import type { Body, Expr, Label, Memory, Program, Triple, Variable } from "../../dist/backend.js";
import { evaluate } from "../../dist/ir/ops.js";
import { WORDS } from "./ir.js";

export const sourceWord = (index: number) => Math.fround(((index * 37) % 101) / 8 - 3);

function* grid([width, height, depth]: Triple): Generator<Triple> {
  for (let z = 0; z < depth; z++) for (let y = 0; y < height; y++) for (let x = 0; x < width; x++) yield [x, y, z];
}

interface Launch {
  count?: Triple;
  argument?: number;
  groupBase?: Triple;
}

/** Yields at each barrier. */
function* thread(inputs: Record<string, Triple>, uniforms: number[], words: (memory: Memory) => number[], entry: Body) {
  const values = new Map<Variable, number>();
  const locals = new Map<Memory, number[]>();

  function value(expr: Expr): number {
    if (expr.kind === "const") return expr.value;
    if (expr.kind === "ref") return values.get(expr.variable)!;
    if (expr.kind === "uniform") return uniforms[expr.index];
    if (expr.kind === "input") return inputs[expr.input][expr.axis];
    return evaluate(expr.op, expr.args.map(value), expr.type, expr.args[0].type);
  }

  function* run(body: Body): Generator<void, Label | undefined> {
    for (const stmt of body) {
      let exit: Label | undefined;
      if (stmt.kind === "let" || stmt.kind === "assign") values.set(stmt.variable, value(stmt.value));
      else if (stmt.kind === "if") exit = yield* run(value(stmt.test) ? stmt.yes : stmt.no);
      else if (stmt.kind === "break") exit = stmt.label;
      else if (stmt.kind === "barrier") yield;
      else if (stmt.kind === "array") locals.set(stmt.memory, Array(stmt.memory.length).fill(0));
      else if (stmt.kind === "loop" || stmt.kind === "block") {
        do exit = yield* run(stmt.body);
        while (stmt.kind === "loop" && !exit);
        if (exit === stmt.label) exit = undefined;
      } else if (stmt.kind === "call") {
        stmt.args.map(value).forEach((arg, i) => values.set(stmt.callee.params[i], arg));
        yield* run(stmt.callee.body);
        stmt.callee.results.forEach((result, i) => values.set(stmt.results[i], value(result)));
      } else if (stmt.kind === "load" || stmt.kind === "store") {
        const memory = locals.get(stmt.memory) ?? words(stmt.memory);
        const [index, allowed] = [value(stmt.index), !stmt.guard || value(stmt.guard)];
        const width = (stmt.kind === "load" ? stmt.results : stmt.values).length;
        if (allowed && index + width > memory.length) throw new Error(`Word ${index} is out of range`);
        if (allowed && stmt.aligned && index % width) throw new Error(`Word ${index} is not aligned`);
        if (stmt.kind === "load")
          stmt.results.forEach((result, i) => values.set(result, allowed ? memory[index + i] : 0));
        else if (allowed) stmt.values.forEach((word, i) => (memory[index + i] = value(word)));
      } else throw new Error(`No ${stmt.kind} is expected here`);
      if (exit) return exit;
    }
    return undefined;
  }

  yield* run(entry);
}

/** The target's words afterwards. */
export function interpret(program: Program, { count = [1, 1, 1], argument = 3, groupBase = [0, 0, 0] }: Launch = {}) {
  const buffers = [Array.from({ length: WORDS }, (_, i) => sourceWord(i)), Array<number>(WORDS).fill(0)];
  const uniforms = program.uniforms.map(({ source }) =>
    source.kind === "count" ? count[source.axis] : source.kind === "groupBase" ? groupBase[source.axis] : argument,
  );
  const { workgroup = [1, 1, 1], tile = workgroup } = program;
  const groups = count.map((size, axis) => Math.ceil(size / tile[axis]) - groupBase[axis]) as unknown as Triple;
  for (const group of grid(groups)) {
    const shared = new Map<Memory, number[]>();
    const words = (memory: Memory): number[] => {
      if (memory.space === "device") return buffers[memory.binding];
      if (memory.space === "constant") return [...memory.values];
      return shared.get(memory) ?? shared.set(memory, Array(memory.length).fill(0)).get(memory)!;
    };
    let running = [...grid(workgroup)].map((local) => {
      const id = group.map((at, axis) => at * workgroup[axis] + local[axis]) as unknown as Triple;
      return thread(program.tile ? { local, group } : { id, local, group }, uniforms, words, program.body);
    });
    while (running.length > 0) running = running.filter((steps) => !steps.next().done);
  }
  return buffers[1];
}
