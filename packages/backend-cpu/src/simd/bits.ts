// Integer operations that WebAssembly has no vector instruction for.
import { doubles, floats, integers, shuffleWords, type Code } from "../wasm/code.js";
import type { Local } from "../wasm/steps.js";

export function highHalf(code: Code, vector: Local): Local {
  return shuffleWords(code, vector, vector, [2, 3, 2, 3]);
}

/** Through doubles, in which the quotient of 32-bit integers truncates to the exact answer. The divisor is not zero. */
export function divide(code: Code, a: Local, b: Local, sign: "s" | "u"): Local {
  const half = (x: Local, y: Local): Local => {
    const [dividend, divisor] = [x, y].map((words) => code.op(`f64x2.convert_low_i32x4_${sign}`, words));
    const quotient = code.op("f64x2.trunc", code.op("f64x2.div", dividend, divisor));
    // The sum's low word is the quotient, wrapped.
    return code.op("f64x2.add", quotient, doubles(code, 1.5 * 2 ** 52));
  };
  return shuffleWords(code, half(a, b), half(highHalf(code, a), highHalf(code, b)), [0, 2, 4, 6]);
}

export function countOneBits(code: Code, x: Local): Local {
  return code.op("i32x4.extadd_pairwise_i16x8_u", code.op("i16x8.extadd_pairwise_i8x16_u", code.op("i8x16.popcnt", x)));
}

export function reverseBits(code: Code, x: Local): Local {
  const masks = [0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff];
  return masks.reduce((bits, mask, i) => {
    const [down, up] = [code.op("i32x4.shr_u", bits, 1 << i), code.op("i32x4.shl", bits, 1 << i)];
    return code.op("v128.bitselect", down, up, integers(code, mask));
  }, x);
}

export function toHalf(code: Code, x: Local): Local {
  const magnitude = code.op("f32x4.abs", x);
  const odd = code.op("v128.and", code.op("i32x4.shr_u", magnitude, 13), integers(code, 1));
  const rebiased = code.op("i32x4.add", code.op("i32x4.add", magnitude, integers(code, 0xfff - 0x38000000)), odd);
  const normal = code.op("i32x4.min_s", code.op("i32x4.shr_s", rebiased, 13), integers(code, 0x7c00));
  // Floats from 0.5 to 1 lie 2⁻²⁴ apart, as subnormal halves do, so the addition rounds.
  const subnormal = code.op("i32x4.sub", code.op("f32x4.add", magnitude, floats(code, 0.5)), floats(code, 0.5));
  const unsigned = code.op("v128.bitselect", subnormal, normal, code.op("f32x4.lt", magnitude, floats(code, 2 ** -14)));
  const signed = code.op("v128.or", unsigned, code.op("i32x4.shr_u", code.op("v128.xor", x, magnitude), 16));
  return code.op("v128.bitselect", signed, integers(code, 0x7e00), code.op("f32x4.eq", x, x));
}

export function fromHalf(code: Code, half: Local): Local {
  const rest = code.op("v128.and", half, integers(code, 0x7fff));
  const normal = code.op("i32x4.add", code.op("i32x4.shl", rest, 13), integers(code, 0x38000000));
  const subnormal = code.op("f32x4.mul", code.op("f32x4.convert_i32x4_s", rest), floats(code, 2 ** -24));
  const finite = code.op("v128.bitselect", normal, subnormal, code.op("i32x4.gt_s", rest, integers(code, 0x3ff)));
  const special = code.op("v128.and", code.op("i32x4.gt_s", rest, integers(code, 0x7bff)), floats(code, Infinity));
  const sign = code.op("i32x4.shl", code.op("v128.xor", half, rest), 16);
  return code.op("v128.or", code.op("v128.or", finite, special), sign);
}
