import type { Program } from "../ir/program.js";
import { mapFunctions } from "../ir/walk.js";
import { removeBlocks } from "./simplify/blocks.js";
import { removeDeadCode } from "./simplify/dead-code.js";
import { propagate } from "./simplify/propagate.js";
import { foldTemporaries } from "./simplify/temporaries.js";

/** Removes all work that provably changes nothing. It must follow `deriveGradients`, whose results depend on spelling. */
export function simplify(program: Program): Program {
  return mapFunctions(program, (func) => foldTemporaries(removeDeadCode(propagate(removeBlocks(func), program))));
}
