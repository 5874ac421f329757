// CUDA C and its compilation, with no driver and no GPU.
import type { Target } from "@texelate/dsl/backend";
import { textureCapabilities } from "./formats.js";
import { lower, type GeneratedCuda } from "./lower.js";

export { openCompiler, type Compilable, type Compiler, type CompilerOptions } from "./compile/compiler.js";
export { limits } from "./limits.js";
export type { GeneratedCuda } from "./lower.js";
export type { Parameter, TextureRole } from "./print/parameters.js";

export const target: Target<GeneratedCuda> = { textures: textureCapabilities, generate: lower };
