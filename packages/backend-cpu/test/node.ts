import { transform } from "@texelate/compiler";
import { build } from "esbuild";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const programPath = (name: string) => fileURLToPath(new URL(`programs/${name}`, import.meta.url));

/** Resolves with what a process prints, once it has exited by itself. */
export async function runNode(...args: string[]) {
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: programPath(""), timeout: 60_000 });
  return JSON.parse(stdout);
}

export const runProgram = (name: string, ...args: string[]) =>
  runNode("--import", "@texelate/compiler/register", programPath(name), ...args);

/** Minified, and for a browser, so any import of Node.js fails. */
export async function bundleProgram(name: string) {
  const file = programPath(name);
  const contents = transform(readFileSync(file, "utf8"), file)!.code;
  const stdin = { contents, loader: "ts", resolveDir: programPath("") } as const;
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    minify: true,
    keepNames: true,
    format: "esm",
    write: false,
  });
  return outputFiles[0].text;
}
