// Assertions that stand aside while a subject only compiles, so that a case still reaches its later kernels.
import { TexelateError } from "@texelate/dsl";
import { expect as vitestExpect, type Assertion } from "vitest";

let comparing = true;

export function setComparing(on: boolean): void {
  comparing = on;
}

const inert: unknown = new Proxy(() => {}, { get: () => inert, apply: () => undefined });

export function expect<T>(value: T, message?: string): Assertion<T> {
  return comparing ? vitestExpect(value, message) : (inert as Assertion<T>);
}

const SHOWN = 6;

/** Compares element by element, within an absolute tolerance. NaN matches NaN. `label` names an element. */
export function expectClose(
  got: ArrayLike<number>,
  want: ArrayLike<number>,
  tolerance: number | ((want: number, index: number) => number) = 0,
  label: string | ((index: number) => string) = "value",
): void {
  if (!comparing) return;
  vitestExpect(got.length, "the number of values").toBe(want.length);
  const lines: string[] = [];
  let wrong = 0;
  for (let i = 0; i < want.length; i++) {
    const allowed = typeof tolerance === "number" ? tolerance : tolerance(want[i], i);
    if (Object.is(got[i], want[i]) || Math.abs(got[i] - want[i]) <= allowed) continue;
    if (++wrong > SHOWN) continue;
    const name = typeof label === "string" ? `${label} ${i}` : label(i);
    lines.push(`${name} is ${got[i]}, expected ${want[i]}${allowed ? ` ± ${allowed.toPrecision(2)}` : ""}`);
  }
  if (wrong) vitestExpect.fail(`${wrong} of ${want.length} values differ:\n${lines.join("\n")}`);
}

/** The action must throw or reject with a TexelateError whose message has every pattern. Gives that error. */
export async function expectRefusal(action: () => unknown, ...patterns: (RegExp | string)[]): Promise<TexelateError> {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof TexelateError) || error.code === "internal") throw error;
    for (const pattern of patterns) vitestExpect(error.message).toMatch(pattern);
    return error;
  }
  return vitestExpect.fail(`expected a TexelateError from ${action}`);
}
