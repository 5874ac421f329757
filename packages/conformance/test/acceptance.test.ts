// The programs of ../shared/acceptance, unchanged, as a user would run them.
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterAll } from "vitest";
import { conform, expect, sharedFile } from "./harness/index.js";
import { SHARED } from "./harness/platform-node.js";

const PROGRAMS = ["rgb-upscale", "sixteen-sizes", "mip-sampling", "planar-rgb", "pitched-edges", "compute"];
/** What the programs call each subject. */
const ARGUMENTS = { js: "js", "simd-threads": "cpu", webgpu: "webgpu", cuda: "cuda" };

// The copies must lie inside the repository to find its packages.
const ignored = fileURLToPath(new URL("../build/", import.meta.url));
mkdirSync(ignored, { recursive: true });
const folder = mkdtempSync(join(ignored, "acceptance-"));
if (existsSync(`${SHARED}acceptance`)) cpSync(`${SHARED}acceptance`, folder, { recursive: true });
afterAll(() => rmSync(folder, { recursive: true }));

for (const program of PROGRAMS) {
  conform(
    `${program}.ts passes unchanged`,
    async (_, subject, context) => {
      await sharedFile(`acceptance/${program}.ts`, context);
      const args = ["--import", "@texelate/compiler/register", `${program}.ts`, ARGUMENTS[subject.name]];
      const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: folder, timeout: 100_000 });
      expect(stdout).toMatch(/^ok: /);
    },
    { on: (subject) => subject.name in ARGUMENTS },
  );
}
