// Every back end against plain JavaScript on generated programs: integers bit for bit, floats within a tracked bound.
import type { Device } from "@texelate/dsl";
import fc from "fast-check";
import { conform, expect, SEED } from "../harness/index.js";
import { prepareBatch, sourceOf } from "./batch.js";
import { tapes, type Tapes } from "./programs.js";

const PROGRAMS = Number(import.meta.env.TEXELATE_PROGRAMS ?? 64);
const PER_MODULE = 8;
const SHRINK_MILLISECONDS = Number(import.meta.env.TEXELATE_SHRINK_MS ?? 10_000);

/** The smallest form of a failing program that can be found in the time. */
async function shrink(device: Device, program: Tapes): Promise<string> {
  let report = "It passes in a module of its own.";
  const passes = fc.asyncProperty(tapes, async (candidate) => {
    const wrong = await prepareBatch([candidate]).run(device);
    if (wrong) report = `Shrunk: ${wrong.message}\n${sourceOf([candidate])}`;
    return !wrong;
  });
  await fc.check(passes, { examples: [[program]], numRuns: 1, interruptAfterTimeLimit: SHRINK_MILLISECONDS });
  return report;
}

for (let module = 0; module < PROGRAMS / PER_MODULE; module++) {
  let programs: Tapes[];
  let batch: ReturnType<typeof prepareBatch>;
  conform(
    `module ${module} of seed ${SEED} gives JavaScript's answers`,
    async (device, subject) => {
      programs ??= fc.sample(tapes, { seed: SEED * 1_000_003 + module, numRuns: PER_MODULE });
      batch ??= prepareBatch(programs);
      expect(batch.settledShare, "the share of threads with one right answer").toBeGreaterThan(0.3);
      const wrong = await batch.run(device);
      if (!wrong || subject.compilesOnly) return;
      throw new Error(
        `In program ${wrong.program}, ${wrong.message}\n${await shrink(device, programs[wrong.program])}`,
      );
    },
    { costly: true },
  );
}
