// Scratch memory with a place for each vector of a row or workgroup, for values that outlive one loop over those vectors.
import type { Code } from "../wasm/code.js";
import { localsRead, mapSteps, visitSteps, type Local, type Step, type Steps } from "../wasm/steps.js";
import { VECTOR_BYTES, type Arena } from "./layout.js";

export interface VectorTable {
  /** A variable, to be kept at `scratch + 16 * vector`. */
  readonly cursor: Local;
  offsetOf(local: Local): number;
}

export function createVectorTable(code: Code, scratch: Arena, vectors: number): VectorTable {
  // The extra cache line keeps a vector's values from falling into one cache set.
  return { cursor: code.local("i32"), offsetOf: (local) => scratch.reserve(local, vectors * VECTOR_BYTES + 64) };
}

const resultOf = (step: Step): Local | undefined => ("result" in step ? step.result : undefined);

/** Each of `loops` is the body of a loop of its own. What one computes and a later one reads goes through the table. */
export function passThroughTable(code: Code, { cursor, offsetOf }: VectorTable, loops: readonly Steps[]): Steps[] {
  const homes = new Map(loops.flatMap((steps, i) => steps.map((step) => [resultOf(step), i] as const)));
  const isForeign = (local: Local, loop: number): boolean => (homes.get(local) ?? loop) !== loop;
  const passed = new Set<Local | undefined>();
  loops.forEach((steps, i) =>
    visitSteps(steps, (step) => localsRead(step).forEach((local) => isForeign(local, i) && passed.add(local))),
  );

  function withLoads(step: Step, loop: number): Step | Steps {
    const [first] = localsRead(step).filter((local) => isForeign(local, loop));
    if (!first || !("args" in step)) return step;
    if (step.kind === "op" && step.op === "i32x4.extract_lane") {
      return { ...step, op: "i32.load", args: [cursor], immediates: [offsetOf(first) + step.immediates[0] * 4] };
    }
    return code.capture(() => {
      const args = step.args.map((arg) =>
        typeof arg !== "number" && isForeign(arg, loop) ? code.load(`${arg.type}.load`, [offsetOf(arg)], cursor) : arg,
      );
      code.append([{ ...step, args }]);
    });
  }

  function withStore(step: Step): Step | Steps {
    const result = resultOf(step)!;
    if (!passed.has(result)) return step;
    return [step, ...code.capture(() => code.effect(`${result.type}.store`, [offsetOf(result)], cursor, result))];
  }

  return loops.map((steps, i) => mapSteps(steps, (step) => withLoads(step, i)).flatMap(withStore));
}
