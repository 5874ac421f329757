import { conformToJavaScript } from "./ordinary.js";

conformToJavaScript(
  "rest elements and defaults",
  [
    "const [first, ...rest] = [a, b, 3]; rest[0] += 1; return first + rest[a & 1] * 10 + rest.length * 100;",
    "const { x, ...others } = { x: a, y: b, z: 2 }; const { x: gone = 7, y } = others; return x + y * 10 + others.z * 100 + gone * 1000;",
    "const sum = (scale, ...terms) => terms.reduce((all, term) => all + term * scale, 0); return sum(2) + sum(a, 1, b) + sum(0.5, ...[a, b]);",
    "return total(a, b, 1) + total();",
    "let x = 0, y = 0, z = [0, 0]; [x, , y = 9] = [a, 1]; [, ...z] = [1, b, a]; return x + y * 10 + z[0] * 100 + z[1] * 1000;",
    "let x = 0, y = 0, w = 0, o = { k: 0 }; ({ x = 5, y = x + 1, z: w = 3, ...o } = { x: a, k: b }); return x + y * 10 + w * 100 + o.k * 1000;",
    "const { x = 4 } = { x: a > 2 ? b : undefined }; const [y = 5] = [a > 2 ? b : null]; return x * 10 + (y ?? 8);",
  ],
  { above: "const total = (...all) => all.length + (all.at(1) ?? 0.5);" },
);

conformToJavaScript(
  "null and optional chains",
  [
    "let best = null; for (let i = 0; i < a; i++) if (best === null || i + b < best.t) best = { t: i + b }; return best !== null ? best.t : -1;",
    "return (hit(a)?.t ?? -1) + (hit(b) ? 10 : 0) + (hit(a) === undefined ? 100 : 0) + (hit(b)?.t === undefined ? 1000 : 0);",
    "let x = a; if (b > 2) x = null; return (x == null ? 100 : 0) + (x === 0 ? 10 : 0) + (x < 1 ? 1000 : 0) + x;",
    "let x = null; if (a > 1) x = 0.5; if (b > 3) x = undefined; x ??= 7; return x * 1.0;",
    "return (OPTIONS.blur?.radius ?? 3) + (OPTIONS.tint?.[a & 1] ?? 9) * 10 + (OPTIONS.missing?.deep.deeper ?? 0.5) + (OPTIONS.nothing?.x ?? 100);",
    "const o = { k: b }; return (o.first ?? o.second ?? o.k) + (OPTIONS.missing || OPTIONS.gone || 3) * 10 + ((o.first ?? o.second) === undefined ? 100 : 0);",
    "const o = hit(a), x = a > 2 ? b : null; return ((o && o.t) ?? 7) + (x || 5) * 10;",
    "let x = a; if (b > 2) x = null; return (Math.floor(x) ?? 50) + (+x ?? 100);",
    "let n = 0; const call = (f) => f?.(n++); call(); call(null); return (call((x) => x + a) ?? 0) + n * 10;",
    "let n = 0; const o = a > 2 ? { list: [b, 4] } : null; return (o?.list[n++] ?? 9) + n * 10;",
  ],
  {
    above: `const OPTIONS = { blur: {}, tint: [1, 2], nothing: null };
      function hit(n) { if (n < 2) return null; return { t: n * 0.5 }; }`,
  },
);

conformToJavaScript("var", [
  "var s = 0; for (var i = 0; i < a; i++) s += i; for (var i = 0; i < b; i++) s += 0.5; return s;",
  "for (var i = 0; i < a; i++) if (i === b) break; return i;",
  "if (a > 2) { var x = 0.5; } else { var x = b; } return x;",
  "var x = a; { var x = x + b; } var x; var a = 9; return x * 10 + a;",
  "var s = 0; for (var i = 0; i < a; i++) { var last; s += last ?? 100; last = i; } return s;",
  "const early = y === undefined ? 1 : 0; if (a > 1) var y = b; return early + (y ?? 7) * 10;",
  "var table = [a, b], twice = (x) => x * 2, [p, q] = table; for (var item of table) p += item; return twice(table[a & 1]) + p * 10 + q + item * 1000;",
]);

conformToJavaScript(
  "classes",
  [
    "const p = new Point(a, b); p.move(1); p.size = 6; return p.x + p.y * 10 + p.size * 100 + Point.origin().y + Point.UNIT;",
    "let p = new Point(0); for (let i = 0; i < a; i++) p = p.plus(new Point(1, b)); return p.size;",
    "let p = new Point(a, b); if (a > 1) p = p.plus(new Point(0.5)); return p.size;",
    "const ps = [new Point(1, 2), new Point(3, 4)]; ps[a & 1].move(b); return ps[0].size + ps[1].size * 100;",
    "const p = a > b ? new Point(a, 1) : null; return p?.plus(p).size ?? -1;",
    "const random = new Random(a + b); random.next(); return random.next() + random.next() * 256;",
    "class Sum { total = a; #n = 0; add(x) { this.total += x; this.#n++; return this; } get n() { return this.#n; } } const s = new Sum().add(b).add(2); return s.total * 10 + s.n;",
    "const range = new Range(a, b); return range.low * 10 + range.items[b & 1] + range.scaled(3) * 100;",
    "const counter = { n: a, add(by) { [1, 2].forEach((k) => (this.n += by * k)); } }; counter.add(b); return counter.n;",
    "let near = CORNERS[0]; for (const p of CORNERS) if (p.size < a) near = p; return near.size + CORNERS[b & 1].plus(near).size * 100;",
    "return [new Far(a, 1), { x: b, y: 2 }][a & 1].x;",
    "return CORNER.plus(new Point(a, b)).size + CORNER.size * 100 + EASE.twice(a) + EASE.scale(b);",
  ],
  {
    above: `class Point {
        static UNIT = 0.5;
        constructor(x, y = 0) { this.x = x; this.y = y; }
        static origin() { return new Point(0, 0); }
        get size() { return this.x + this.y; }
        set size(size) { this.y = size - this.x; }
        move(by) { this.x += by; }
        plus({ x, y }) { return new Point(this.x + x, this.y + y); }
      }
      class Random {
        constructor(seed) { this.state = seed; }
        next() { this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0; return this.state >>> 24; }
      }
      class Range {
        constructor(a, b) { this.items = [a, b]; this.scaled = (x) => x * a; if (a < b) this.low = a; else this.low = b * 0.5; }
      }
      class Far { constructor(x, y) { this.x = x; this.y = y; } }
      const CORNER = new Point(3, 4), CORNERS = [CORNER, new Point(1, 0.5)];
      const EASE = { by: 3, twice: (x) => x * 2, scale(x) { return x * this.by; } };`,
  },
);

conformToJavaScript(
  "plain functions",
  [
    "return lerp(a, b, 0.25) + halve(a) + later(b);",
    "const apply = (f, x) => f(x); return apply(halve, a) + apply(alias, b) + STEPS[a & 1](b) + [a, b].map(halve)[1];",
    "const p = { n: a * 1.0 }; grow(p); grow(p); return p.n;",
    "return made(a) + made(b);",
  ],
  {
    above: `const lerp = (a, b, t) => a + (b - a) * t;
      function halve(x) { x *= 0.5; return x; }
      const alias = halve, STEPS = [halve, (x) => x + 1];
      const grow = function (o) { o.n += later(1); };
      function later(x) { return lerp(x, GAIN, 0.5); }
      const GAIN = 3;
      const made = ((GAIN) => { const inner = (x) => x * GAIN + later(x); return fn((x) => inner(x)); })(10);`,
    onHost: "const fn = (f) => f;",
  },
);
