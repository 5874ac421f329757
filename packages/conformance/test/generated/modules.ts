// Kernels whose source is a string.
import { compile } from "@texelate/compiler";
import * as dsl from "@texelate/dsl";

const TYPES = ["", "I", "U"].flatMap((prefix) => [2, 3, 4].map((length) => `type ${prefix}Vec${length}`));
const NAMES = Object.keys(dsl);
const IMPORTS = `import { ${[...NAMES, ...TYPES].join(", ")} } from "@texelate/dsl";`;

/** To JavaScript. The source may use every export of the DSL, and defines `main`. */
export function compileModule(source: string): string {
  return compile(`${IMPORTS}\n${source}`, "generated.ts").code.replace(/^(import|export) [^;]*;/gm, "");
}

export function evaluateModule(javascript: string) {
  return new Function(...NAMES, `"use strict";${javascript}\nreturn main;`)(...Object.values(dsl));
}
