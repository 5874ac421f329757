import { ref, type Expr, type PrintedOp, type Scalar } from "@texelate/dsl/backend";
import { describe, expect, test } from "vitest";
import { coerce, evaluate } from "../../dsl/dist/ir/ops.js";
import * as ir from "../../dsl/test/passes/ir.js";
import { launch, openDriver } from "./launch.js";

const F = ["f32"] as const;
const INTEGERS = ["i32", "u32"] as const;
const NUMBERS = [...F, ...INTEGERS] as const;
type Signature = { result: Scalar; args: Scalar[]; ulps?: number };
const same = (types: readonly Scalar[], arity: number, ulps = 0): Signature[] =>
  types.map((type) => ({ result: type, args: Array(arity).fill(type), ulps }));
const compare = NUMBERS.map((type): Signature => ({ result: "bool", args: [type, type] }));
const shifts = INTEGERS.map((type): Signature => ({ result: type, args: [type, "u32"] }));

// prettier-ignore
const SIGNATURES: Record<Exclude<PrintedOp, "select">, Signature[]> = {
  add: same(NUMBERS, 2), sub: same(NUMBERS, 2), mul: same(NUMBERS, 2), div: same(NUMBERS, 2), rem: same(NUMBERS, 2),
  neg: same(NUMBERS, 1), min: same(NUMBERS, 2), max: same(NUMBERS, 2), abs: same(NUMBERS, 1),
  eq: compare, ne: compare, lt: compare, le: compare, gt: compare, ge: compare,
  and: same(INTEGERS, 2), or: same(INTEGERS, 2), xor: same(INTEGERS, 2), not: same(INTEGERS, 1), shl: shifts, shr: shifts,
  countOneBits: same(INTEGERS, 1), countLeadingZeros: same(INTEGERS, 1), reverseBits: same(INTEGERS, 1),
  convert: NUMBERS.flatMap((result) => NUMBERS.filter((from) => from !== result).map((from) => ({ result, args: [from] }))),
  bitcast: INTEGERS.map((from) => ({ result: "f32", args: [from] })),
  toHalf: [{ result: "u32", args: ["f32"] }], fromHalf: [{ result: "f32", args: ["u32"] }],
  floor: same(F, 1), ceil: same(F, 1), trunc: same(F, 1), roundEven: same(F, 1), sqrt: same(F, 1), inverseSqrt: same(F, 1, 1),
  exp: same(F, 1, 1), exp2: same(F, 1, 1), log: same(F, 1, 3), log2: same(F, 1, 3), pow: same(F, 2, 1),
  sin: same(F, 1, 2), cos: same(F, 1, 2), tan: same(F, 1, 4),
  asin: same(F, 1, 4), acos: same(F, 1, 4), atan: same(F, 1, 3), atan2: same(F, 2, 3), tanh: same(F, 1, 3),
  sinh: same(F, 1), cosh: same(F, 1), asinh: same(F, 1), acosh: same(F, 1), atanh: same(F, 1),
};

const MAGNITUDES = [
  0,
  0.5,
  1,
  1.5,
  2,
  2.5,
  3,
  7,
  8,
  31,
  32,
  33,
  0x3ff,
  0x7c00,
  65504,
  65520,
  2 ** 24,
  2 ** 31,
  2 ** 32,
];
const EDGES = [...MAGNITUDES, 2 ** 31 - 1, 1e-42, 3e-8, 6e-5, 88.7, 103, 1e20, 3e38, Infinity, NaN].flatMap((x) => [
  x,
  -x,
]);
const ARRAYS = { f32: Float32Array, i32: Int32Array, u32: Uint32Array, bool: Uint32Array };
const COUNT = EDGES.length ** 2 + 4001;

/** Every pair of edge values, then seeded values of every size. */
function operands(type: Scalar, position: number) {
  let state = position + 1;
  const random = () => ((state = Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  return ARRAYS[type].from({ length: COUNT }, (_, i) => {
    if (i < EDGES.length ** 2) return EDGES[Math.floor(i / EDGES.length ** position) % EDGES.length];
    return (random() - 0.4) * 2 ** (type === "f32" ? random() ** 2 * 30 - 4 : random() * 34);
  });
}

function ulpsApart(a: number, b: number) {
  const [x, y] = new Int32Array(Float32Array.of(a, b).buffer);
  return Number.isNaN(a) !== Number.isNaN(b) ? Infinity : Number.isNaN(a) ? 0 : Math.abs(x - y);
}

/** A loop over the operands makes them uniform, and a thread for each makes them vary. */
function programOf(op: PrintedOp, { result, args }: Signature, form: string, last?: number) {
  const stored = result === "bool" ? "u32" : result;
  const memory = (binding: number, type: Scalar) => ({ name: "data", space: "device", binding, type }) as const;
  const body = (at: Expr) => {
    const index = ir.to("u32", at);
    const values = args.map((type) => ir.variable("x", type));
    const given: Expr[] = values.map(ref);
    if (form === "constant") given[1] = { kind: "const", type: args[1], value: last! };
    const value = ir.to(stored, { kind: "op", op, type: result, args: given });
    return [
      ...values.map((x, i) => ({ kind: "load", span: ir.span, memory: memory(i, x.type), index, results: [x] })),
      { kind: "store", span: ir.span, memory: memory(args.length, stored), index, values: [value] },
    ];
  };
  const buffers = [...args, stored].map((type, slot) => ({
    name: "data",
    type,
    source: { kind: "array", slot },
    written: slot === args.length,
  }));
  return ir.program(form === "uniform" ? ir.repeat(ir.argument, body) : body(ir.idX), { buffers });
}

describe.for(["js", "simd"])("the %s engine", async (engine) => {
  const driver = await openDriver({ engine, threads: 1 });

  test.for(Object.entries(SIGNATURES))("computes %s as the IR defines it", async ([op, signatures]) => {
    for (const signature of signatures) {
      const { result, args, ulps = 0 } = signature;
      const constants = ["mul", "div", "rem"].includes(op) ? [1, 8, 7, -8, 2 ** 31].map((x) => coerce(x, args[1])) : [];
      for (const [form, last] of [["varying"], ["uniform"], ...constants.map((x) => ["constant", x])]) {
        const inputs = args.map(operands);
        const generated = driver.target.generate(programOf(op, signature, form, last));
        const count = [form === "uniform" ? 1 : COUNT, 1, 1];
        const actual = new ARRAYS[result](
          await launch(driver, generated, count, Uint32Array.of(COUNT), [...inputs, new Uint32Array(COUNT)]),
        );
        const wrong = [...actual.keys()].flatMap((i) => {
          const values = inputs.map((input, position) => (position === 1 && form === "constant" ? last : input[i]));
          const unspecified = (op === "min" || op === "max") && (values.some(Number.isNaN) || values[0] === values[1]);
          const expected = evaluate(op, values, result, args[0]);
          const apart = result === "f32" ? ulpsApart(actual[i], expected) : Math.abs(actual[i] - expected);
          return apart > ulps && !unspecified
            ? [`${args} ${form} (${values}) gives ${actual[i]}, not ${expected}: ${apart}`]
            : [];
        });
        expect(wrong.slice(0, 4)).toEqual([]);
      }
    }
  });
});
