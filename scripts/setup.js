// Makes a fresh clone ready: installs if needed, and builds. Plain JavaScript, since nothing is installed yet.
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";

function npm(command) {
  // Progress goes to stderr, which leaves stdout to the program that follows.
  const { status } = spawnSync(`npm ${command}`, {
    cwd: join(import.meta.dirname, ".."),
    shell: true,
    stdio: [0, 2, 2],
  });
  if (status !== 0) process.exit(status ?? 1);
}

try {
  createRequire(import.meta.url).resolve("turbo/package.json");
} catch {
  npm("ci --include=dev --no-audit --no-fund");
}
npm("run --silent build");
