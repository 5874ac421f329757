import { transform } from "@texelate/compiler";
import { LIMITS } from "@texelate/dsl/backend";
import fc from "fast-check";
import { expect, test } from "vitest";
import { extracted, IMPORTS, nodesOf } from "./support.js";

const bodyOf = (body: string) => extracted(`${IMPORTS}fn((x) => { ${body} });`)[0].root.body;

test.each([
  ["class A {}", "a class"],
  ["const f = async () => 1;", "an `async` function"],
  ["function* g() {}", "a generator"],
  ["var a = 1;", "`var`"],
  ["try {} finally {}", "`try`"],
  ["throw x;", "`throw`"],
  ["return this.a;", "`this`"],
  ["return null;", "`null`"],
  ["return arguments[0];", "`arguments`"],
  ["const f = (...a) => 1;", "a rest parameter"],
  ["const { a, ...b } = x;", "a rest element"],
  ["return x?.a.b;", "optional chaining"],
  ["return 1 in x;", "`in`"],
  ["return typeof x;", "`typeof`"],
  ["return 1e999;", "a number this large"],
  ["return { [x]: 1 };", "a computed key"],
  ["return [1, , 2];", "a hole in an array"],
  ["for (const a in x) {}", "`for…in`"],
  ["const f = function g() { g(); };", "recursion"],
  ["return 1 +;", "a syntax error (Expression expected.)"],
  [`return 1${" + 1".repeat(5000)};`, "nesting deeper than 400 levels"],
])("unsupported syntax %# is named", (body, what) => {
  expect(nodesOf(bodyOf(body), "unsupported").map((node) => node.what)).toEqual([what]);
});

test("a long function is extracted whole, and one past the limit is refused", () => {
  expect(bodyOf("x += 1;\n".repeat(1000))).toHaveLength(1000);
  expect(bodyOf(`/*${"-".repeat(LIMITS.sourceCharacters)}*/`)[0].what).toContain(
    `${LIMITS.sourceCharacters} characters`,
  );
});

test("a file too deep for the parser is named", () => {
  expect(() => bodyOf(`${"(".repeat(20_000)}x${")".repeat(20_000)}`)).toThrow("/main.ts is nested too deeply");
});

test("a literal is a float if it has a point or is not whole", () => {
  const numbers = nodesOf(bodyOf("[2, 2.0, 2., 1e3, 1e-3, 0xfe, 1_000];"), "number");
  expect(numbers.map(({ value }) => value)).toEqual([2, 2, 2, 1000, 0.001, 254, 1000]);
  expect(numbers.map(({ float }) => float ?? false)).toEqual([false, true, true, false, true, false, false]);
});

test("types leave no node, and functions rise to the top of their block", () => {
  expect(bodyOf("type T = number;; x >>>= (f() as T)!; function f() {}")).toMatchObject([
    { kind: "declare", constant: true, bindings: [{ pattern: { name: "f" }, init: { kind: "function" } }] },
    { value: { kind: "assign", operator: ">>>", value: { kind: "call", callee: { kind: "name", name: "f" } } } },
  ]);
});

test("loops, labels and switches keep their parts", () => {
  const body = `outer: for (let [a, , b = 1] = x; a < b; a++) while (a) do continue outer; while (b);
    for (const { p: q } of x) switch (q) { case 1: default: break; }`;
  const elements = [{ pattern: { name: "a" } }, null, { init: { value: 1 } }];
  expect(bodyOf(body)).toMatchObject([
    {
      label: "outer",
      body: {
        init: { constant: false, bindings: [{ pattern: { elements } }] },
        update: { kind: "update", operator: "++", prefix: false },
        body: { kind: "for", body: { kind: "doWhile", body: { kind: "continue", label: "outer" } } },
      },
    },
    {
      kind: "forOf",
      pattern: { members: [["p", { pattern: { name: "q" } }]] },
      body: { cases: [{ test: { value: 1 }, body: [] }, { body: [{ kind: "break" }] }] },
    },
  ]);
});

test("mutated source never makes the transform throw", () => {
  const tokens = `const K = [ 1.0 , 2 ] ; type P = { a : Vec3 } ; export const f = fn ( ( { a } : P , n = 2 ) => {
    let s = 0.0 ; for ( const k of K ) { if ( k > n ) break ; s += a . x * k ; } return n ? s : f ( s ) ; } ) ;`.split(
    /\s+/,
  );
  const words = fc.constantFrom(...tokens, "", "class", "...", "`", "<", "typeof", "function", "import", "@", "#a");
  const edits = fc.array(fc.tuple(fc.nat(tokens.length - 1), words), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(edits, (changes) => {
      const source = IMPORTS + tokens.map((token, i) => new Map(changes).get(i) ?? token).join(" ");
      expect(() => transform(source, "/main.ts")).not.toThrow();
    }),
    { seed: 1, numRuns: 500 },
  );
});
