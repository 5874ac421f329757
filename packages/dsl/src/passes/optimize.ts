import type { Program } from "../ir/program.js";
import { deriveGradients } from "./derive-gradients.js";
import { inline } from "./inline.js";
import { runPasses } from "./run.js";
import { simplify } from "./simplify.js";
import { unroll } from "./unroll.js";

/** Unrolling an outer loop can make an inner one's trip count constant. */
const UNROLL_ROUNDS = 2;

/** The passes that every back end starts with. */
export function optimize(program: Program): Program {
  let optimized = runPasses(program, [inline, deriveGradients, simplify]);
  for (let round = 0; round < UNROLL_ROUNDS; round++) {
    const unrolled = unroll(optimized);
    if (unrolled === optimized) break;
    optimized = runPasses(unrolled, [simplify]);
  }
  return optimized;
}
