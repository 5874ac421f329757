// Compares the CPU back end with other CPU code, at equal threads, and prints Markdown tables.
import { cpu } from "@texelate/backend-cpu";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { gpuJs, libvips } from "./libraries.js";
import { openCv, plainC } from "./native.js";
import { setUp, texelate } from "./texelate.js";
import { fastestOf, faultIn, sourceOf, WORKLOADS, type Contender, type Workload } from "./workloads.js";

const MIB = 2 ** 20;
const { values: options } = parseArgs({
  options: { threads: { type: "string" }, only: { type: "string" }, against: { type: "string" } },
});
const cores = availableParallelism();
const printRow = (cells: readonly (string | number)[]): void => console.log(`| ${cells.join(" | ")} |`);

function printHeading(title: string, columns: readonly string[]): void {
  console.log(`\n${title}\n`);
  printRow(columns);
  printRow(columns.map(() => "---"));
}

function ifInstalled(name: string, find: () => Contender): Contender[] {
  try {
    return [find()];
  } catch {
    console.log(`Left out: ${name}`);
    return [];
  }
}

/** Must come first, while the process has no freed memory to use again. */
async function reportMemory(): Promise<void> {
  const [workload] = WORKLOADS;
  const source = sourceOf(workload);
  const before = process.memoryUsage.rss();
  const device = await cpu.open();
  const { target, call } = setUp(device, workload, source);
  for (let frame = 0; frame < 20; frame++) device.render(target, call);
  await device.finish();
  const textures = [workload.sourceSize, workload.size].reduce(
    (bytes, [width, height]) => bytes + width * height * 4,
    0,
  );
  const beyond = (process.memoryUsage.rss() - before - textures) / MIB;
  console.log(
    `Memory on ${cores} threads: ${(textures / MIB).toFixed(0)} MiB of textures, and ${beyond.toFixed(0)} MiB more.`,
  );
  await device.dispose();
}

async function compare(contenders: readonly Contender[], workload: Workload, threads: number): Promise<string[]> {
  const source = sourceOf(workload);
  const cells: string[] = [];
  let ours: number | undefined;
  for (const contender of contenders) {
    const result = await contender.measure(workload, source, threads);
    const fault = result && faultIn(workload, source, result.output);
    if (fault) process.exitCode = 1;
    const ratio = result && ours ? ` (${(result.milliseconds / ours).toFixed(2)}×)` : "";
    cells.push(result ? `${result.milliseconds.toFixed(2)}${ratio}${fault ? ` WRONG: ${fault}` : ""}` : "");
    ours ??= result?.milliseconds;
  }
  return cells;
}

async function reportScaling(): Promise<void> {
  const small = WORKLOADS.find(({ task }) => task === "mandelbrot")!;
  const [step, , left, , , top] = small.map;
  const workload: Workload = { ...small, size: [2048, 2048], map: [step / 2, 0, left, 0, step / 2, top] };
  printHeading("Mandelbrot at 2048²:", ["Threads", "ms", "Speed-up"]);
  let single: number | undefined;
  for (const threads of new Set([1, 2, 4, 8, cores].filter((count) => count <= cores))) {
    const device = await cpu.open({ threads });
    const { target, call } = setUp(device, workload, sourceOf(workload));
    const milliseconds = await fastestOf(() => device.time(() => device.render(target, call)));
    single ??= milliseconds;
    printRow([threads, milliseconds.toFixed(2), `${(single / milliseconds).toFixed(1)}×`]);
    await device.dispose();
  }
}

console.log(`${cpus()[0].model}, ${cores} threads, Node.js ${process.versions.node}`);
const isFullRun = Object.keys(options).length === 0;
if (isFullRun) await reportMemory();

const folder = mkdtempSync(join(tmpdir(), "texelate-"));
const others = [
  texelate("JavaScript engine", "js"),
  libvips,
  ...ifInstalled("OpenCV (pip install opencv-python-headless)", openCv),
  ...ifInstalled("GPU.js (npm install --no-save --ignore-scripts gpu.js)", gpuJs),
  ...ifInstalled("C (needs gcc)", () => plainC(folder)),
];
const contenders = [
  texelate("SIMD engine", "simd"),
  ...others.filter(({ name }) => name.includes(options.against ?? "")),
];
try {
  for (const threads of options.threads ? [Number(options.threads)] : new Set([1, cores])) {
    const title = `Threads: ${threads}. Milliseconds, and in brackets how many times as long as the SIMD engine:`;
    printHeading(title, ["Work", ...contenders.map(({ name }) => name)]);
    for (const workload of WORKLOADS.filter(({ name }) => name.includes(options.only ?? ""))) {
      printRow([workload.name, ...(await compare(contenders, workload, threads))]);
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
if (isFullRun) await reportScaling();
