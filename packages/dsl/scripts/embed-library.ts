// The library is written in the DSL, so its built files must hold portable syntax in place of functions.
// The compiler is a build tool here, taken as source because it is built after this package.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { runCached } from "../../compiler/src/node/cache.js";

const root = join(import.meta.dirname, "..");
const compact = process.env.TEXELATE_DEBUG_LIBRARY !== "1";
mkdirSync(join(root, "dist/library/bc"), { recursive: true });

for (const name of readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" })) {
  if (!name.startsWith(`library${sep}`) || !name.endsWith(".ts")) continue;
  const file = join(root, "src", name);
  const displayName = `@texelate/dsl/${name.replaceAll(sep, "/")}`;
  const job = { step: "compile", file, displayName, dslPrefix: "../", compact } as const;
  const { result } = await runCached(job, readFileSync(file, "utf8"));
  writeFileSync(join(root, "dist", name.replace(/\.ts$/, ".js")), result!.code);
}
