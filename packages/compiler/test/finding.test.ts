import { compile, transform } from "@texelate/compiler";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { describe, expect, test } from "vitest";
import { extracted, IMPORTS, nodesOf } from "./support.js";

describe("the calls that are transformed", () => {
  const files = {
    "/star.ts": `export * from "texelate"; export * from "./cycle.js";`,
    "/cycle.ts": `export * from "./star.js"; export { loop } from "./cycle.js";`,
    "/named.ts": `export { kernel as k } from "./star.js"; export * as gpu from "texelate";`,
    "/local.ts": `import { fn } from "@texelate/dsl"; export default fn; export { fn as helper };`,
    "/own.ts": `export * from "texelate"; export function fn(f) { return f; }`,
  };

  test.each([
    `import { fn } from "texelate"; fn((x) => x);`,
    `import { texelKernel as t } from "@texelate/dsl"; t(function (x) { return x; });`,
    `import * as gpu from "texelate"; gpu.kernel(((x) => x) as never, { workgroup: 8 });`,
    `import * as gpu from "texelate"; const { fn: f } = gpu; const g = f; g((x) => x);`,
    `const { fn } = await import("texelate"); fn((x) => x);`,
    `import { fn } from "./cycle.js"; fn((x) => x);`,
    `import { k } from "./named.js"; k((x) => x);`,
    `import { gpu } from "./named.js"; gpu.fn((x) => x);`,
    `import f from "./local.js"; f((x) => x);`,
    `import { helper } from "./local.js"; helper((x) => x);`,
    `import { fn } from "texelate"; fn(same); function same(x) { return x; }`,
    `import { fn } from "texelate"; export const same = (x) => x; fn(same);`,
  ])("%s", (source) => expect(extracted(source, files)).toHaveLength(1));

  test.each([
    `import { fn } from "vitest"; fn((x) => x);`,
    `import { fn } from "texelate"; function f(fn) { fn((x) => x); }`,
    `import { fn } from "./own.js"; fn((x) => x);`,
    `import { loop } from "./cycle.js"; loop((x) => x);`,
    `import { fn } from "texelate"; let f = (x) => x; f = (x) => -x; fn(f);`,
  ])("but not %s", (source) => expect(extracted(source, files)).toEqual([]));

  test.each(["ts", "mts", "tsx", "js", "mjs", "jsx"])("in a .%s file", (ending) => {
    const [{ name }] = extracted(`import { fn } from "texelate"; const f = fn((x) => x);`, {}, `/a.${ending}`);
    expect(name).toBe("f");
  });
});

describe("positions", () => {
  const lines = [
    `import { fn } from "texelate";`,
    "const make = () => fn((x: number) =>",
    "  x * 2); after();",
    "last();",
  ];

  test.each([
    ["LF", lines.join("\n")],
    ["a byte order mark and CRLF", `\uFEFF${lines.join("\r\n")}`],
  ])("are offsets into whole lines, with %s", (_, text) => {
    const [{ source, root, name }] = extracted(text);
    expect(source).toEqual({ file: "/main.ts", line: 2, text: `${lines[1]}\n${lines[2]}` });
    expect(source.text.slice(nodesOf(root, "binary")[0].at)).toBe("* 2); after();");
    expect(name).toBe("make");
    expect(transform(text, "/main.ts").code.split("\n")[3]).toBe("last();");
  });

  test.each([transform, compile])("of the surrounding code are mapped", (step) => {
    const { code, map } = step(lines.join("\n"), "/main.ts");
    const before = code.slice(0, code.lastIndexOf("after")).split("\n");
    const position = originalPositionFor(new TraceMap(map), { line: before.length, column: before.at(-1).length });
    expect(position).toMatchObject({ source: "/main.ts", line: 3, column: 10 });
  });

  test("are left out of compact syntax", () => {
    const { code } = transform(lines.join("\n"), "/main.ts", { compact: true });
    expect(code).not.toMatch(/x \* 2|"at":[1-9]/);
  });
});

test("the user's text stays text", () => {
  const text = "</script><!-- \u2028 //# sourceMappingURL=x";
  const source = `${IMPORTS}fn(() => console.log("${text}"));`;
  expect(transform(source, "/main.ts").code).not.toMatch(/<\/|<!|\u2028|# source/);
  expect(nodesOf(extracted(source)[0].root, "string")[0].value).toBe(text);
});
