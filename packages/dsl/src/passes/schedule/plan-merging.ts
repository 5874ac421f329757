// Which means of merging each atomic gets, and the schedules that suit a kernel whose atomics merge.
import { volume } from "../../base/scalars.js";
import { formatInfo } from "../../base/textures/formats.js";
import { mergeableAtomics, type Accumulation, type MergeSite } from "../../ir/atomics.js";
import { sizeOf } from "../../ir/cost.js";
import type { Axis, Expr, Stmt, Triple } from "../../ir/nodes.js";
import type { Program } from "../../ir/program.js";
import type { Schedule } from "../../ir/schedule.js";
import { usageOf } from "../../ir/usage.js";
import { entryOf, functionsOf, visitExpr, visitExprs } from "../../ir/walk.js";
import { countReads, isStableRead, someStmt } from "../analysis.js";
import type { Hardware } from "../choose-schedule.js";
import { flatten } from "../simplify.js";
import { MOST_REPLICAS } from "./block-copy.js";
import { AXES, perAxis } from "./ids.js";
import { dimensionsOf } from "./profile.js";
import { isPlainAddition, widenAtomics } from "./widen-atomics.js";

/** A total takes one register, and a run two. */
const MOST_TOTALS = 64;
const MOST_RUNS = 8;
/** Eight blocks with such a copy fit on one multiprocessor, and leave some of its cache. */
const COPY_BYTES = 16 * 1024;
/** About twice what a large GPU runs at once. More blocks even out their loads, and each sends its own atomics. */
const BLOCKS = { light: 2048, heavy: 8192, software: 32 };
const BLOCK_THREADS = 256;
/** A kernel with no more instructions and reads than these only waits for memory, so a thread takes several ids at once. */
const LIGHT = { size: 96, reads: 4, ids: 8 };

/**
 * Atomics cost by the lines of memory that a warp touches. With four floats to a texel, a row of 8 fills whole lines, and
 * a patch of 8×4 meets fewer than a row of 32 once it is turned.
 */
const COMPACT: Schedule = { block: [8, 16, 1], perThread: [1, 1, 1] };

export interface Plan {
  readonly target: Accumulation;
  /** The sites of each fixed element. */
  readonly totals: readonly (readonly MergeSite[])[];
  readonly scattered: readonly MergeSite[];
  /** Each of `scattered` keeps a run. */
  readonly runs: boolean;
  /** The words of a block's copy, if it has one. */
  readonly capacity: number;
}

/** `room` is in words of shared memory. Totals have the first claim on it, and copies share the rest. */
export function planMerging(accumulations: readonly Accumulation[], room: number): Plan[] {
  const mostTotals = Math.min(MOST_TOTALS, Math.floor(room / MOST_REPLICAS));
  let totalCount = 0;
  const sorted = accumulations.map((target) => {
    const totals = new Map<string, MergeSite[]>();
    const scattered: MergeSite[] = [];
    for (const site of target.sites.filter(({ inHelper }) => !inHelper)) {
      const key = site.fixedIndex && JSON.stringify([site.fixedIndex, site.fixedGuard]);
      if (key && !totals.has(key) && totalCount < mostTotals) {
        totals.set(key, []);
        totalCount++;
      }
      ((key && totals.get(key)) || scattered).push(site);
    }
    return { target, totals: [...totals.values()], scattered };
  });
  const copies = sorted.filter(({ scattered }) => scattered.length > 0).length;
  const capacity = Math.floor((room - totalCount * MOST_REPLICAS) / copies / MOST_REPLICAS) * MOST_REPLICAS;
  const runs = sorted.flatMap(({ scattered }) => scattered).length <= MOST_RUNS;
  return sorted.map((plan) => ({ ...plan, runs, capacity: plan.scattered.length > 0 ? capacity : 0 }));
}

/** An axis along which some atomic stays at its element, as in a sum over each row. Walking it makes long runs. */
export function steadyAxis(program: Program, accumulations: readonly Accumulation[]): Axis | undefined {
  const moving = accumulations.flatMap(({ sites }) => sites).filter(({ axes }) => axes.length > 0);
  return AXES.slice(0, dimensionsOf(program)).find((axis) => moving.some(({ axes }) => !axes.includes(axis)));
}

/** Why a block cannot take tile after tile, if it cannot. */
export function obstacleToSweep(program: Program): string | undefined {
  let readsPlace = false;
  const note = (expr: Expr): unknown => (readsPlace ||= expr.kind === "input");
  const helpers = functionsOf(program);
  for (const { body, results } of helpers) {
    visitExprs(body, note);
    for (const result of results) visitExpr(result, note);
  }
  if (readsPlace) return "a helper that is too large to inline reads the thread's id; pass it as an argument";
  if (!program.workgroup) return undefined;
  if ([...usageOf(program).memories.keys()].some(({ space }) => space === "shared"))
    return "the kernel has shared memory of its own; leave out `shared` to have the compiler combine the values";
  const unseen = new Set<Stmt>(
    mergeableAtomics(program).accumulations.flatMap(({ sites }) => sites.map(({ stmt }) => stmt)),
  );
  const watches = (stmt: Stmt): boolean =>
    stmt.kind === "call" ||
    ((stmt.kind === "load" || stmt.kind === "atomic") &&
      stmt.memory.space === "device" &&
      !unseen.has(stmt) &&
      !isStableRead(stmt, program));
  const mayWait = [program, ...helpers].some(({ body }) =>
    someStmt(body, (stmt) => stmt.kind === "loop" && someStmt(stmt.body, watches)),
  );
  return mayWait
    ? "a loop reads an array that the kernel writes, and so may be waiting for another workgroup"
    : undefined;
}

export function isLight(program: Program): boolean {
  const { body } = program;
  return (
    sizeOf(body) <= LIGHT.size &&
    countReads(body, program) <= LIGHT.reads &&
    !someStmt(body, ({ kind }) => kind === "loop" || kind === "call")
  );
}

/** So many ids for each thread: all along the steady axis, or else spread so that tiles stay small both ways. */
function lightShape(dimensions: number, along: Axis | undefined, ids: number): Schedule {
  if (dimensions === 1) return { block: [BLOCK_THREADS, 1, 1], perThread: [ids, 1, 1] };
  const perThread: Triple =
    along === undefined ? [Math.min(ids, 2), Math.ceil(ids / 2), 1] : perAxis((axis) => (axis === along ? ids : 1));
  return { block: [32, BLOCK_THREADS / 32, 1], perThread };
}

/** Whether the atomics on an array move along both x and y, and would add four floats each if they were left unmerged. */
function scattersWidely(program: Program, { binding, sites }: Accumulation): boolean {
  const scatters = ({ stmt, axes }: MergeSite): boolean =>
    isPlainAddition(stmt) && axes.includes(0) && axes.includes(1);
  if (!sites.every(scatters) || dimensionsOf(program) < 2 || lengthUniformOf(program, binding) >= 0) return false;
  const { body } = flatten(entryOf(program), program);
  const wide = widenAtomics(body, ({ memory }) => "binding" in memory && memory.binding === binding);
  return someStmt(wide, (stmt) => stmt.kind === "atomic" && Boolean(stmt.following));
}

/** -1 for a buffer whose length the kernel does not know, and which a block therefore cannot copy. */
export function lengthUniformOf({ uniforms, buffers }: Program, binding: number): number {
  const { source: array } = buffers[binding];
  return uniforms.findIndex(({ source }) => source.kind === "length" && "slot" in array && source.slot === array.slot);
}

/**
 * The schedules for an optimised program whose atomics merge, the default first. `usual` are those that it would have
 * otherwise, and are returned as they are if none merge.
 */
export function mergingSchedules(
  program: Program,
  usual: readonly Schedule[],
  hardware: Hardware,
): readonly Schedule[] {
  const { accumulations } = mergeableAtomics(program);
  if (accumulations.length === 0) return usual;
  const sharedBytes = hardware.mergingBytes ?? hardware.sharedBytes;
  const { workgroup } = program;
  const plans = planMerging(accumulations, sharedBytes / 4);
  const totalBytes = plans.flatMap(({ totals }) => totals).length * MOST_REPLICAS * 4;
  const copies = plans.filter(({ capacity }) => capacity > 0).length;
  const streams = isLight(program);

  function merging(shape: Schedule, blocksScale = 1, bytesScale = 1): Schedule {
    const blocks = Math.ceil(
      (BLOCKS[hardware.software ? "software" : streams ? "light" : "heavy"] * blocksScale * BLOCK_THREADS) /
        Math.max(volume(shape.block), 32),
    );
    const wanted =
      totalBytes + Math.min(copies, 2) * COPY_BYTES * bytesScale + (workgroup ? volume(workgroup) * 4 + 16 : 0);
    // A staged tile comes out of the same bytes.
    return { ...shape, merged: { blocks, sharedBytes: shape.staged ? sharedBytes : Math.min(wanted, sharedBytes) } };
  }

  if (workgroup) return [merging(usual[0])];
  const light = (ids: number): Schedule => lightShape(dimensionsOf(program), steadyAxis(program, accumulations), ids);
  // A texture's reads take longer, and narrow texels bring few bytes each, unless four are gathered.
  const isNarrow = program.textures.length === 1 && formatInfo(program.textures[0].shape.format).channels === 1;
  const gathers = someStmt(program.body, (stmt) => stmt.kind === "texelSample" && stmt.gathered !== undefined);
  const readsOneChannel = isNarrow && !gathers && countReads(program.body, program) === 1;
  const ids = hardware.software ? 1 : LIGHT.ids * (readsOneChannel ? 2 : 1);
  const wide = hardware.wideAtomics ? accumulations.filter((one) => scattersWidely(program, one)) : [];
  const first = wide.length > 0 ? COMPACT : streams ? light(ids) : usual[0];
  const others = streams
    ? [...[1 / 2, 1, 2].map((scale) => light(LIGHT.ids * scale)), ...usual]
    : usual.slice(wide.length > 0 ? 0 : 1);
  return [
    // A run would take a wide atomic apart.
    ...(wide.length === accumulations.length ? [COMPACT] : []),
    merging(first),
    ...[1 / 2, 2, 8].map((scale) => merging(first, scale)),
    ...(copies > 0 ? [1 / 4, 2].map((scale) => merging(first, 1, scale)) : []),
    ...others.map((shape) => merging(shape)),
    // Only scattered atomics can be better off as they are.
    ...(totalBytes === 0 ? [usual[0]] : []),
  ];
}
