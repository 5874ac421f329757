// V8 orders arithmetic breadth first, so in a long sum it starts many terms at once and spills at nearly every step.
// It also moves a vector into the loop that reads it, unless every trip is sure to, and so builds constants anew in each.
// It does keep stores in order. Storing a value that is not needed for a while makes V8 finish it where we did.
import {
  innerSteps,
  localsRead,
  mapInnerSteps,
  type Local,
  type OpStep,
  type Step,
  type Steps,
} from "../wasm/steps.js";

/** A value counts as put aside if this many steps pass before its first use. */
const DISTANCE = 8;
/** It is worth a store if this many operations went into it since the last such stores. */
const WORK = 4;

const isArithmetic = (step: Step): step is OpStep & { readonly result: Local } =>
  step.kind === "op" && step.result?.type === "v128" && step.op !== "copy" && !step.op.includes("load");

/** The vectors that are read in a loop further in. */
function findInvariants(body: Steps): Set<Local> {
  const depths = new Map<Local, number>();
  const found = new Set<Local>();
  function scan(steps: Steps, depth: number): void {
    for (const step of steps) {
      for (const local of localsRead(step)) if ((depths.get(local) ?? depth) < depth) found.add(local);
      if (isArithmetic(step)) depths.set(step.result, depth);
      for (const inner of innerSteps(step)) scan(inner, depth + Number(step.kind === "loop"));
    }
  }
  scan(body, 0);
  return found;
}

/** Nothing reads the 16 bytes at `scratch + offset`. */
export function addAnchors(body: Steps, scratch: Local, offset: number): Steps {
  const invariants = findInvariants(body);

  function anchored(steps: Steps): Steps {
    const firstUse = new Map<Local, number>();
    steps.forEach((step, i) => localsRead(step).forEach((local) => firstUse.has(local) || firstUse.set(local, i)));
    const work = new Map<Local, number>();

    return steps.flatMap((step, i): Step | Steps => {
      if (!isArithmetic(step)) return mapInnerSteps(step, anchored);
      const { result } = step;
      const done = localsRead(step).reduce((total, local) => total + (work.get(local) ?? 0), 1);
      if (invariants.has(result) || (done >= WORK && (firstUse.get(result) ?? i) - i >= DISTANCE)) {
        return [step, { kind: "op", op: "v128.store", args: [scratch, result], immediates: [offset], effect: true }];
      }
      work.set(result, Math.min(done, WORK));
      return step;
    });
  }

  return anchored(body);
}
