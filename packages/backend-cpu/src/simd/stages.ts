// Sampling at computed positions is one long chain: position, address, cache miss, blend. A core overlaps too few of
// those. Running each link along a whole row before the next keeps many short chains, and many misses, in flight.
import type { Local, Step, Steps } from "../wasm/steps.js";
import { localsRead, visitSteps } from "../wasm/steps.js";

const ADDRESSES = 0;
const GATHER = 1;
const REST = 2;

const isPartOfGather = (op: string): boolean =>
  op === "i32.add" || op === "i8x16.shuffle" || op.startsWith("v128.load");

/**
 * Sorts the straight code at the start of `steps` into what precedes the first gathers, those gathers, and the rest.
 * Only the first stage branches, and only out of `steps`. Undefined if there are no such gathers.
 */
export function splitAtGathers(steps: Steps): [addresses: Steps, gather: Steps, rest: Steps] | undefined {
  const stages: [Step[], Step[], Step[]] = [[], [], []];
  const stageOf = new Map<Local, number>();
  const variables = new Set<Local>();
  visitSteps(steps, (step) => step.kind === "op" && step.op === "copy" && variables.add(step.result!));

  let straight = true;
  for (const step of steps) {
    let stage = Math.max(ADDRESSES, ...localsRead(step).map((local) => stageOf.get(local) ?? ADDRESSES));
    straight &&= step.kind === "op" ? !step.effect : step.kind === "br" && step.args.length > 0 && stage === ADDRESSES;
    if (step.kind === "op" && step.result) {
      if (variables.has(step.result)) stage = REST;
      else if (stage === ADDRESSES && step.op === "i32x4.extract_lane") stage = GATHER;
      else if (stage === GATHER && !isPartOfGather(step.op)) stage = REST;
      stageOf.set(step.result, stage);
    }
    stages[straight ? stage : REST].push(step);
  }
  return stages[GATHER].some((step) => step.kind === "op" && step.op.startsWith("v128.load")) ? stages : undefined;
}
