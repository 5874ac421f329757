// What a kernel's shape says about running several ids in one thread.
import { constant, input, op } from "../../ir/build.js";
import type { Axis, Body, Expr, Stmt, Triple } from "../../ir/nodes.js";
import type { Program } from "../../ir/program.js";
import { bodiesOf, entryOf, visitExprs } from "../../ir/walk.js";
import { isStableRead, ownSize } from "../analysis.js";
import { flatten } from "../simplify.js";
import { findVarying, interleave } from "./interleave.js";

/** A guess, for loops that were not unrolled. */
const TRIPS = 32;
/** Fewer reads make no filter. */
const FEWEST_SHARED_READS = 5;

/** The sum of a measure over a body, with each loop's statements counted for all its trips. */
function total(body: Body, measure: (stmt: Stmt) => number): number {
  let sum = 0;
  for (const stmt of body) {
    sum += measure(stmt);
    for (const inner of bodiesOf(stmt)) sum += total(inner, measure) * (stmt.kind === "loop" ? TRIPS : 1);
  }
  return sum;
}

export interface AxisProfile {
  /** The share of a thread's work that a second id along this axis adds, neighbours' reads aside. */
  readonly ownWork: number;
  /** Some loop's trips differ from id to id, so a thread's ids would run one after another. */
  readonly diverges: boolean;
  /** The reads that differ from id to id. */
  readonly reads: number;
}

export function profileAxis(program: Program, axis: Axis): AxisProfile {
  const varying = findVarying(program, [axis]);
  const ofVarying = (measure: (stmt: Stmt) => number): number =>
    total(program.body, (stmt) => (varying.has(stmt) ? measure(stmt) : 0));
  return {
    ownWork: ofVarying(ownSize) / Math.max(total(program.body, ownSize), 1),
    diverges: ofVarying((stmt) => Number(stmt.kind === "loop")) > 0,
    reads: ofVarying((stmt) => Number(isStableRead(stmt, program))),
  };
}

/** Whether an id's neighbour along an axis makes most of the same reads, as in a filter. */
export function sharesReads(program: Program, axis: Axis, { reads }: AxisProfile): boolean {
  if (reads < FEWEST_SHARED_READS) return false;
  // Masked, to have the bounds that a scheduled id has.
  const modest = (own: Axis): Expr => op("and", "i32", input("id", own), constant("i32", 2 ** 30 - 1));
  const shifted = (by: number): Triple<Expr> => {
    const along = (own: Axis): Expr => op("add", "i32", modest(own), constant("i32", own === axis ? by : 0));
    return [along(0), along(1), along(2)];
  };
  const pair = flatten({ ...entryOf(program), body: interleave(program, [shifted(0), shifted(1)], [axis]) }, program);
  const countReads = (body: Body): number => total(body, (stmt) => Number(isStableRead(stmt, program)));
  return countReads(pair.body) - countReads(program.body) <= reads * 0.6;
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
