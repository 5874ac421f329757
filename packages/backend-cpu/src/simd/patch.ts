// Chooses how many vectors run in step, and how they lie.
import { analyseDivergence, entryOf, usageOf, visitStmts } from "@texelate/dsl/backend";
import type { Divergence, Program, Variable } from "@texelate/dsl/backend";
import type { Layout } from "../bytes/codes.js";
import type { Interior } from "../interior/specialise.js";
import { QUARTERS } from "./bytes.js";

/** How many vectors run in step along a row, and in how many rows. */
export interface Patch {
  readonly across: number;
  readonly down: number;
  /** Its lanes lie in different rows of memory, and its rows may lie side by side. */
  readonly transposes?: boolean;
  /** Each id also does the work of the one below it. */
  readonly isSkewed?: boolean;
}

export const rowsOf = ({ down, isSkewed }: Patch): number => (isSkewed ? 2 * down : down);

export const ONE_VECTOR: Patch = { across: 1, down: 1 };

/** V8 makes all of a trip's loads before it uses any, and has this many vector registers for those and the sums. */
const REGISTERS = 13;
/** Of the whole patch. More costs time to compile, and has enough independent work as it is. */
const MOST_STATEMENTS = 400;
/** A skewed body has a first and a last trip beside its loop, which run once. */
const SKEWED_COPIES = 2;
/** Four rows make a column's writes fill a vector, and four vectors make a row's reads fill a cache line. */
const TRANSPOSING: Patch = { across: 4, down: 4, transposes: true };

/** What the vectors of a patch must each run for themselves. */
export function differences(program: Program, { down }: Patch): Divergence {
  return analyseDivergence(entryOf(program), {
    execution: "copied",
    inputVaries: ({ axis }) => axis === 0 || (axis === 1 && down > 1),
    isSource: ({ kind }) => kind === "atomic" || kind === "store" || kind === "rawStore",
  });
}

function surveyOf({ program }: Interior): { statements: number; accumulators: number; diverges: boolean } {
  const { varies } = differences(program, ONE_VECTOR);
  let [statements, accumulators, diverges] = [0, 0, false];
  visitStmts(program.body, (stmt) => {
    if (!varies(stmt)) return;
    statements++;
    accumulators += Number(stmt.kind === "let" && stmt.variable.mutable);
    diverges ||= stmt.kind === "loop";
  });
  return { statements, accumulators, diverges };
}

/** Whether each lane has memory of its own to visit. */
function isScattered({ program, reaches }: Interior): boolean {
  const usage = usageOf(program);
  // Lanes that each walk through memory by themselves would, if there were more, evict each other's cache lines.
  const wanders = reaches.some(({ inLoop, across }) => inLoop && across === "variable");
  // A kernel that reads along rows, and looks up what it finds in an array, has no long chain to a gather.
  const readsRows = reaches.some(({ across, stores }) => across === "constant" && !stores);
  const gathers =
    reaches.some(({ across, isTexel }) => across === "unknown" && (isTexel || !readsRows)) &&
    !usage.statements.has("atomic");
  return wanders || gathers || [...usage.memories.keys()].some(({ space }) => space === "local");
}

/** `compared` has the steps of the bytes whose `min` or `max` is taken. */
export function choosePatch(interior: Interior, compared?: ReadonlySet<Layout["step"]>): Patch {
  const { program, reaches } = interior;
  const { statements, accumulators, diverges } = surveyOf(interior);
  if (diverges || isScattered(interior)) return ONE_VECTOR;
  const loops = usageOf(program).statements.has("loop");
  const moving = reaches.filter(({ inLoop, across }) => inLoop && across !== "none");

  const isTransposed = !loops && reaches.some(({ across, followsRows }) => across === "variable" && followsRows);
  if (isTransposed && statements * 16 <= MOST_STATEMENTS) return TRANSPOSING;
  const sharing = compared?.has(1) ? QUARTERS : 1;
  const forLoops = Math.min(
    REGISTERS / Math.max(accumulators + moving.length, 2),
    MOST_STATEMENTS / statements / sharing,
  );
  const room = loops ? forLoops : Math.min(MOST_STATEMENTS / statements, 4) / sharing;
  const across = sharing * 2 ** Math.floor(Math.log2(Math.max(room, 1)));
  const sharesColumns =
    moving.some(({ followsRows }) => !followsRows) && reaches.some(({ followsRows }) => followsRows);
  return { across, down: sharesColumns && 2 * statements * across <= MOST_STATEMENTS ? 2 : 1 };
}

/** The most vectors that one of a body's innermost loops holds at a time: what it adds to, and what it reads. */
function pressureOf({ program }: Interior): number {
  const { varies } = differences(program, ONE_VECTOR);
  let most = 0;
  visitStmts(program.body, (loop) => {
    if (loop.kind !== "loop") return;
    const held = new Set<Variable>();
    let isInnermost = true;
    visitStmts(loop.body, (stmt) => {
      isInnermost &&= stmt.kind !== "loop";
      if (!varies(stmt)) return;
      if (stmt.kind === "assign") held.add(stmt.variable);
      if ("results" in stmt) for (const result of stmt.results) held.add(result);
    });
    if (isInnermost) most = Math.max(most, held.size);
  });
  return most;
}

/** For a body that does two rows' work. Undefined if the sums of both rows would not fit in the registers. */
export function chooseSkewedPatch(interior: Interior): Patch | undefined {
  const room = REGISTERS / Math.max(pressureOf(interior), 1);
  const { diverges, statements } = surveyOf(interior);
  const most = Math.min(room, (SKEWED_COPIES * MOST_STATEMENTS) / statements);
  if (diverges || most < 1 || isScattered(interior)) return undefined;
  return { across: 2 ** Math.floor(Math.log2(most)), down: 1, isSkewed: true };
}

/** Whether all that moves with the column goes along a row of memory, and no loop reads the same for every row. */
export function isStreaming({ reaches }: Interior): boolean {
  return reaches.every(
    ({ across, inLoop, followsRows }) => across === "none" || (across === "constant" && (followsRows || !inLoop)),
  );
}

/** Stores that go down columns follow few rows of memory at a time, which the prefetcher can then keep up with. */
const SCATTERING_STRIP = 16;

/** The width of the strips in which a box is run, if they should be narrow. */
export function stripOf({ reaches }: Interior, { transposes }: Patch): number | undefined {
  return transposes && reaches.some(({ stores, across }) => stores && across === "variable")
    ? SCATTERING_STRIP
    : undefined;
}
