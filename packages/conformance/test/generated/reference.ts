// Runs the plain spelling of a program. The JavaScript engine itself supplies control flow and the order of evaluation.
import { exactly, ULP, type Bounded } from "./bounded.js";
import { add, multiply, OPERATIONS } from "./operations.js";

function apply(index: number, ...operands: unknown[]): unknown {
  const { meaning } = OPERATIONS[index];
  if (!Array.isArray(operands[0])) return meaning(...operands);
  return operands[0].map((_, lane) => meaning(...operands.map((x) => (Array.isArray(x) ? x[lane] : x))));
}

function vector(length: number, ...parts: unknown[]): unknown[] {
  const lanes = parts.flat();
  return lanes.length === 1 ? Array.from({ length }, () => lanes[0]) : lanes;
}

const swizzle = (from: unknown[], ...lanes: number[]) =>
  lanes.length === 1 ? from[lanes[0]] : lanes.map((i) => from[i]);

/** The terms may be added in any order. */
function dot(a: Bounded[], b: Bounded[]): Bounded {
  const terms = a.map((x, i) => multiply(x, b[i]));
  const { value, error } = terms.reduce((sum, term) => add(sum, term));
  return { value, error: error + terms.length * ULP * terms.reduce((sum, term) => sum + Math.abs(term.value), 0) };
}

const LIBRARY = { apply, vector, swizzle, dot, add, exactly, fn: (body: unknown) => body };

export function plainFunction(name: string, source: string): (...args: unknown[]) => void {
  return new Function(...Object.keys(LIBRARY), `${source}\nreturn ${name};`)(...Object.values(LIBRARY));
}
