import { expect, test } from "vitest";
import { bodiesOf, structureExits, type Body, type Label } from "../../dist/backend.js";
import { randomProgram } from "./random-program.js";

function farBreaks(body: Body, innermost?: Label): number {
  const counts = body.map((stmt) => {
    if (stmt.kind === "break") return Number(stmt.label !== innermost);
    return bodiesOf(stmt).reduce((sum, inner) => sum + farBreaks(inner, "label" in stmt ? stmt.label : innermost), 0);
  });
  return counts.reduce((a, b) => a + b, 0);
}

test("every break leaves only the innermost loop or block", () => {
  const programs = Array.from({ length: 40 }, (_, seed) => randomProgram(seed));
  expect(programs.some(({ body }) => farBreaks(body) > 0)).toBe(true);
  for (const program of programs) expect(farBreaks(structureExits(program).body)).toBe(0);
});
