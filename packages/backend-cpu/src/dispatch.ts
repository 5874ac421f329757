// Decides where a launch runs: small ones on the calling thread, the rest on the pool.
import type { Triple } from "@texelate/dsl/backend";
import type { CompiledCpu } from "./builder.js";
import type { CpuLaunch, Executable, Job } from "./engine.js";
import type { Pool, Program } from "./pool/pool.js";
import { SLICE_MS, type Queue } from "./queue.js";
import { BOX_WORDS, cutTiles } from "./tiles.js";

/** A job that was expected to be small moves to the pool after this long. */
const PATIENCE_MS = 4;
const INSTRUCTION_MS = 2e-7;
/** On workers. Large tiles fetch the fewest cache lines twice. */
const TILE_MS = 8;
/** A loop may run for any time, so such a kernel gets tiles that are short even if each invocation is long. */
const INVOCATIONS_PER_LOOPING_TILE = 64;

export interface Kernel {
  readonly program: CompiledCpu["program"];
  readonly executable: Executable;
  readonly grain: CompiledCpu["grain"];
  readonly streams: boolean;
  readonly loops: boolean;
  /** For one invocation: a guess from the size of the code, or if that has loops, what the last launch took. */
  milliseconds: number;
}

export function createKernel({ program, cost, grain, streams }: CompiledCpu, executable: Executable): Kernel {
  return { program, executable, grain, streams, loops: cost === Infinity, milliseconds: cost * INSTRUCTION_MS };
}

export interface Work {
  readonly program: Program;
  readonly job: Job;
  readonly extent: Triple;
  readonly grain: Kernel["grain"];
  readonly streams?: boolean;
  /** Milliseconds on one thread. */
  readonly expected: number;
  /** Where that is no more than a guess: how many tiles to cut. */
  readonly tiles?: number;
}

/** Resolves with the milliseconds that threads spent on it, added up. */
export async function shareOut(work: Work, queue: Queue, pool: Pool | undefined): Promise<number> {
  const { program, job, extent, grain, streams, expected, tiles } = work;
  const worthwhile = pool?.crewFor(expected) ?? 0;
  // A loop may run far longer than it did last time.
  const crew = tiles && worthwhile > 0 ? pool!.threads : worthwhile;
  const wanted = tiles ?? expected / (crew > 0 ? TILE_MS : SLICE_MS / 2);
  const boxes = cutTiles(extent, { grain, best: job.tile, streams }, crew, wanted);

  const start = performance.now();
  let at = 0;
  if (crew === 0) {
    const run = job.runHere();
    while (at < boxes.length && !(pool && performance.now() - start > PATIENCE_MS)) {
      run(boxes[at], boxes[at + 1], boxes[at + 2], boxes[at + 3], boxes[at + 4], boxes[at + 5]);
      at += BOX_WORDS;
      const turn = pool ? undefined : queue.pause();
      if (turn) await turn;
    }
  }
  let busy = performance.now() - start;
  if (at < boxes.length) busy += await pool!.run(program, job.args, boxes.slice(at), crew || pool!.threads, expected);
  job.finish?.();
  return busy;
}

export async function dispatch(kernel: Kernel, launch: CpuLaunch, queue: Queue, pool?: Pool): Promise<void> {
  const { executable: program, grain, streams, loops } = kernel;
  const { workgroup } = kernel.program;
  const extent = workgroup ? launch.groups : launch.count;
  const invocations = [...extent, ...(workgroup ?? [])].reduce((product, length) => product * length);
  if (invocations === 0) return;
  const expected = kernel.milliseconds * invocations;
  const tiles = loops ? invocations / INVOCATIONS_PER_LOOPING_TILE : undefined;
  const job = program.bind(launch, invocations);
  const busy = await shareOut(
    { program, job, extent: job.grid ?? extent, grain, streams, expected, tiles },
    queue,
    pool,
  );
  if (loops) kernel.milliseconds = busy / invocations;
}
