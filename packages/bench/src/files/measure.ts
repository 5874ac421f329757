// Runs one task by one contender, and prints what it cost as JSON.
import { existsSync, readFileSync } from "node:fs";
import sharp from "sharp";

export interface Cost {
  /** Milliseconds on all threads, as the median of the runs after the first. */
  readonly processor: number;
  /** Of the whole process, in MB. */
  readonly memory: number;
  readonly stall: number;
  /** The first run also compiles kernels. */
  readonly firstStall: number;
  /** Of the result, to compare with the other contender's. */
  readonly size: readonly number[];
  readonly means: readonly number[];
}

/** Gives a file, or the size of what it loaded and, if asked, the last sample. */
type Task = (file: Uint8Array, isChecked?: boolean) => Promise<Uint8Array | Pick<Cost, "size" | "means">>;

const SIDE = 128;
const QUALITY = 80;
const RUNS: Readonly<Record<string, number>> = { thumbnail: 30, load: 2 };

const bySharp: Record<string, Task> = {
  thumbnail: (file) =>
    sharp(file).autoOrient().resize(SIDE, SIDE, { fit: "inside" }).jpeg({ quality: QUALITY }).toBuffer(),
  async load(file) {
    const { channels } = await sharp(file).metadata();
    const pipeline = sharp(file).toColourspace(channels === 1 ? "b-w" : "srgb");
    const { data, info } = await pipeline.raw().toBuffer({ resolveWithObject: true });
    return { size: [info.width, info.height], means: [data.at(-1)!] };
  },
};

async function byTexelate(): Promise<Record<string, Task>> {
  const { cpu } = await import("@texelate/backend-cpu");
  const { encodeTexture, loadTexture, probeImage } = await import("@texelate/io");
  const { resize } = await import("@texelate/ops");
  const device = await cpu.open();
  return {
    async thumbnail(file) {
      const whole = (await probeImage(file)).size;
      const size = whole.map((side) => Math.max(1, Math.round((side * SIDE) / Math.max(...whole))));
      using photo = await loadTexture(device, file, { format: "rgba8unorm", color: "srgb", atLeast: size });
      const small = resize(photo, { size, premultiply: true });
      await device.prepare(small);
      return await encodeTexture(small, { type: "jpeg", quality: QUALITY });
    },
    async load(file, isChecked) {
      using picture = await loadTexture(device, file);
      await device.finish();
      if (!isChecked) return { size: picture.size, means: [] };
      const last = await picture.read({ origin: picture.size.map((side) => side - 1), size: [1, 1] });
      return { size: picture.size, means: [last.at(-1)!] };
    },
  };
}

const SCHEDULED = "/proc/thread-self/schedstat";
/** In milliseconds. On Linux it is this thread's processor time, which other programs do not lengthen. */
const ownClock = existsSync(SCHEDULED)
  ? (): number => Number(readFileSync(SCHEDULED, "utf8").split(" ")[0]) / 1e6
  : (): number => performance.now();

/** The longest time between two ticks of a timer. */
async function longestStall(work: () => Promise<unknown>): Promise<number> {
  let [last, longest] = [ownClock(), 0];
  function tick(): void {
    const now = ownClock();
    [last, longest] = [now, Math.max(longest, now - last)];
  }
  const timer = setInterval(tick, 2);
  await work();
  clearInterval(timer);
  tick();
  return longest;
}

const [contender, name, path] = process.argv.slice(2);
const task = (contender === "sharp" ? bySharp : await byTexelate())[name];
const file = readFileSync(path);
const firstStall = await longestStall(() => task(file));
const times: number[] = [];
for (let run = 0; run < RUNS[name]; run++) {
  const before = process.cpuUsage();
  await task(file);
  const { user, system } = process.cpuUsage(before);
  times.push((user + system) / 1000);
}
const memory = (process.resourceUsage().maxRSS * 1024) / 1e6;
// The timer has its own cost, so it runs apart.
const stall = await longestStall(async () => {
  for (let run = 0; run < RUNS[name] / 3; run++) await task(file);
});

async function summaryOf(thumbnail: Uint8Array): Promise<Pick<Cost, "size" | "means">> {
  const [{ width, height }, { channels }] = await Promise.all([sharp(thumbnail).metadata(), sharp(thumbnail).stats()]);
  return { size: [width, height], means: channels.map(({ mean }) => mean) };
}

const processor = times.sort((a, b) => a - b)[times.length >> 1];
const result = await task(file, true);
const summary = result instanceof Uint8Array ? await summaryOf(result) : result;
console.log(JSON.stringify({ processor, memory, stall, firstStall, ...summary } satisfies Cost));
process.exit(0);
