import { execFile } from "node:child_process";
import { delimiter } from "node:path";

/** A user's environment: without what npm and vitest set, and without this checkout's tools on the PATH. */
const userEnvironment = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_(?!config)|VITEST|NODE_ENV)/.test(name)),
  ),
  npm_config_local_prefix: undefined,
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_prefer_offline: "true",
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.endsWith(".bin"))
    .join(delimiter),
};

/** Gives the command's output, and rejects with all of it if the command fails. */
export function run(cwd: string, command: string, args: string[], env = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(command, args, { cwd, env: { ...userEnvironment, ...env }, maxBuffer: 1e8 }, (error, stdout) => {
      if (error) reject(new Error(`${error.message}\n${stdout}`));
      else resolve(stdout);
    });
  });
}
