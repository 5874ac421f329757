// Floats to integers. WebAssembly's instruction saturates, which takes a long sequence on x86, so a float that is
// known to be small is added to a large one instead.
import type { Scalar } from "@texelate/dsl/backend";
import { floats, integers, type Code } from "../wasm/code.js";
import type { Local } from "../wasm/steps.js";
import { isWithin } from "./facts.js";
import { vectorOf, type Lanes } from "./lanes.js";
import { ROUNDER } from "./math.js";

/** Truncates a float into the low bits of a sum, whose other bits are those of `bias`. Undefined unless it must fit. */
function truncateWithBias(code: Code, lanes: Lanes, type: Scalar): { sum: Local; bias: number } | undefined {
  if (!isWithin(lanes, type === "u32" ? 0 : -(2 ** 22), 2 ** 22)) return undefined;
  const x = vectorOf(code, lanes);
  if (!lanes.whole && isWithin(lanes, 0.5, Infinity)) {
    // Rounds x - 0.5 to the nearest. With the last bit of x set, there is never a tie.
    const sum = code.op("f32x4.add", code.op("v128.or", x, integers(code, 1)), floats(code, 2 ** 23 - 0.5));
    return { sum, bias: 2 ** 23 };
  }
  // The sum rounds as `roundEven` does.
  const unrounded = lanes.made?.op === "roundEven" ? vectorOf(code, lanes.made.args[0]) : x;
  const whole = lanes.whole ? unrounded : code.op("f32x4.trunc", x);
  return { sum: code.op("f32x4.add", whole, floats(code, ROUNDER)), bias: ROUNDER };
}

export function truncate(code: Code, lanes: Lanes, type: Scalar): Local {
  const biased = truncateWithBias(code, lanes, type);
  if (biased) return code.op("i32x4.sub", biased.sum, floats(code, biased.bias));
  return code.op(type === "u32" ? "i32x4.trunc_sat_f32x4_u" : "i32x4.trunc_sat_f32x4_s", vectorOf(code, lanes));
}

/** A vector that gives the same as `lanes` once it is shifted left by `count`, which may take the bias with it. */
export function beforeShift(code: Code, lanes: Lanes, count = 0): Local {
  if (lanes.made?.op !== "convert" || lanes.made.args[0].type === "bool") return vectorOf(code, lanes);
  const [from] = lanes.made.args;
  if (from.type !== "f32") return beforeShift(code, from, count);
  const truncated = truncateWithBias(code, from, lanes.type);
  const losesBias = truncated && new Int32Array(Float32Array.of(truncated.bias).buffer)[0] << count === 0;
  return losesBias ? truncated.sum : vectorOf(code, lanes);
}
