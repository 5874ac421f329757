import { expect, test } from "vitest";
import { optimize, ref, type Expr } from "../../dist/backend.js";
import { interpret } from "./interpret.js";
import { apply, argument, int, load, program, repeat, span, statements, store, target, to, variable } from "./ir.js";

function square(index: Expr) {
  const memory = { name: "squares", type: "f32", space: "local", length: 5 } as const;
  const found = variable("found", "f32");
  const fill = repeat(int(5), (i) => [store(memory, i, to("f32", apply("mul", i, i)))]);
  return optimize(
    program([{ kind: "array", span, memory }, ...fill, load(found, memory, index), store(target, int(0), ref(found))]),
  );
}

test("an array with only constant indices becomes variables", () => {
  expect(square(int(4)).body).toMatchObject([{ kind: "store", values: [{ value: 16 }] }]);
});

test("an array with a run-time index stays", () => {
  expect(statements(square(argument), "array")).toHaveLength(1);
  expect(interpret(square(argument), { argument: 3 })[0]).toBe(9);
});
