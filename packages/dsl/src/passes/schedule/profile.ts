// What one id of a kernel does, sorted by which of its neighbours would have to do it again.
import { input } from "../../ir/build.js";
import { costOf } from "../../ir/cost.js";
import { constantTrips, findCountedLoops } from "../../ir/loops.js";
import type { Axis, Body, Label, Stmt, Triple } from "../../ir/nodes.js";
import type { Program } from "../../ir/program.js";
import { bodiesOf, declaredBy, entryOf, visitExprs, visitStmts } from "../../ir/walk.js";
import { formatInfo } from "../../base/textures/formats.js";
import { assignedIn, countReads, isStableRead } from "../analysis.js";
import { narrowBytes } from "../emulate-narrow.js";
import { flatten } from "../simplify.js";
import { declaredIn } from "../windows/find.js";
import type { Slide } from "../windows/slide.js";
import { memoised } from "./forms.js";
import { AXES, modest, moved, perAxis } from "./ids.js";
import { findVarying, interleave } from "./interleave.js";
import { stridesOf } from "./strides.js";

/** Guesses, for loops whose length is known only at run time: of a window, and of any other. */
export const USUAL_TRIPS = { window: 15, other: 64 };
/** With fewer reads, neighbours have too little in common to look for. */
const FEWEST_SHARED_READS = 3;

/** An access to an array, by how many words apart neighbours along x and y are. NaN if they are scattered. */
export interface Pattern {
  readonly strides: readonly [number, number];
  readonly words: number;
  /** Of one word. */
  readonly bytes: number;
  readonly space: "device" | "shared" | "constant" | "local";
  readonly writes: boolean;
}

/** Statements that are alike in all that a schedule cares about. */
export interface Work {
  /** Along which axes each id does it for itself. */
  readonly varies: Triple<boolean>;
  /** It is in this window: its producer, which is shared, or the rest. */
  readonly window?: { readonly slide: Slide; readonly trips: number; readonly shared: boolean };
  readonly pattern?: Pattern;
  /** Instructions as written, and as run. */
  size: number;
  instructions: number;
  /** Passes through the texture unit, to read and to write, and accesses in `pattern`. */
  fetches: number;
  texelStores: number;
  accesses: number;
  /** Those of the fetches whose texels lie several apart from one id to the next along x, as in a shrink. */
  gapped: number;
  /** What it stores in texels of more than a word. */
  wideBytes: number;
}

const NO_WORK = { size: 0, instructions: 0, fetches: 0, texelStores: 0, accesses: 0, gapped: 0, wideBytes: 0 };

export interface Profile {
  readonly work: readonly Work[];
  /** Some loop's trips differ along this axis, so a thread's ids would run one after another. */
  readonly diverges: Triple<boolean>;
  /** Reads that wait for each other, as they are in different trips of a loop. */
  readonly readsInLoops: number;
  /** Reads in a part of the data that is the id's own, as in a shrink or a sum over each row. */
  readonly spreadReads: number;
  /** Neighbours along x send atomics to different elements of device memory. */
  readonly scatters: boolean;
  /** The instructions outside all loops. */
  readonly straightSize: number;
  /** The values that an id keeps from trip to trip, or in local arrays, and the most that one read gives. */
  readonly carried: number;
  readonly widestRead: number;
  /** The least that an id moves to or from the device's memory. */
  readonly bytes: number;
  /** The share of an id's own instructions and reads that the next one along an axis cannot take over. */
  unshared(axis: Axis): { instructions: number; reads: number };
}

function texelBytes({ textures }: Program, binding: number): number {
  const { channels, bits, blockBytes } = formatInfo(textures[binding].shape.format);
  return blockBytes ? blockBytes / 16 : ((channels === 3 ? 4 : channels) * bits) / 8;
}

const instructionsOf = (stmt: Stmt): number =>
  costOf(
    { body: ["if", "loop", "block"].includes(stmt.kind) ? [] : [stmt] },
    // An access takes an instruction or two for its address. Its wait is priced apart.
    { price: (own, usual) => ("texture" in own || "index" in own ? 2 : usual) },
  );

function sharingOf(program: Program, axis: Axis, own: { instructions: number; reads: number }): typeof own {
  if (own.reads < FEWEST_SHARED_READS) return { instructions: 1, reads: 1 };
  const id = perAxis((each) => modest(input("id", each)));
  const body = interleave(program, [id, moved(id, axis, 1)], [axis]);
  const pair = flatten({ ...entryOf(program), body }, program).body;
  const added = (measure: (of: Body) => number): number => measure(pair) - measure(program.body);
  const size = (of: Body): number => {
    let total = 0;
    visitStmts(of, (stmt) => (total += instructionsOf(stmt)));
    return total;
  };
  return {
    instructions: Math.min(added(size) / own.instructions, 1),
    reads: Math.min(added((of) => countReads(of, program)) / own.reads, 1),
  };
}

/** The program is flattened. */
export function profileOf(program: Program, slides: readonly Slide[] = [], windows?: ReadonlySet<Label>): Profile {
  const varying = AXES.map((axis) => findVarying(program, [axis]));
  const strides = [stridesOf(program.body, 0), stridesOf(program.body, 1)];
  const counted = findCountedLoops(program.body);
  const dimensions = dimensionsOf(program);
  const work = new Map<string, Work>();
  const moves = new Map<string, number>();
  const own = AXES.map(() => ({ instructions: 0, reads: 0 }));
  const diverges = [false, false, false];
  let scatters = false;
  let [readsInLoops, spreadReads, straightSize, carried, widestRead] = [0, 0, 0, 0, 1];

  function note(stmt: Stmt, runs: number, window: Work["window"]): void {
    const varies = perAxis((axis) => varying[axis].has(stmt));
    const words = stmt.kind === "store" ? stmt.values.length : declaredBy(stmt).length || 1;
    const pattern: Pattern | undefined =
      "index" in stmt
        ? {
            strides: [strides[0](stmt.index), strides[1](stmt.index)],
            words,
            bytes: narrowBytes(stmt.memory) ?? 4,
            space: stmt.memory.space,
            writes: stmt.kind !== "load",
          }
        : undefined;
    const key = JSON.stringify([varies, window && [slides.indexOf(window.slide), window.shared], pattern]);
    if (!work.has(key)) work.set(key, { varies, window, pattern, ...NO_WORK });
    const entry = work.get(key)!;
    const size = instructionsOf(stmt);
    entry.size += size;
    if (runs === 1) straightSize += size;
    entry.instructions += size * runs;
    entry.accesses += pattern ? runs : 0;
    scatters ||= stmt.kind === "atomic" && stmt.memory.space === "device" && pattern!.strides[0] !== 0;
    const isRead = isStableRead(stmt, program);
    for (const axis of AXES.filter((each) => varies[each])) {
      own[axis].instructions += size;
      own[axis].reads += Number(isRead);
    }
    if ("texture" in stmt) {
      const bytes = texelBytes(program, stmt.texture.binding);
      const passes = runs * Math.max(bytes / 8, 1);
      entry["results" in stmt ? "fetches" : "texelStores"] += passes;
      if (stmt.kind === "texelLoad" && Math.abs(strides[0](stmt.at[0])) > 2) entry.gapped += passes;
      if (stmt.kind === "texelStore" && bytes > 4) entry.wideBytes += runs * bytes;
      moves.set(`texture ${stmt.texture.binding}`, bytes);
    } else if ("index" in stmt && stmt.memory.space === "device" && varies.includes(true)) {
      moves.set(`${stmt.kind} ${stmt.memory.binding}`, pattern!.bytes * words);
    }
    if (isRead && varies.includes(true)) widestRead = Math.max(widestRead, words);
    if (isRead && runs > 1 && (!pattern || pattern.space === "device")) readsInLoops += runs;
    const place = stmt.kind === "texelLoad" ? stmt.at[0] : stmt.kind === "load" && stmt.index;
    if (isRead && place && strides[0](place) > 4 && varies.slice(0, dimensions).every(Boolean)) spreadReads += runs;
    if (stmt.kind === "array") carried += stmt.memory.length;
  }

  function walk(body: Body, runs: number, window?: { slide: Slide; trips: number; kept: ReadonlySet<unknown> }): void {
    for (const stmt of body) {
      if (stmt.kind !== "loop") {
        const results = stmt.kind === "assign" ? [stmt.variable] : declaredBy(stmt);
        const isProduced = (variable: (typeof results)[number]): boolean =>
          !window!.kept.has(variable) || window!.slide.taps.includes(variable);
        const shared = Boolean(window) && stmt.kind !== "assign" && results.length > 0 && results.every(isProduced);
        note(stmt, runs, window && { slide: window.slide, trips: window.trips, shared });
        for (const inner of bodiesOf(stmt)) walk(inner, runs, window);
        continue;
      }
      const known = counted.get(stmt.label);
      const slide = slides.find(({ rest }) => rest.label === stmt.label);
      const trips = (known && constantTrips(known)) ?? USUAL_TRIPS[windows?.has(stmt.label) ? "window" : "other"];
      for (const axis of AXES) diverges[axis] ||= varying[axis].has(stmt);
      const declared = declaredIn(stmt.body);
      carried = Math.max(carried, [...assignedIn(stmt.body)].filter((variable) => !declared.has(variable)).length - 1);
      walk(stmt.body, runs * trips, slide ? { slide, trips, kept: declaredIn(slide.rest.body) } : window);
    }
  }

  walk(program.body, 1);
  return {
    work: [...work.values()],
    diverges: perAxis((axis) => diverges[axis]),
    readsInLoops,
    spreadReads,
    scatters,
    straightSize,
    carried,
    widestRead,
    bytes: [...moves.values()].reduce((sum, bytes) => sum + bytes, 0),
    unshared: memoised((axis: Axis) => sharingOf(program, axis, own[axis])),
  };
}

/** The few taps of a linear filter wait for memory, however they lie. Atomics outweigh reads, and suit rows. */
export function readsWithGaps({ work, scatters }: Profile): boolean {
  return !scatters && work.reduce((sum, { gapped }) => sum + gapped, 0) > 4;
}

/** How many axes a launch is likely to have. */
export function dimensionsOf(program: Program): number {
  const target = program.kind === "texels" ? program.textures.find(({ written }) => written) : undefined;
  if (target) return target.shape.kind === "1d" ? 1 : target.shape.kind === "3d" ? 3 : 2;
  let dimensions = 1;
  visitExprs(program.body, (expr) => {
    if (expr.kind === "input") dimensions = Math.max(dimensions, expr.axis + 1);
  });
  return dimensions;
}
