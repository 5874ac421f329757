import type { Program } from "../ir/program.js";
import { validate } from "../ir/validate.js";

export type Pass = (program: Program) => Program;

let check: typeof validate | undefined;

/** For tests: makes `runPasses` validate its input, and the output of every pass. */
export function validatePasses(enabled: boolean): void {
  check = enabled ? validate : undefined;
}

export function runPasses(program: Program, passes: readonly Pass[]): Program {
  check?.(program, "before the passes");
  return passes.reduce((before, pass, index) => {
    const after = pass(before);
    check?.(after, `after pass ${pass.name || index}`);
    return after;
  }, program);
}
