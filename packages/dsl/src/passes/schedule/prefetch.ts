// A texture unit answers in order, so each read that goes to device memory stalls those behind it. Here a few blocks
// read sparsely for many that have yet to start. The stalls then overlap, and the many find their texels in the cache.
import { constant, int, op, ref } from "../../ir/build.js";
import type { Body, Expr, Stmt, Triple, Variable } from "../../ir/nodes.js";
import type { Program } from "../../ir/program.js";
import type { Schedule } from "../../ir/schedule.js";
import { mapOperands, mapStmts, visitStmts } from "../../ir/walk.js";
import { countReads, hasEffect, someStmt } from "../analysis.js";
import { createCloner } from "../clone.js";
import { add, all, perAxis, scale, threadIn } from "./ids.js";
import { volume } from "../../base/scalars.js";
import { createWeaver } from "./interleave.js";

/** A block reads for one texel in so many along each axis. That reaches most cache lines of a source of the target's scale. */
const DENSE = 4;
/** For sources with at most `SMALL` times the target's texels. */
const SPARSE = 8;
const SMALL = 0.35;
/** A small source takes little of the cache, and its tiles are done sooner. */
const FURTHER = 1.4;
/** With more times the target's texels, a source would push what was fetched out of the cache. */
const LARGE = 2;

/** In texels, about twice what a Hopper chip has in flight: for a kernel of few reads, and for a heavier one. */
const DISTANCES = { light: 1_800_000, heavy: 600_000 };
const LIGHT_READS = 4;
export const PREFETCHES = [0, 200_000, ...Object.values(DISTANCES)];

const readsTexture = (stmt: Stmt): stmt is Stmt & { kind: "texelLoad" | "texelSample" } =>
  stmt.kind === "texelLoad" || stmt.kind === "texelSample";

/** It reads textures, and does nothing but store to a 2D target. */
export function canPrefetch({ kind, textures, body }: Program): boolean {
  const target = textures.find(({ written }) => written);
  let [reads, effects] = [0, 0];
  visitStmts(body, (stmt) => {
    reads += Number(readsTexture(stmt));
    effects += Number(hasEffect(stmt));
  });
  const onlyStores = effects === 1 && body.at(-1)!.kind === "texelStore";
  return kind === "texels" && target?.shape.kind === "2d" && reads > 0 && onlyStores;
}

/** The distance that pays on a Hopper chip under this schedule, or zero. It is known only for threads of four texels. */
export function usualPrefetch(program: Program, { perThread: [x, y], adjacent, staged }: Schedule): number {
  if (adjacent || staged || x !== 2 || y !== 2 || !canPrefetch(program)) return 0;
  // A loop over a list meets new texels in each trip. Others mostly meet cached ones.
  if (someStmt(program.body, ({ kind }) => kind === "loop"))
    return program.textures.some(({ shape }) => shape.listCapacity) ? DISTANCES.heavy : 0;
  return DISTANCES[countReads(program.body, program) > LIGHT_READS ? "heavy" : "light"];
}

export interface Grid {
  readonly block: Triple;
  readonly tile: Triple;
  readonly group: Triple<Expr>;
  readonly count: Triple<Expr>;
  extent(slot: number, field: "width" | "height"): Expr;
}

const below = (a: Expr, b: Expr): Expr => op("lt", "bool", a, b);
const area = (width: Expr, height: Expr): Expr =>
  op("mul", "f32", op("convert", "f32", width), op("convert", "f32", height));

/** Whether the sources are all small, and whether none is large. The members of a list count as of the target's scale. */
function sourceScales({ textures }: Program, { count, extent }: Grid): { small: Expr; fit: Expr } {
  const sources = textures.filter(({ written }) => !written);
  const within = (times: number, slot: number): Expr =>
    below(
      area(extent(slot, "width"), extent(slot, "height")),
      op("mul", "f32", area(count[0], count[1]), constant("f32", times)),
    );
  return {
    small: all(sources.map(({ shape, slot }) => (shape.listCapacity ? constant("bool", 0) : within(SMALL, slot)))),
    fit: all(
      sources.flatMap(({ shape, slot }) => (shape.listCapacity || shape.mipmapped ? [] : [within(LARGE, slot)])),
    ),
  };
}

/** The kernel's reads for these ids. Compilers drop unused reads, so they feed a store whose condition is never true. */
function readsFor(program: Program, ids: readonly Triple<Expr>[], hiddenZero: Expr): Body {
  const { span } = program;
  const seen: Variable = { name: "prefetched", type: "u32", mutable: true };
  const note = (result: Variable): Stmt => {
    const bits = op(result.type === "f32" ? "bitcast" : "convert", "u32", ref(result));
    return { kind: "assign", span, variable: seen, value: op("or", "u32", ref(seen), bits) };
  };
  const body = mapStmts(createCloner().body(program.body.slice(0, -1)), (stmt) =>
    readsTexture(stmt) ? [stmt, note(stmt.results[0])] : stmt,
  );
  const start: Stmt = { kind: "let", span, variable: seen, value: constant("u32", 0) };
  const never = op("ne", "bool", op("and", "u32", ref(seen), op("convert", "u32", hiddenZero)), constant("u32", 0));
  const store = mapOperands(program.body.at(-1)!, ({ type }) => constant(type, 0));
  return [
    start,
    ...createWeaver({ ...program, body: [start, ...body] }, ids, [0, 1]).weave(body),
    { kind: "if", span, test: never, yes: [store], no: [] },
  ];
}

/** Reads for the tiles that lie `distance` ids further on in row order. A leading block does as much again as its own work. */
export function prefetch(program: Program, distance: number, grid: Grid): Body {
  const { block, tile, group, count } = grid;
  const { small, fit } = sourceScales(program, grid);
  const byStride = (make: (stride: number) => Expr): Expr =>
    op("select", make(DENSE).type, small, make(SPARSE), make(DENSE));
  const leads = (stride: number): Expr => op("eq", "bool", op("rem", "i32", group[0], int(stride ** 2)), int(0));

  const rowsAhead = op(
    "div",
    "i32",
    byStride((stride) => int(stride === SPARSE ? distance * FURTHER : distance)),
    count[0],
  );
  const corner = [scale(group[0], tile[0]), add(scale(group[1], tile[1]), rowsAhead)];
  const thread = threadIn(block);
  const ids = Array.from({ length: volume(tile) / volume(block) }, (_, copy) =>
    perAxis((axis) => {
      if (axis === 2) return int(0);
      const place = add(thread, int(copy * volume(block)));
      const offset = byStride((stride) => {
        const step = op(axis === 0 ? "div" : "rem", "i32", place, int(Math.ceil(tile[1] / stride)));
        return add(scale(step, stride), int(stride / 2));
      });
      // An id past the edge could make the kernel's loops run on.
      return op("min", "i32", add(corner[axis], offset), add(count[axis], int(-1)));
    }),
  );

  const when = (test: Expr, yes: Body): Body => [{ kind: "if", span: program.span, test, yes, no: [] }];
  const pays = all([byStride(leads), fit, below(scale(rowsAhead, 2), count[1]), below(corner[1], count[1])]);
  // A 2D target has one slice.
  return when(leads(DENSE), when(pays, readsFor(program, ids, add(count[2], int(-1)))));
}
