// Which schedules suit a kernel, judged by its shape alone. Blocks have at most 256 threads, which every device allows.
import type { Triple } from "../ir/nodes.js";
import type { Program } from "../ir/program.js";
import type { Schedule } from "../runtime/driver.js";
import { sizeOf, someStmt } from "./analysis.js";
import { AXES, canInterleave, volume } from "./schedule.js";
import { dimensionsOf, profileAxis, sharesReads } from "./schedule/profile.js";

const SINGLE: Triple = [1, 1, 1];
/** The instructions that a thread's copies may add up to: for ordinary kernels, and for filters, whose copies overlap. */
const PLAIN_BUDGET = 1024;
const FILTER_BUDGET = 32_768;
/** Below this share of work of its own, another id in the thread is cheap enough to take many. */
const MOSTLY_SHARED = 0.75;

const spaced = (block: Triple, perThread: Triple): Schedule => ({ block, perThread });
const adjacent = (block: Triple, perThread: Triple): Schedule => ({ block, perThread, adjacent: true });

/** Halves the longest side until there are at most so many ids. */
function shrink(perThread: Triple, most: number): Triple {
  if (volume(perThread) <= Math.max(most, 1)) return perThread;
  const [x, y, z] = perThread.with(perThread.indexOf(Math.max(...perThread)), Math.max(...perThread) / 2);
  return shrink([x, y, z], most);
}

/** Call it on an optimised program. */
export function defaultSchedule(program: Program): Schedule {
  if (program.workgroup) return spaced(program.workgroup, SINGLE);
  const dimensions = dimensionsOf(program);
  const block: Triple = dimensions === 1 ? [256, 1, 1] : [16, 16, 1];
  const size = sizeOf(program.body);
  if (!canInterleave(program) || size > FILTER_BUDGET / 2) return spaced(block, SINGLE);
  const profiles = AXES.slice(0, dimensions).map((axis) => profileAxis(program, axis));
  const hasLoop = someStmt(program.body, (stmt) => stmt.kind === "loop");

  // Along one axis, threads that loop are often too few to fill the device as it is.
  if (dimensions === 1) return spaced(block, hasLoop ? SINGLE : shrink([4, 1, 1], PLAIN_BUDGET / size));
  if (profiles.every(({ diverges }) => diverges)) return spaced([32, 4, 1], SINGLE);

  // A filter's thread goes down a column. Texture units slow down severalfold when a warp's texels have gaps across.
  if (sharesReads(program, 1, profiles[1])) return adjacent([32, 4, 1], shrink([1, 16, 1], FILTER_BUDGET / size));
  const last = profiles[dimensions - 1];
  if (dimensions === 3 && !last.diverges && last.ownWork < MOSTLY_SHARED) {
    return spaced(block, shrink([1, 1, 8], PLAIN_BUDGET / (size * last.ownWork)));
  }
  const [x, y] = profiles.map(({ diverges }) => (diverges ? 1 : 2));
  return spaced(block, shrink([x, y, 1], PLAIN_BUDGET / size));
}

const LINES: readonly Schedule[] = [
  spaced([256, 1, 1], SINGLE),
  spaced([64, 1, 1], SINGLE),
  spaced([256, 1, 1], [2, 1, 1]),
  spaced([256, 1, 1], [4, 1, 1]),
  spaced([128, 1, 1], [8, 1, 1]),
  adjacent([256, 1, 1], [4, 1, 1]),
];
const PLANES: readonly Schedule[] = [
  spaced([16, 16, 1], SINGLE),
  spaced([16, 8, 1], SINGLE),
  spaced([8, 16, 1], SINGLE),
  spaced([16, 16, 1], [1, 2, 1]),
  spaced([16, 16, 1], [2, 2, 1]),
  spaced([8, 16, 1], [4, 2, 1]),
  spaced([16, 8, 1], [1, 4, 1]),
  adjacent([32, 4, 1], [1, 8, 1]),
  adjacent([32, 4, 1], [1, 16, 1]),
  adjacent([32, 4, 1], [2, 8, 1]),
];
const VOLUMES: readonly Schedule[] = [
  spaced([8, 8, 4], SINGLE),
  spaced([16, 16, 1], [1, 1, 4]),
  spaced([16, 16, 1], [1, 1, 8]),
  spaced([16, 16, 1], [1, 1, 16]),
];

/** What is worth timing for an optimised program, the default first. */
export function candidateSchedules(program: Program): Schedule[] {
  const first = defaultSchedule(program);
  if (program.workgroup) return [first];
  const mostIds = canInterleave(program) ? Math.max(FILTER_BUDGET / sizeOf(program.body), 1) : 1;
  const others = [LINES, PLANES, [...VOLUMES, ...PLANES]][dimensionsOf(program) - 1];
  const isNew = (other: Schedule): boolean => JSON.stringify(other) !== JSON.stringify(first);
  return [first, ...others.filter((other) => volume(other.perThread) <= mostIds && isNew(other))];
}
