// Kernels past each limit on source. A body changes the u32 `x`.
import { LIMITS } from "@texelate/dsl/backend";

const repeat = (count: number, piece: (i: number) => string): string =>
  Array.from({ length: count }, (_, i) => piece(i)).join("");

/** A refusal names the file and the limit. */
export const REFUSAL = /\.ts.*(grows past|nest|characters)/;

export const OVERGROWN: Record<string, { helpers?: string; body: string }> = {
  "long source": { body: "x = x * 3 + 1;\n".repeat(LIMITS.sourceCharacters / 14) },
  "a long sum": { body: `x = x${" + x".repeat(1000)};` },
  "deep parentheses": { body: `x = ${"(".repeat(20_000)}x${" + 1)".repeat(20_000)};` },
  "deep branches": { body: `${"if (x > 1) {".repeat(300)}x++;${"}".repeat(300)}` },
  "doubled inlining": {
    helpers: `const h0 = fn((f, x) => f(x));${repeat(30, (i) => `const h${i + 1} = fn((f, x) => h${i}(f, h${i}(f, x)));`)}`,
    body: "x = h30((y) => y * 3 + (y >>> 1), x);",
  },
  "doubled inlining of nothing": {
    helpers: `const h0 = fn((f) => {});${repeat(30, (i) => `const h${i + 1} = fn((f) => { h${i}(f); h${i}(f); });`)}`,
    body: "h30((y) => y);",
  },
  "nested unrolling": {
    helpers: "const PAIRS = [[1, 2], [3, 4], [5, 6], [7, 8]];",
    body: `${repeat(16, (i) => `for (const pair${i} of PAIRS) `)}x = x * 3 + pair0[0];`,
  },
};
