// Runs a program of this repository from the folder in which npm was called, so that relative arguments work.
import "./setup.js";
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";

const [program, ...args] = process.argv.slice(2);
const register = import.meta.resolve("@texelate/compiler/register");
const { status } = spawnSync(process.execPath, ["--import", register, resolve(program), ...args], {
  cwd: process.env.INIT_CWD,
  stdio: "inherit",
});
process.exitCode = status ?? 1;
