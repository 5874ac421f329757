// CUDA C to a loadable image, through NVRTC and the disk cache.
import { TexelateError } from "@texelate/dsl";
import { rejectionError } from "@texelate/dsl/backend";
import type { Compilation } from "../addon.js";
import type { GeneratedCuda } from "../lower.js";
import { architectureFor, objectionTo, versionName } from "./architecture.js";
import { cacheFolder, openDiskCache } from "./disk-cache.js";
import { findNvrtc } from "./find-nvrtc.js";

/** A generated kernel, or any self-contained CUDA C. */
export type Compilable = GeneratedCuda | { readonly source: string };

export interface CompilerOptions {
  /** The card's compute capability: 90 for sm_90. */
  readonly architecture: number;
  /** The driver's CUDA version as cuDriverGetVersion gives it, if the images are to be loaded. */
  readonly driver?: number;
  /** False keeps the disk cache out of it. */
  readonly cache?: boolean;
}

/** Gives a cubin, or PTX where NVRTC is older than the card. */
export interface Compiler {
  /** Such as "NVRTC 13.0 for sm_90". */
  readonly description: string;
  compile(code: Compilable): Promise<Uint8Array>;
  compileSync(code: Compilable): Uint8Array;
}

const NVRTC_ERROR_COMPILATION = 6;

function failure(code: Compilable, compiler: string, { status, log }: Compilation): TexelateError {
  if (status !== NVRTC_ERROR_COMPILATION || !("program" in code))
    return new TexelateError("internal", `${compiler} failed with status ${status}.\n${log}`);
  const line = Number(/^kernel\.cu\((\d+)\): (?:catastrophic )?error/m.exec(log)?.[1] ?? 0);
  return rejectionError(code, code.program.span, { compiler, message: log, line });
}

/** Needs no driver and no GPU. Throws the reason if there is no NVRTC for that architecture. */
export function openCompiler({ architecture, driver, cache = true }: CompilerOptions): Compiler {
  const nvrtc = findNvrtc((candidate) => objectionTo(candidate, architecture, driver));
  const target = architectureFor(nvrtc, architecture);
  const description = `NVRTC ${versionName(nvrtc.version)} for ${target}`;
  const options = [`--gpu-architecture=${target}`, "--std=c++17", "--disable-warnings"];
  // From 13.0 on, NVRTC would otherwise start the driver to keep a second cache.
  if (nvrtc.version >= 13000) options.push("--no-cache");
  const disk = cache ? openDiskCache(cacheFolder()) : undefined;
  const keyOf = ({ source }: Compilable): string => [nvrtc.version, ...options, source].join("\n");

  function keep(code: Compilable, compilation: Compilation): Uint8Array {
    if (compilation.status !== 0) throw failure(code, description, compilation);
    disk?.set(keyOf(code), compilation.image);
    return compilation.image;
  }

  return {
    description,
    compile: async (code) => disk?.get(keyOf(code)) ?? keep(code, await nvrtc.compile(code.source, options)),
    compileSync: (code) => disk?.get(keyOf(code)) ?? keep(code, nvrtc.compileSync(code.source, options)),
  };
}
