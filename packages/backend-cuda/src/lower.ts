// From a checked program to CUDA C.
import {
  defaultSchedule,
  optimize,
  runPasses,
  schedule,
  structureExits,
  type Generated,
  type Program,
  type Schedule,
} from "@texelate/dsl/backend";
import { printKernel, type PrintedKernel } from "./print/kernel.js";

export interface GeneratedCuda extends Generated, PrintedKernel {}

export function lower(checked: Program, given?: Schedule): GeneratedCuda {
  // The default schedule depends on what is left after optimising.
  const optimized = runPasses(checked, [optimize]);
  const chosen = given ?? defaultSchedule(optimized);
  const program = runPasses(optimized, [
    (unscheduled) => schedule(unscheduled, chosen),
    // Last, as it only puts breaks in the form that C has.
    structureExits,
  ]);
  return { program, language: "cuda", schedule: checked.workgroup ? undefined : chosen, ...printKernel(program) };
}
