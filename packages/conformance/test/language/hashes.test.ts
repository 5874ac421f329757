// Hashes as JavaScript programmers write them give JavaScript's bits, and then JavaScript's numbers.
import { conformToJavaScript } from "./ordinary.js";

// Sums two overlapping parts, so that every bit of a u32 shows in a float.
const show = (hash: string) => `{ const all = (${hash}) >>> 0; return (all >>> 12) + (all & 0xffff); }`;

conformToJavaScript("hashes", [
  `let h = a + b * 57; h ^= h >>> 16; h = Math.imul(h, 0x85ebca6b); h ^= h >>> 13; h = Math.imul(h, 0xc2b2ae35); ${show("h ^ (h >>> 16)")}`,
  `let s = a - b; const next = () => { s |= 0; s = (s + 0x6d2b79f5) | 0; let t = Math.imul(s ^ (s >>> 15), 1 | s); t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t; return (t ^ (t >>> 14)) >>> 0; }; next(); ${show("next()")}`,
  `let h = 0x811c9dc5; for (let i = 0; i < a; i++) { h ^= b + i; h = Math.imul(h, 0x01000193); } ${show("h")}`,
  `let x = a + 1; for (let i = 0; i < b + 3; i++) { x ^= x << 13; x ^= x >>> 17; x ^= x << 5; } return x >> 12;`,
  `const s = (Math.imul(a, 747796405) + 2891336453) >>> 0; const w = Math.imul((s >>> ((s >>> 28) + 4)) ^ s, 277803737); ${show("(w >>> 22) ^ w")}`,
  `let h = a; for (let i = 0; i < b; i++) { h += i; h += h << 10; h ^= h >>> 6; } h = (h + (h >>> 3)) | 0; return h % 1000;`,
  `let c = a * 31 + b; for (let k = 0; k < 8; k++) c = c & 1 ? 0xedb88320 ^ (c >>> 1) : c >>> 1; ${show("c")}`,
  `const turn = (x, n) => (x << n) | (x >>> (32 - n)); ${show("turn(Math.imul(a, 0xcc9e2d51), 15) + turn(-b, 7)")}`,
  "const n = Math.imul(a + 1, 0x9e3779b1); const h = n ^ (n >>> 15); return (h % 100) + (h < 0 ? 1000 : 0) + (Math.abs(h) % 7) * 10000;",
  "const n = Math.imul(a + 1, 0x9e3779b1); const h = n ^ (n >>> 15); return ((h >> 24) + 0.5) * 1000 + Math.floor(h / 33554432) + (h & ~0xffffff) / 16777216;",
  "let h = a - 9; h = (h ^ (h >>> 4)) >>> 0; const big = h > 5 ? 1 : 0; h = Math.imul(h, 3); return big + (h < 0 ? 2 : 0);",
  "const pick = (n) => { if (n > 2) return -n ^ (n >>> 1); return -n; }; return pick(a) + 0.5;",
  `let c = -1; const before = c; for (let k = 0; k < a; k++) c = (c >>> 8) ^ (c & 1 ? 0xedb88320 : 0) ^ b; if (before === -1) ${show("c ^ -1")} return 0;`,
  `let s = a; for (let k = 0; k < b; k++) s = (s * 1664525 + 1013904223) % 2 ** 32; return ((s * 1664525 + 1013904223) % 4294967296) >>> 12;`,
  "const t = new Uint32Array(2); t[b & 1] = -a ^ (b >>> 1); return t[b & 1] >>> 12;",
]);

const opposites = "const i = a === 7 ? -2147483648 : (a - 3) | 0, u = (b - 2) >>> 0;";
const flags = (...tests: string[]) => tests.map((test, i) => `(${test} ? ${2 ** i} : 0)`).join(" + ");

conformToJavaScript("an i32 meets a u32", [
  `${opposites} return ${flags(...["<", "<=", ">", ">=", "===", "!=="].flatMap((op) => [`i ${op} u`, `u ${op} i`]))};`,
  `${opposites} return (u ? i % u : 0) + (i ? ((u % i) & 255) * 16.0 : 0);`,
  `${opposites} return i / (((b & 1) + 1) >>> 0);`,
  "let n = 0; for (let i = -1; i < b >>> 0; i++) n += a; return n;",
]);

conformToJavaScript(
  "a mask that is declared an i32 keeps its sign beside a u32",
  [
    "return [a, b].some((_, i) => i32(~i) < b >>> 0) ? 1 : 0;",
    "const mask = a > 2 ? i32(1 << (a + 28)) : 1; return mask <= b >>> 0 ? 1 : 0;",
    "return i32(~(1 << a)) % ((b + 2) >>> 0) + 0.5;",
  ],
  { onHost: "const i32 = (x) => x | 0;" },
);

conformToJavaScript("variables that change their type", [
  "let x = a; x /= 2; x += b; return x;",
  "let n = a + 1, steps = 0; while (n !== 1) { n = n % 2 === 0 ? n / 2 : 3 * n + 1; steps++; } return steps;",
  "const f = (k) => { switch (k) { case 0: return b; case 1: return 0.5; } }; return f(a) ?? -1;",
]);

conformToJavaScript("floats that become integers", [
  "return ((a / 2) >> 0) + ((-b * 1.7) >> 0) * 10;",
  "return ~~(a * 1.7) + ~~(-b * 1.7) * 100 + ~~(a / 2) * 10000 + ~~a;",
  "return ~~~(a * 1.7) + ~~~~(-b * 1.7) * 100;",
  "let x = a; x = Math.floor(x * 0.5); x = Math.round(x * 1.5); return [1, 2, 3, 4, 5, 6][x];",
  "const p = { n: a }, t = new Int32Array(2); p.n = Math.ceil(p.n * 0.3); t[b & 1] = Math.floor(-b * 0.3); return (p.n << 4) + t[b & 1];",
  "return (Math.floor(a * -1.3) & 255) + Math.imul(Math.floor(b * 1.5), 3) + (Math.round(b * 0.7) >> 1);",
]);

conformToJavaScript(
  "hashes in plain functions, which keep JavaScript's signs",
  [
    "return pcg(a) >> 12;",
    "return Math.sign(xorshift(a)) + (xorshift(b) % 1000);",
    "return centred(Math.imul(a + b, 0x9e3779b1));",
    "return search([1, 3, 5], a) + search([2, 4], b) * 10;",
    "return lattice(Math.floor(a * 1.5), Math.floor(b * -0.75)) + scramble(Math.round(a * 0.3));",
    "return low(a >>> 0) + (low(b >>> 0) < a >>> 0 ? 0.5 : 0);",
  ],
  {
    above: `function pcg(v) { v = (Math.imul(v, 747796405) + 2891336453) >>> 0; return v ^ (v >>> 16); }
      function xorshift(n) { let s = 1; for (let i = 0; i < n + 3; i++) { s ^= s << 13; s ^= s >>> 17; s ^= s << 5; } return s; }
      const centred = (h) => (h >>> 28) - 8 + (((h >>> 0) % 3) - 1) * 100 + ((h >>> 31) * 2 - 1) * 1000 + -(h & 1 ? h >>> 30 : 1) * 0.25;
      function search(list, x) { let lo = 0, hi = list.length - 1; while (lo <= hi) { const mid = (lo + hi) >>> 1; if (list[mid] === x) return mid; if (list[mid] < x) lo = mid + 1; else hi = mid - 1; } return ~lo; }
      function lattice(x, y) { let h = x * 374761393 + y * 668265263; h = Math.imul(h ^ (h >> 13), 1274126177); return (h >>> 20) + (((x * 374761393) | 0) >> 24); }
      function scramble(n) { n = (n << 13) ^ n; return n & 0x7fff; }
      const low = (u) => ~u & 3;`,
  },
);
