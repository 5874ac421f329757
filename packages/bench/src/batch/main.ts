// Times `texelate batch` and `texelate worker` as whole commands, on the CPU. docs/batches.md gives the method.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import sharp from "sharp";
import { checkThumbnails, checkTiles, outputsIn, photosIn, steadyRate, tilesIn } from "./files.js";
import { allowedCores, built, childrenMilliseconds, COMMAND, residentMiB, startNode } from "./processes.js";

const USAGE = `Usage: npm run bench:batch -- PART... [--photo FILE] [--queue URL]
The parts are thumbnails and workers, which need --photo, and memory and overhead. workers and overhead need --queue.
  --size WIDTHxHEIGHT  To which the photo is scaled. The default is 4000x3000
  --tiled              Repeats the photo to that size instead, which keeps its detail
  --processes N,N      Also times Texelate with these counts of processes
  --sharp N,N          The counts of sharp's processes. The default is 1, and a quarter of the cores
  --files N            In place of each part's own count
  --rounds N           The best counts. The default is 3
  --worker-cores N     The default is a quarter of the machine's
  --folder FOLDER      For the files. The default is the system's temporary one`;

const text = { type: "string" } as const;
const { values: options, positionals: parts } = parseArgs({
  allowPositionals: true,
  options: {
    photo: text,
    queue: text,
    size: text,
    tiled: { type: "boolean" },
    processes: text,
    sharp: text,
    files: text,
    rounds: text,
    "worker-cores": text,
    folder: text,
  },
});
const cores = availableParallelism();
const rounds = Number(options.rounds ?? 3);
const THUMBNAIL = { job: built("thumbnail.js"), flags: ["--quality", "80"] };
const INVERT = { job: built("invert.js"), flags: ["--type", "png"] };
type Work = typeof INVERT;

let scratch: string;
let folders = 0;
const newFolder = (): string => join(scratch, `${folders++}`);

function startBatch({ job, flags }: Work, input: string, output: string, more = ["--backend", "cpu"]) {
  return startNode([COMMAND, "batch", job, input, output, ...flags, ...more]);
}

async function photo(): Promise<Buffer> {
  const [width, height] = (options.size ?? "4000x3000").split("x").map(Number);
  const large = sharp(options.photo).resize(width, height).removeAlpha();
  if (options.tiled) large.composite([{ input: options.photo, tile: true }]);
  const jpeg = await large.jpeg({ quality: 90 }).toBuffer();
  console.log(`The photo has ${width}×${height} pixels in ${Math.round(jpeg.length / 1024)} KiB.`);
  // This fills the caches of extracted and compiled kernels.
  await startBatch(THUMBNAIL, photosIn(newFolder(), jpeg, 1), newFolder()).ended;
  return jpeg;
}

async function timed(count: number, run: (output: string) => Promise<unknown>) {
  const output = newFolder();
  const [start, used] = [performance.now(), childrenMilliseconds()];
  await run(output);
  const [seconds, processor] = [(performance.now() - start) / 1000, childrenMilliseconds() - used];
  const outputs = outputsIn(output, count);
  return { outputs, rate: count / seconds, steady: steadyRate(outputs), milliseconds: processor / count };
}

function describe({ rate, steady, milliseconds }: Awaited<ReturnType<typeof timed>>): string {
  return `${rate.toFixed(0)} a second, ${steady.toFixed(0)} once started, ${milliseconds.toFixed(2)} ms of processor time each`;
}

async function thumbnails(count = 1000): Promise<void> {
  const jpeg = await photo();
  const input = photosIn(newFolder(), jpeg, count);
  const sharpIn = (shares: number) => (output: string) => {
    const env = { UV_THREADPOOL_SIZE: `${Math.ceil(cores / shares)}` };
    const start = (share: number) => startNode([built("sharp-script.js"), input, output, `${share}`, `${shares}`], env);
    return Promise.all(Array.from({ length: shares }, (_, share) => start(share).ended));
  };
  const contenders = new Map<string, (output: string) => Promise<unknown>>([
    ["Texelate", (output) => startBatch(THUMBNAIL, input, output).ended],
  ]);
  for (const shares of options.sharp?.split(",") ?? [1, Math.ceil(cores / 4)]) {
    contenders.set(`sharp, processes: ${shares}`, sharpIn(Number(shares)));
  }
  for (const processes of options.processes?.split(",") ?? []) {
    const flags = ["--backend", "cpu", "--processes", processes];
    contenders.set(`Texelate, processes: ${processes}`, (output) => startBatch(THUMBNAIL, input, output, flags).ended);
  }
  let [ours, theirs] = [0, 0];
  for (let round = 0; round < rounds; round++) {
    for (const [name, run] of contenders) {
      const result = await timed(count, run);
      await checkThumbnails(result.outputs, jpeg);
      console.log(`${name}: ${describe(result)}`);
      if (name === "Texelate") ours = Math.max(ours, result.rate);
      else if (name.startsWith("sharp")) theirs = Math.max(theirs, result.rate);
    }
  }
  console.log(`By default, ${count} thumbnails at ${(ours / theirs).toFixed(2)}× the rate of sharp`);
}

async function memory(count = 100_000): Promise<void> {
  const output = newFolder();
  const { child, ended } = startBatch(INVERT, tilesIn(newFolder(), count), output);
  const samples: number[] = [];
  const timer = setInterval(() => samples.push(residentMiB(child.pid!)), 100);
  await ended.finally(() => clearInterval(timer));
  await checkTiles(outputsIn(output, count));
  const peakOf = (tenth: number): number =>
    Math.max(...samples.slice((tenth * samples.length) / 10, ((tenth + 1) * samples.length) / 10));
  const peaks = Array.from({ length: 10 }, (_, tenth) => peakOf(tenth).toFixed(0));
  console.log(`${count} files. Peak MiB of all processes in each tenth of the run: ${peaks.join(", ")}`);
}

/** Each of `shares` is one worker's cores, or undefined for all. */
async function throughQueue(work: Work, input: string, output: string, shares: (number[] | undefined)[]) {
  const flags = ["--queue", options.queue!, "--name", `bench-${process.pid}`];
  const args = [COMMAND, "worker", work.job, input, output, "--backend", "cpu", ...flags];
  const started = shares.map((share) => startNode(args, {}, share));
  try {
    await Promise.all(started.map(({ child, ended }) => Promise.race([once(child.stdout!, "data"), ended])));
    await startBatch(work, input, output, flags).ended;
  } finally {
    for (const { child } of started) child.kill();
    await Promise.all(started.map(({ ended }) => ended));
  }
}

async function overhead(count = 10_000): Promise<void> {
  const { Redis } = await import("ioredis");
  const client = new Redis(options.queue!);
  const serverMilliseconds = async (): Promise<number> =>
    [...(await client.info("cpu")).matchAll(/^used_cpu_(?:sys|user):(.*)/gm)].reduce((sum, m) => sum + 1000 * +m[1], 0);

  await startBatch(INVERT, tilesIn(newFolder(), 1), newFolder()).ended;
  const input = tilesIn(newFolder(), count);
  const local = await timed(count, (output) => startBatch(INVERT, input, output).ended);
  const before = await serverMilliseconds();
  const queued = await timed(count, (output) => throughQueue(INVERT, input, output, [undefined]));
  const server = ((await serverMilliseconds()) - before) / count;
  client.disconnect();
  for (const { outputs } of [local, queued]) await checkTiles(outputs);
  console.log(`Local: ${describe(local)}\nQueued: ${describe(queued)}, and ${server.toFixed(2)} in the server`);
  const added = queued.milliseconds + server - local.milliseconds;
  console.log(`The queue adds ${added.toFixed(2)} ms of processor time to each of ${count} files`);
}

async function workers(countForEach = 500): Promise<void> {
  const jpeg = await photo();
  const each = Number(options["worker-cores"] ?? Math.floor(cores / 4));
  if (!(each >= 1 && 4 * each <= cores)) throw new Error(`Four workers do not fit on ${cores} cores.`);
  const rates: number[] = [];
  for (const number of [1, 4]) {
    const input = photosIn(newFolder(), jpeg, number * countForEach);
    const shares = Array.from({ length: number }, (_, at) => allowedCores().slice(at * each, (at + 1) * each));
    const result = await timed(number * countForEach, (output) => throughQueue(THUMBNAIL, input, output, shares));
    await checkThumbnails(result.outputs, jpeg);
    console.log(`Workers of ${each} cores: ${number}, on ${shares.join(" | ")}. ${describe(result)}`);
    rates.push(result.steady);
  }
  console.log(`Four workers at ${(rates[1] / rates[0]).toFixed(2)}× the rate of one`);
}

const { photo: hasPhoto, queue: hasQueue } = options;
const PARTS = new Map([
  ["thumbnails", hasPhoto && thumbnails],
  ["memory", memory],
  ["overhead", hasQueue && overhead],
  ["workers", hasPhoto && hasQueue && workers],
]);
const chosen = parts.flatMap((name) => PARTS.get(name) || []);
if (chosen.length === 0 || chosen.length < parts.length) {
  console.error(USAGE);
  process.exit(2);
}

console.log(`${cpus()[0].model}, ${cores} cores, Node.js ${process.versions.node}`);
scratch = mkdtempSync(join(options.folder ?? tmpdir(), "texelate-bench-"));
try {
  for (const part of chosen) await part(options.files ? Number(options.files) : undefined);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
