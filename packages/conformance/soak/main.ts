// The load command. Each scenario runs in a process of its own, so that its memory is its own.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { SUBJECTS } from "../test/harness/platform-node.js";
import { GROWTH } from "./growth.js";
import { LOADS } from "./loads.js";

const SCENARIOS = { ...LOADS, ...GROWTH };
const USAGE = `npm run soak -- [--backend NAME]... [--only PREFIX]... [--scale FRACTION]
Back ends: ${SUBJECTS.map((subject) => subject.name).join(", ")}
Scenarios: ${Object.keys(SCENARIOS).join(", ")}`;

const { values } = parseArgs({
  options: {
    backend: { type: "string", multiple: true, default: ["js", "simd-threads", "webgpu", "cuda"] },
    only: { type: "string", multiple: true, default: [""] },
    scale: { type: "string", default: "1" },
    help: { type: "boolean" },
    child: { type: "boolean" },
  },
});
const scale = Number(values.scale);
const subjects = SUBJECTS.filter((subject) => values.backend.includes(subject.name));
const chosen = Object.keys(SCENARIOS).filter((name) => values.only.some((prefix) => name.startsWith(prefix)));
if (values.help || subjects.length < values.backend.length || chosen.length === 0 || !(scale > 0)) {
  console.log(USAGE);
  process.exit(values.help ? 0 : 2);
}

async function runHere(): Promise<void> {
  const [name] = values.only;
  const device = await (await subjects[0].load()).open();
  const start = performance.now();
  const result = await SCENARIOS[name](device, scale);
  await device.dispose();
  console.log(`  ${name.padEnd(12)} ${((performance.now() - start) / 1000).toFixed(1).padStart(6)} s  ${result}`);
}

async function runEach(): Promise<void> {
  for (const subject of subjects) {
    const probed = await (await subject.load()).probe();
    console.log(probed.available ? subject.name : `${subject.name} did not run: ${probed.reason}`);
    for (const name of probed.available ? chosen : []) {
      const node = [...process.execArgv, "--expose-gc", fileURLToPath(import.meta.url)];
      const options = ["--child", "--backend", subject.name, "--only", name, "--scale", values.scale];
      if (spawnSync(process.execPath, [...node, ...options], { stdio: "inherit" }).status === 0) continue;
      console.log(`  ${name} FAILED`);
      process.exitCode = 1;
    }
  }
}

await (values.child ? runHere() : runEach());
