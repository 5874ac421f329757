import { expectClose } from "../../harness/index.js";
import { decode, encodeUnrounded, isInteger, parseFormat } from "../model/formats.js";

/**
 * What was read back from a format must be the nearest it can store to `values`, which are as a kernel sees them.
 * `error` is how far the kernel's own arithmetic may have taken them.
 */
export function expectStored(
  format: string,
  got: ArrayLike<number>,
  values: ArrayLike<number>,
  error = 0,
  label = format,
) {
  const { bits, encoding, srgb } = parseFormat(format);
  const want = encodeUnrounded(format, values);
  if (isInteger(format)) return expectClose(got, want, 0, label);
  if (encoding === "float") {
    const halfStep = (value: number): number => 2 ** (Math.max(Math.floor(Math.log2(Math.abs(value))), -14) - 11);
    return expectClose(decode(format, got), want, (value) => error + (bits === 16 ? halfStep(value) : 0), label);
  }
  // Scaling in f32 can take a value near a tie to either side. The sRGB curve is 12.92 times as steep near black.
  const slack = 0.02 + error * 2 ** bits * (srgb ? 12.92 : 1);
  expectClose(got, want, 0.5 + slack, label);
}
