// The programs of ../shared/acceptance, unchanged, as a user would run them.
import { execFile } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { promisify } from "node:util";
import { conform, expect, sharedFile } from "./harness/index.js";
import { SHARED } from "./harness/platform-node.js";
import { scratchFolder } from "./harness/scratch.js";

const PROGRAMS = ["rgb-upscale", "sixteen-sizes", "mip-sampling", "planar-rgb", "pitched-edges", "compute"];
/** What the programs call each subject. */
const ARGUMENTS = { js: "js", "simd-threads": "cpu", webgpu: "webgpu", cuda: "cuda" };

const folder = scratchFolder();
if (existsSync(`${SHARED}acceptance`)) cpSync(`${SHARED}acceptance`, folder, { recursive: true });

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
