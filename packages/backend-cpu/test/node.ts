import { execFile } from "node:child_process";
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
