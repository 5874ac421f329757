// Barriers. A vector that reaches one saves its live values and gives way; on its next turn it skips back to that place.
import type { Code } from "../wasm/code.js";
import { innerSteps, lifetimesOf, type BranchTarget, type Local, type Step, type Steps } from "../wasm/steps.js";

export interface Suspension {
  /** A variable: 0 to start from the top, else the number of the barrier to go on from. Running resets it to 0. */
  readonly resume: Local;
  /** Where a vector goes when it gives way, with the barrier's number in `resume`. */
  readonly exit: BranchTarget;
  /** The address that this vector's saved values are offsets from. */
  readonly saved: Local;
  offsetOf(local: Local): number;
}

export function emitResumable(code: Code, body: Steps, { resume, exit, saved, offsetOf }: Suspension): void {
  const { lifetimes, suspensions } = lifetimesOf(body);
  const numbers = new Map([...suspensions.keys()].map((step, i) => [step, i + 1]));
  const own = [...lifetimes].filter(([, { defined }]) => defined);

  /** The number of the last barrier in some steps, or 0. */
  function lastBarrier(steps: Steps): number {
    return steps.reduce(
      (last, step) => Math.max(last, numbers.get(step) ?? 0, ...innerSteps(step).map(lastBarrier)),
      0,
    );
  }
  const resumesBy = (barrier: number): Local => code.op("i32.le_u", code.get(resume), barrier);

  function barrier(step: Step): void {
    const at = suspensions.get(step)!;
    const live = own.filter(([, { start, end }]) => start < at && end > at).map(([local]) => local);
    code.when(resumesBy(0), () => {
      for (const local of live) code.effect(`${local.type}.store`, [offsetOf(local)], saved, local);
      code.set(resume, numbers.get(step)!);
      code.branch(exit);
    });
    for (const local of live) code.set(local, code.load(`${local.type}.load`, [offsetOf(local)], saved));
    code.set(resume, 0);
  }

  function enter(step: Step): void {
    if (step.kind === "if") {
      const test = code.op("select", resumesBy(lastBarrier(step.body)), step.args[0], code.get(resume));
      code.when(
        test,
        () => emit(step.body),
        () => emit(step.otherwise),
      );
    } else if ("body" in step) {
      code.append([{ ...step, body: code.capture(() => emit(step.body)) }]);
    } else {
      barrier(step);
    }
  }

  function emit(steps: Steps): void {
    let start = 0;
    steps.forEach((step, i) => {
      const last = lastBarrier([step]);
      if (last === 0) return;
      code.when(resumesBy(0), () => code.append(steps.slice(start, i)));
      code.when(resumesBy(last), () => enter(step));
      start = i + 1;
    });
    // No vector resumes past the last barrier.
    code.append(steps.slice(start));
  }

  emit(body);
}
