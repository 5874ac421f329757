// Atomics, lane by lane in order. One thread runs a whole workgroup, so shared memory needs no atomic instructions.
import { onlyReads } from "@texelate/dsl/backend";
import { integers, type Code } from "../wasm/code.js";
import type { Local, Operand } from "../wasm/steps.js";
import { addressVector } from "./address.js";
import { resolve } from "./arrays.js";
import { evaluate, scratchAddress, type Frame, type Of } from "./frame.js";
import { LANES, varying, vectorOf, wordOf, type Lanes } from "./lanes.js";
import { MOST_DISPLACEMENT } from "./layout.js";

const SPARE = {};
const NATIVE = { add: "add", and: "and", or: "or", xor: "xor", exchange: "xchg", compareExchange: "cmpxchg" } as const;

/** The word after the operation. `operands` are the value, after the expected word if there is one. */
function combine(
  code: Code,
  { op, memory: { type } }: Of<"atomic">,
  before: Local,
  operands: readonly Operand[],
): Operand {
  const value = operands.at(-1)!;
  if (op === "exchange") return value;
  if (op === "compareExchange") return code.op("select", value, before, code.op("i32.eq", before, operands[0]));
  if ((op === "min" || op === "max") && type === "f32") {
    const floats = [value, before].map((bits) => code.op("f32.reinterpret_i32", bits));
    return code.op("select", value, before, code.op(op === "min" ? "f32.lt" : "f32.gt", ...floats));
  }
  if (op === "min" || op === "max") {
    return code.op(
      "select",
      value,
      before,
      code.op(`i32.${op === "min" ? "lt" : "gt"}_${type === "u32" ? "u" : "s"}`, value, before),
    );
  }
  if (type !== "f32") return code.op(`i32.${op}`, before, value);
  return code.op(
    "i32.reinterpret_f32",
    code.op("f32.add", ...[before, value].map((bits) => code.op("f32.reinterpret_i32", bits))),
  );
}

/** Returns the word as it was before. */
function update(code: Code, stmt: Of<"atomic">, address: Local, offset: number, operands: readonly Operand[]): Local {
  const { op, memory } = stmt;
  if (memory.space === "shared") {
    const before = code.load("i32.load", [offset], address);
    code.effect("i32.store", [offset], address, combine(code, stmt, before, operands));
    return before;
  }
  if (onlyReads(stmt)) return code.effect("i32.atomic.load", [offset], address);
  if (op !== "min" && op !== "max" && !(op === "add" && memory.type === "f32")) {
    return code.effect(`i32.atomic.rmw.${NATIVE[op]}`, [offset], address, ...operands);
  }
  const seen = code.variable("i32", code.load("i32.atomic.load", [offset], address));
  code.block((done) =>
    code.loop((again) => {
      const before = code.get(seen);
      const after = combine(code, stmt, before, operands);
      code.branch(done, code.op("i32.eq", after, before));
      code.set(seen, code.effect("i32.atomic.rmw.cmpxchg", [offset], address, before, after));
      code.branch(again, code.op("i32.ne", code.get(seen), before));
    }),
  );
  return code.get(seen);
}

export function atomic(frame: Frame, stmt: Of<"atomic">): Lanes {
  const { code } = frame;
  const { address, active = frame.mask } = resolve(frame, stmt);
  const operands = [...(stmt.expected ? [stmt.expected] : []), stmt.value].map((x) => evaluate(frame, x));
  const operandOf = (x: Lanes, lane: number): Operand =>
    x.uniform && x.type !== "f32" ? x.value : wordOf(code, vectorOf(code, x), lane);
  // Shared memory is cheap to update, so idle lanes update a spare word instead of branching.
  const spare = active && stmt.memory.space === "shared" ? scratchAddress(frame, SPARE, MOST_DISPLACEMENT) : undefined;
  const wanted = addressVector(code, address);
  const addresses = spare ? code.op("v128.bitselect", wanted, code.op("i32x4.splat", spare), active!) : wanted;
  const results = code.variable("v128", integers(code, 0));
  for (const lane of LANES) {
    const run = (): void => {
      const own = operands.map((x) => operandOf(x, lane));
      const before = update(code, stmt, wordOf(code, addresses, lane), address.offset, own);
      code.set(results, code.opWith("i32x4.replace_lane", [lane], code.get(results), before));
    };
    if (active && !spare) code.when(wordOf(code, active, lane), run);
    else run();
  }
  return varying(stmt.memory.type, spare ? code.op("v128.and", code.get(results), active!) : code.get(results));
}
