import { compileModule, evaluateModule } from "../generated/modules.js";

/** The source may use every export of the DSL, and defines `main`. */
export function kernelFrom(source: string) {
  return evaluateModule(compileModule(source));
}
