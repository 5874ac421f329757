// Estimates how long one id takes under a schedule. The unit is a slot: the time in which one of a multiprocessor's 128
// lanes runs one instruction. The rates are those of NVIDIA's recent cards, and other GPUs have much the same ratios.
import { volume } from "../../base/scalars.js";
import type { Triple } from "../../ir/nodes.js";
import type { Schedule } from "../../ir/schedule.js";
import { chunkOf, gathersApart } from "../windows/slide.js";
import { AXES } from "./ids.js";
import { readsWithGaps, type Pattern, type Profile, type Work } from "./profile.js";

const LANES = 128;
const WARP = 32;
/** In words. */
const SECTOR = 8;
/** In slots. */
const PRICES = {
  /** A multiprocessor's texture units serve four lanes a cycle. */
  fetch: 32,
  /** One cycle of its cache or shared memory, for each lane of a warp. */
  cacheCycle: 4,
  byte: 10,
  /** In cycles of the cache: the two atomics that stand for a narrow store, each taken a lane at a time. */
  emulatedStore: 2 * WARP,
  /** Finding its ids, and testing them against the count. */
  thread: 20,
  block: 20_000,
};
/** In cycles: a thread's wait for the device's memory, and for each cached read that a loop makes in turn. */
const WAITS = { memory: 700, cached: 60 };
const CORE = { threads: 2048, blocks: 32, registers: 65_536 };
const CORES = 132;
/** What each warp's worth of ids in a block adds to the time, where loops differ in length from id to id. */
const IDLE_SHARE = 0.05;
/** Straight code of this many instructions takes twice as long with two ids in a thread. */
const CROWDED_SIZE = 3000;
/** With one block on a multiprocessor, the share of the time that its barrier adds. */
const BARRIER_SHARE = 0.9;
const MOST_REGISTERS = 220;

/** What an id asks of each part of a multiprocessor. */
export interface Demand {
  readonly instructions: number;
  readonly texture: number;
  readonly cache: number;
  /** The bytes that go to the device's memory a second time. */
  readonly rewritten: number;
  /** The cycles that a thread waits, for each of its ids. */
  readonly waits: number;
  readonly registers: number;
  /** The instructions to compile. */
  readonly size: number;
}

/** How ids lie in a block, as far as it bears on what they ask. */
export type Shape = Pick<Schedule, "block" | "perThread" | "adjacent" | "lanesDown" | "sliding">;

/** How many ids apart, along x and y, each lane of a warp is from the first. */
function lanesOf({ block, perThread, adjacent, lanesDown }: Shape): number[][] {
  const fast = lanesDown ? 1 : 0;
  return Array.from({ length: WARP }, (_, lane) =>
    [0, 1].map((axis) => {
      const place = axis === fast ? lane % block[fast] : Math.floor(lane / block[fast]) % block[axis];
      return place * (adjacent ? perThread[axis] : 1);
    }),
  );
}

/** The cycles of the cache that one access by a warp takes. */
function cyclesOf({ strides, words, space, writes }: Pattern, lanes: readonly number[][]): number {
  if (space === "local") return words;
  if (strides.some(Number.isNaN)) return space === "device" ? WARP / 2 : 3 * words;
  const first = lanes.map(([x, y]) => Math.floor(x * strides[0] + y * strides[1]));
  const touched = [...new Set(first.flatMap((start) => Array.from({ length: words }, (_, i) => start + i)))];
  const count = (wordsEach: number): number => new Set(touched.map((word) => Math.floor(word / wordsEach))).size;
  // Stores go on to the next cache a sector at a time, and part of one costs several times as much as all of it.
  if (writes && space === "device") return count(SECTOR) * (count(SECTOR) * SECTOR > touched.length * 1.5 ? 5 : 1);
  const banks = new Array<number>(WARP).fill(0);
  for (const word of touched) banks[word & (WARP - 1)]++;
  return Math.max(...banks, space === "shared" ? 0 : count(WARP) / 2);
}

/** The same for narrow words, for each of a thread's ids. Those of ids that lie side by side are joined. */
function narrowCyclesOf(pattern: Pattern, shape: Shape, lanes: readonly number[][], wholeWords: boolean): number {
  const { strides, words, bytes, writes } = pattern;
  const ids = shape.adjacent && strides[0] === words ? shape.perThread[0] : 1;
  const run = ids * words * bytes;
  const joins = run % 4 === 0 && strides[0] === words;
  if (writes && wholeWords && !joins) return words * PRICES.emulatedStore;
  const piece = joins ? Math.min(run & -run, wholeWords ? 4 : 16) : bytes;
  const inWords = [(strides[0] * bytes) / 4, (strides[1] * bytes) / 4] as const;
  return (cyclesOf({ ...pattern, strides: inWords, words: Math.ceil(piece / 4) }, lanes) * run) / piece / ids;
}

/** How often a thread runs some work, against one id alone, and how many copies of it are compiled. */
function repeatsOf(work: Work, profile: Profile, shape: Shape, of: "instructions" | "reads"): [number, number] {
  const { perThread, adjacent, sliding } = shape;
  const copies = AXES.reduce((product: number, axis) => {
    if (!work.varies[axis] || perThread[axis] === 1) return product;
    return product * (1 + (perThread[axis] - 1) * (adjacent && !sliding ? profile.unshared(axis)[of] : 1));
  }, 1);
  if (!work.window) return [copies, copies];

  const { slide, trips, shared } = work.window;
  const ids = volume(perThread);
  const rest = profile.work.filter(({ window }) => window?.slide === slide && !window.shared);
  const chunk = chunkOf(
    slide,
    ids,
    rest.reduce((sum, own) => sum + own.size * (own.varies.includes(true) ? ids : 1), 0),
  );
  const written = slide.trips.kind === "const" ? chunk + (slide.trips.value % chunk) : 2 * chunk - 1;
  if (shared) return [(trips + ids - 1) / trips, chunk === 1 ? 1 : written + ids - 1];
  if (gathersApart(slide, ids)) return [(trips + 4 * ids) / trips, 4 * ids];
  // Between chunks, the waiting values move up.
  return [copies * (chunk >= ids - 1 || chunk === trips ? 1 : 1 + 0.5 / chunk), copies * written];
}

export function demandOf(profile: Profile, shape: Shape, wholeWords = false): Demand {
  const { perThread, adjacent, lanesDown } = shape;
  const ids = volume(perThread);
  const lanes = lanesOf(shape);
  // Texture units slow down severalfold when the texels of neighbouring lanes have gaps between them.
  const gaps = adjacent ? Math.min(perThread[lanesDown ? 1 : 0], 3) : 1;
  // A texture's sectors span two rows, so a store by one row of lanes fills none. Reads do a little better in long rows.
  const isOneRow = lanes.every(([, y]) => y === 0);
  const [readPrice, storePrice] = (isOneRow ? [1, 1.5] : [1.02, 1]).map((times) => times * gaps * PRICES.fetch);
  // Texels with gaps between them meet in the banks of the texture cache, but half as often from lanes in a narrow patch.
  const gapPrice = readsWithGaps(profile) && lanes.some(([x]) => x >= 4) ? readPrice : 0;
  // Wide texels that reach memory in half sectors cost about as much again.
  const halvesSectors = !lanesDown && lanes.every(([, y]) => y !== 1);
  let [instructions, texture, cache, rewritten, size, reads] = [PRICES.thread, 0, 0, 0, 0, 0];
  for (const work of profile.work) {
    const [runs, copies] = repeatsOf(work, profile, shape, "instructions");
    const [readRuns] = work.pattern?.writes ? [runs] : repeatsOf(work, profile, shape, "reads");
    instructions += work.instructions * runs;
    size += work.size * copies;
    texture += (work.fetches * readPrice + work.gapped * gapPrice) * readRuns + work.texelStores * runs * storePrice;
    if (halvesSectors) rewritten += work.wideBytes * runs;
    if (work.pattern) {
      const cycles =
        work.pattern.bytes < 4 ? narrowCyclesOf(work.pattern, shape, lanes, wholeWords) : cyclesOf(work.pattern, lanes);
      cache += work.accesses * readRuns * cycles * PRICES.cacheCycle;
    }
    reads += (work.fetches + work.accesses) * readRuns;
  }
  const inTurn = AXES.reduce((product: number, axis) => product * (profile.diverges[axis] ? perThread[axis] : 1), 1);
  // A warp is as slow as its longest loop, and a block holds its place until its slowest warp ends.
  const idle = profile.diverges.includes(true) ? 1 + (IDLE_SHARE * volume(shape.block) * ids) / WARP : 1;
  // Long straight code keeps a thread busy alone. Copies of it that share no read only take registers.
  const apart = AXES.every(
    (axis) => perThread[axis] === 1 || !adjacent || (!shape.sliding && profile.unshared(axis).reads === 1),
  );
  const crowding = apart ? 1 + (profile.straightSize / CROWDED_SIZE) * Math.log2(ids) : 1;
  const waiting = Math.max(0, ...profile.work.map(({ window }) => window?.slide.taps.length ?? 0));
  const inFlight = Math.min(reads, 2 * ids, 16) * profile.widestRead;
  return {
    instructions: (instructions * idle * crowding) / ids,
    texture: (texture * idle) / ids,
    cache: (cache * idle) / ids,
    rewritten: rewritten / ids,
    waits: ((WAITS.memory + profile.readsInLoops * WAITS.cached) * inTurn) / ids,
    registers: 20 + (ids / inTurn) * (profile.carried + waiting) + inFlight,
    size,
  };
}

/** Both, where the first is done `times` as often. */
export function combine(first: Demand, times: number, second: Demand): Demand {
  const total = (part: keyof Demand): number => first[part] * times + second[part];
  return {
    instructions: total("instructions"),
    texture: total("texture"),
    cache: total("cache"),
    rewritten: total("rewritten"),
    waits: total("waits"),
    registers: Math.max(first.registers, second.registers),
    size: first.size + second.size,
  };
}

export interface Launch {
  readonly block: Triple;
  readonly perThread: Triple;
  /** The share of a multiprocessor's shared memory that one block takes. */
  readonly sharedShare: number;
  /** For each id, to and from the device's memory. */
  readonly bytes: number;
  /** How many ids such a kernel is usually launched for. */
  readonly usualIds: number;
}

export type Limit =
  "arithmetic" | "the texture units" | "the cache" | "memory" | "waiting for reads" | "starting blocks";

export interface Estimate {
  readonly slots: number;
  /** What takes the longest. */
  readonly limit: Limit;
  readonly size: number;
}

export function estimate(demand: Demand, { block, perThread, sharedShare, bytes, usualIds }: Launch): Estimate {
  const [threads, ids] = [volume(block), volume(perThread)];
  const blocks = Math.min(
    CORE.blocks,
    CORE.threads / threads,
    CORE.registers / demand.registers / threads,
    1 / sharedShare,
  );
  const times: Record<Limit, number> = {
    arithmetic: demand.instructions,
    "the texture units": demand.texture,
    "the cache": demand.cache,
    memory: (bytes + demand.rewritten) * PRICES.byte,
    "waiting for reads": (demand.waits * LANES) / (Math.floor(blocks) * threads),
    "starting blocks": PRICES.block / (threads * ids),
  };
  const parts = Object.entries(times) as [Limit, number][];
  // The parts work at the same time, but never quite without holding each other up.
  const overlapped = Math.cbrt(parts.reduce((sum, [, time]) => sum + time ** 3, 0));
  // While the last blocks run, much of the device is idle.
  const tail = (CORES * (threads + CORE.threads / 8) * ids) / usualIds / 2;
  return {
    slots:
      demand.registers > MOST_REGISTERS
        ? Infinity
        : overlapped * (1 + tail) * (sharedShare > 0 ? 1 + BARRIER_SHARE / Math.floor(blocks) : 1),
    limit: parts.reduce((most, part) => (part[1] > most[1] ? part : most))[0],
    size: demand.size,
  };
}
