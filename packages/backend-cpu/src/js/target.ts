import { deriveGradients, emulateShuffles, runPasses } from "@texelate/dsl/backend";
import type { Generated, Line, Target } from "@texelate/dsl/backend";
import { RAW_TEXTURES } from "../memory/images.js";
import type { Sites } from "./checks.js";
import { printKernel } from "./module.js";

export interface GeneratedJs extends Generated {
  readonly lines: readonly Line[];
  readonly sites: Sites;
}

/** Runs only the passes that it must, so that a debugger sees the user's helpers and variables. */
export const jsTarget: Target<GeneratedJs> = {
  textures: RAW_TEXTURES,
  generate(checked) {
    const program = runPasses(checked, [deriveGradients, emulateShuffles]);
    const { lines, sites } = printKernel(program);
    return { program, language: "js", source: lines.map(({ text }) => text).join("\n"), lines, sites };
  },
};
