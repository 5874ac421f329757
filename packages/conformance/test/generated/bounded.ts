// Floats that carry a bound on how far any correct back end may be from them.

export interface Bounded {
  readonly value: number;
  /** Zero while every step so far was exact in f32. */
  readonly error: number;
}

/** Thrown when correct back ends may differ by more than rounding, so the thread's results prove nothing. */
export class Unsettled extends Error {}

export const ULP = 2 ** -23;
export const exactly = (value: number): Bounded => ({ value, error: 0 });

/** Every combination of the operands' least and greatest values. */
function corners(operands: readonly Bounded[]): number[][] {
  return operands.reduce<number[][]>(
    (all, { value, error }) =>
      all.flatMap((rest) => (error ? [-error, error] : [0]).map((by) => [...rest, value + by])),
    [[]],
  );
}

/** The operation's own error, given its result and operands. */
type OwnError = (value: number, ...operands: number[]) => number;

/** For a continuous operation. Without `ownError` it is correctly rounded, in either direction. */
export function smooth(meaning: (...operands: number[]) => number, ownError?: OwnError) {
  return (...operands: Bounded[]): Bounded => {
    const values = operands.map((operand) => operand.value);
    const value = meaning(...values);
    const carried = Math.max(...corners(operands).map((corner) => Math.abs(meaning(...corner) - value)));
    const rounding = carried === 0 && Math.fround(value) === value ? 0 : ULP * (Math.abs(value) + carried);
    const error = carried + rounding + (ownError?.(value, ...values) ?? 0);
    // WGSL says nothing of overflow, NaN or denormals.
    if (!(Math.abs(value) + error < 1e30) || (value !== 0 && Math.abs(value) < 1e-30)) throw new Unsettled();
    return { value, error };
  };
}

/** For an operation with jumps, whose operands must lie clear of them. */
export function stepped<T>(meaning: (...operands: number[]) => T) {
  return (...operands: Bounded[]): T => {
    const result = meaning(...operands.map((operand) => operand.value));
    if (corners(operands).some((corner) => meaning(...corner) !== result)) throw new Unsettled();
    return result;
  };
}
