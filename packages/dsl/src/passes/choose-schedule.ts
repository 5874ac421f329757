// Chooses a kernel's schedule by estimated time, from its code alone: one choice serves every size.
import { volume } from "../base/scalars.js";
import type { Program } from "../ir/program.js";
import type { Schedule } from "../ir/schedule.js";
import { candidatesOf, type Candidate } from "./schedule/candidates.js";
import { formsOf, formsOfOptimised, type Forms } from "./schedule/forms.js";
import { helpedSchedules } from "./schedule/long-loops.js";
import { mergingSchedules } from "./schedule/plan-merging.js";
import { canPrefetch, PREFETCHES, usualPrefetch } from "./schedule/prefetch.js";

/** What a choice of schedule knows of the device. */
export interface Hardware {
  /** The shared memory that a schedule may use. */
  readonly sharedBytes: number;
  /** The shared memory of all the blocks that one multiprocessor runs at once. By default, that of a large NVIDIA card. */
  readonly sharedPerCore?: number;
  /** What it may use to merge atomics or to help long loops, which pays even where staging does not. By default `sharedBytes`. */
  readonly mergingBytes?: number;
  /** Its threads are a CPU's, which gain nothing from having many reads in flight. */
  readonly software?: boolean;
  /** It addresses nothing smaller than a word, so narrow stores that are not joined become atomics. */
  readonly wholeWords?: boolean;
  /** One atomic adds four neighbouring floats. */
  readonly wideAtomics?: boolean;
  /** Set for NVIDIA's Hopper cards. How far ahead a prefetch pays depends on the chip, and is known only for these. */
  readonly prefetches?: boolean;
}

/** In instructions. A default compiles in well under a second, and the tuner has more patience. */
const LARGEST = { usual: 6000, tuned: 32_768 };
/** So many instructions to compile are worth doubling the estimate for, which settles near ties for the smaller code. */
const SIZE_OF_DOUBLING = 20_000;
/** What is left of the time where a prefetch is known to pay. */
const PREFETCHED = 0.87;
/** The tuner takes so many of the best, and those after them that are within so many times the best estimate. */
const TUNED = { most: 14, slack: 3 };

export interface Choice {
  readonly schedule: Schedule;
  /** All that were weighed, the best first. None for a kernel with its own `workgroup`. */
  readonly ranking: readonly Candidate[];
}

function withPrefetch(schedule: Schedule, prefetch: number): Schedule {
  const { prefetch: _, ...rest } = schedule;
  return prefetch ? { ...rest, prefetch } : rest;
}

const isSingle = ({ schedule }: Candidate): boolean => volume(schedule.perThread) === 1;

function chooseShape(forms: Forms, hardware: Hardware): Choice {
  const { plain } = forms;
  if (plain.workgroup) return { schedule: { block: plain.workgroup, perThread: [1, 1, 1] }, ranking: [] };
  const prefetchFor = (schedule: Schedule): number => (hardware.prefetches ? usualPrefetch(plain, schedule) : 0);
  const weigh = (candidate: Candidate): number =>
    candidate.size > LARGEST.usual && !isSingle(candidate)
      ? Number.MAX_VALUE
      : Math.min(candidate.slots * (1 + candidate.size / SIZE_OF_DOUBLING), Number.MAX_VALUE);
  const ranking = candidatesOf(forms, hardware)
    .map((own) => (prefetchFor(own.schedule) ? { ...own, slots: own.slots * PREFETCHED } : own))
    .sort((a, b) => weigh(a) - weigh(b));
  const [{ schedule }] = ranking;
  return { schedule: withPrefetch(schedule, prefetchFor(schedule)), ranking };
}

const refined = ({ plain }: Forms, usual: readonly Schedule[], hardware: Hardware): readonly Schedule[] =>
  mergingSchedules(plain, helpedSchedules(plain, usual, hardware), hardware);

export function choose(forms: Forms, hardware: Hardware): Choice {
  const { schedule, ranking } = chooseShape(forms, hardware);
  return { schedule: refined(forms, [schedule], hardware)[0], ranking };
}

/** Call it on an optimised program. `scheduleKernel` does better, as it also sees the loops that were unrolled. */
export function defaultSchedule(program: Program, hardware: Hardware): Schedule {
  return choose(formsOfOptimised(program), hardware).schedule;
}

export function sameSchedule(a: Schedule, b: Schedule): boolean {
  const spell = (own: Schedule): string =>
    [
      own.block,
      own.perThread,
      !own.adjacent,
      !own.staged,
      !own.sliding,
      !own.lanesDown,
      own.prefetch ?? 0,
      own.helped,
      own.merged?.blocks,
      own.merged?.sharedBytes,
    ].join(" ");
  return spell(a) === spell(b);
}

const kindOf = ({ adjacent, staged, sliding, lanesDown, perThread }: Schedule): string =>
  [adjacent, staged, sliding, lanesDown, perThread.map((ids) => ids > 1)].join();

/** What is worth timing for a checked program, the default first. Every kind of schedule that it can have is among them. */
export function candidateSchedules(checked: Program, hardware: Hardware): Schedule[] {
  const forms = formsOf(checked);
  const { schedule: first, ranking } = chooseShape(forms, hardware);
  if (checked.workgroup) return mergingSchedules(forms.plain, [first], hardware).slice();
  const possible = ranking.filter((own) => isSingle(own) || (own.size <= LARGEST.tuned && own.slots < Infinity));
  const isBestOfKind = (own: Candidate): boolean =>
    possible.find(({ schedule }) => kindOf(schedule) === kindOf(own.schedule)) === own;
  const worthwhile = possible.filter(
    (own, place) =>
      isBestOfKind(own) || ((place < TUNED.most || !forms.rolled) && own.slots <= TUNED.slack * ranking[0].slots),
  );
  const looksAhead = forms.isFree && !first.adjacent && !first.staged && canPrefetch(forms.plain);
  const ahead = looksAhead ? PREFETCHES.map((ids) => withPrefetch(first, ids)) : [];
  const all = refined(forms, [first, ...ahead, ...worthwhile.map(({ schedule }) => schedule)], hardware);
  return all.filter((one, i) => all.findIndex((other) => sameSchedule(one, other)) === i);
}
