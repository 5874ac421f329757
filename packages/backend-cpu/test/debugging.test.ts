import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { programPath, runProgram } from "./node.js";

test("breakpoints and `debugger` stop in the user's file, with its variables and helpers", async () => {
  const source = programPath("debugged.ts");
  const lineOf = (text: string) =>
    readFileSync(source, "utf8")
      .split("\n")
      .findIndex((line) => line.includes(text)) + 1;
  expect(await runProgram("inspect.ts", String(lineOf("// breakpoint")))).toMatchObject([
    {
      stack: [
        { functionName: "triple", source, line: lineOf("// breakpoint") },
        { functionName: "fill", source, line: lineOf("const answer") },
      ],
      values: [5, 15],
    },
    { stack: [{ functionName: "fill", source, line: lineOf("// statement") }, { source: null }], values: [16] },
  ]);
});
