import { emulateShuffles, gridForm, optimize, runPasses, type Generated, type Target } from "@texelate/dsl/backend";
import { RAW_TEXTURES } from "../memory/images.js";
import { planStaging } from "../staging/plan.js";
import { listModule } from "../wasm/listing.js";
import { NARROWEST_GRID } from "./bind.js";
import { vectoriseProgram, type VectorisedProgram } from "./module.js";

export interface GeneratedWasm extends Generated, Omit<VectorisedProgram, "decisions"> {}

export const simdTarget: Target<GeneratedWasm> = {
  textures: RAW_TEXTURES,
  narrowMemory: true,
  floatExtremes: true,
  generate(checked, forced) {
    const grid = forced && !forced.staged ? undefined : gridForm(checked, NARROWEST_GRID);
    const plan = planStaging(grid?.program ?? checked, forced);
    const { program: optimised, staging, decisions: planned, sharesInnerWindow } = plan;
    const program = runPasses(optimised, [emulateShuffles]);
    const flat = grid && { program: optimize(checked), width: grid.width };
    const { decisions, ...vectorised } = vectoriseProgram(program, staging, flat);
    return {
      ...vectorised,
      program: { ...program, sharesInnerWindow, decisions: [...(program.decisions ?? []), ...planned, ...decisions] },
      language: "wasm",
      // Only people read it.
      get source() {
        return listModule(vectorised.module);
      },
    };
  },
};
