/** A small seeded source of test data (a Weyl sequence through an integer hash). */
export function seeded(seed: number | string) {
  let state = [...String(seed)].reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), 7) | 0;
  function bits(): number {
    state = (state + 0x9e3779b9) | 0;
    const first = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const second = Math.imul(first ^ (first >>> 15), 0x735a2d97);
    return (second ^ (second >>> 15)) >>> 0;
  }
  const between = (low: number, high: number): number => low + ((high - low) * bits()) / 2 ** 32;
  /** From `low` to `high`, both included. */
  const whole = (low: number, high: number): number => Math.floor(between(low, high + 1));
  return {
    bits,
    between,
    whole,
    pick: <T>(choices: readonly T[]): T => choices[whole(0, choices.length - 1)],
    bytes: (length: number): Uint8Array => Uint8Array.from({ length }, bits),
  };
}

export type Random = ReturnType<typeof seeded>;
