// Shifts by a count that differs between lanes, which WebAssembly has no instruction for.
import { integers, shuffleWords, vectorConstant, type Code } from "../wasm/code.js";
import type { Local } from "../wasm/steps.js";
import { rangeOf } from "./facts.js";
import { fromWords, LANES, vectorOf, wordOf, type Lanes } from "./lanes.js";
import { isAligned, spreadOf } from "./spread.js";

type Shift = "shl" | "shr_s" | "shr_u";

const COUNT_BITS = [0, 1, 2, 3, 4];

/** The bits that may be set. */
function bitsOf(lanes: Lanes): number {
  const [low, high] = rangeOf(lanes)!;
  const within = low < 0 ? -1 : 2 ** (32 - Math.clz32(high)) - 1;
  const [a, b] = lanes.made?.args ?? [];
  const factor = lanes.made?.op === "shl" && b.constant !== undefined ? 1 << b.constant : undefined;
  const times = lanes.made?.op === "mul" ? b.constant : factor;
  if (lanes.made?.op === "convert" && (a.type === "i32" || a.type === "u32")) return within & bitsOf(a);
  if (lanes.made?.op === "and" && b.constant !== undefined) return within & b.constant;
  return times === undefined ? within : within & -(times & -times);
}

/** 2 to the power of each lane's count. Each byte looks up its own part of that, and is zero past the table's ends. */
function powersOfTwo(code: Code, counts: Local): Local {
  const bytes = (of: (index: number) => number): Local =>
    vectorConstant(
      code,
      Int8Array.from({ length: 16 }, (_, i) => of(i)),
    );
  const inEachByte = code.op(
    "i8x16.swizzle",
    code.op("v128.and", counts, integers(code, 31)),
    bytes((i) => i & ~3),
  );
  const places = code.op(
    "v128.xor",
    inEachByte,
    bytes((i) => 8 * (i & 3)),
  );
  return code.op(
    "i8x16.swizzle",
    bytes((i) => (i < 8 ? 1 << i : 0)),
    places,
  );
}

export function shiftEach(code: Code, shift: Shift, x: Local, given: Lanes): Local {
  const counts = vectorOf(code, given);
  const spread = spreadOf(code, given);
  if (spread && isAligned(spread)) {
    const start = spread.base === 0 ? x : code.op(`i32x4.${shift}`, x, spread.base);
    return COUNT_BITS.reduce((value, bit) => {
      const words = LANES.map((lane) => lane + 4 * ((spread.offsets[lane] >> bit) & 1));
      if (words.every((word) => word < 4)) return value;
      return shuffleWords(code, value, code.op(`i32x4.${shift}`, value, 1 << bit), words);
    }, start);
  }
  const possible = bitsOf(given) & 31;
  if (Number.isInteger(Math.log2(possible))) {
    const isSet = code.op("i32x4.shr_s", code.op("i32x4.shl", counts, Math.clz32(possible)), 31);
    return code.op("v128.bitselect", code.op(`i32x4.${shift}`, x, possible), x, isSet);
  }
  if (shift === "shl") return code.op("i32x4.mul", x, powersOfTwo(code, counts));
  return fromWords(code, (lane) => code.op(`i32.${shift}`, wordOf(code, x, lane), wordOf(code, counts, lane)));
}
