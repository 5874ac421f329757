// Lays a program out on a GPU's grid. Afterwards the only inputs are the hardware's own `local` and `group`.
import { volume } from "../../base/scalars.js";
import { input, int, op } from "../../ir/build.js";
import type { Axis, Body, Expr, Stmt, Triple } from "../../ir/nodes.js";
import type { Program, Uniform, UniformSource } from "../../ir/program.js";
import type { Schedule } from "../../ir/schedule.js";
import { mapExpr, mapExprs, mapFunctions } from "../../ir/walk.js";
import { createCloner } from "../clone.js";
import { flattenBlind } from "../windows/rolled.js";
import { planSlides, slide } from "../windows/slide.js";
import { edgeBodyOf, type Forms } from "./forms.js";
import { add, all, AXES, AXIS_NAMES, countedLoop, MODEST, named, perAxis, scale } from "./ids.js";
import { interleave } from "./interleave.js";
import { canPrefetch, prefetch, type Grid } from "./prefetch.js";
import { planStage, stage } from "./stage.js";

/** More than the ids past the count that a tile and its margin may reach. */
const OVERHANG = 2 ** 13;

function uniformFor(uniforms: Uniform[], name: string, source: UniformSource): Expr {
  let index = uniforms.findIndex((uniform) => JSON.stringify(uniform.source) === JSON.stringify(source));
  if (index < 0) index = uniforms.push({ name, type: "i32", source }) - 1;
  return op("convert", "i32", { kind: "uniform", type: uniforms[index].type, index });
}

function replaceInputs(program: Program, id: Triple<Expr>, group: Triple<Expr>): Program {
  const replace = (expr: Expr): Expr =>
    expr.kind === "input" && expr.input !== "local" ? (expr.input === "id" ? id : group)[expr.axis] : expr;
  return mapFunctions(program, (func) => ({
    ...func,
    body: mapExprs(func.body, replace),
    results: func.results.map((result) => mapExpr(result, replace)),
  }));
}

/** Unsigned, because the last tile of a count near 2³¹ reaches past it. */
const isBelow = (id: Expr, count: Expr): Expr =>
  op("lt", "bool", op("convert", "u32", id), op("convert", "u32", count));
const isInside = (id: Triple<Expr>, count: Triple<Expr>): Expr =>
  all(AXES.map((axis) => isBelow(id[axis], count[axis])));

/**
 * Tells `simplify` that an id plus a small offset is never negative. It dropped some clamps at zero before
 * scheduling, and must now drop the same ones in every copy, or neighbours would not see that they share a read.
 */
const isModest = (id: Expr): Expr[] => [op("ge", "bool", id, int(0)), op("lt", "bool", id, int(MODEST))];

const countsAtMost = (count: Triple<Expr>, limit: number): Expr[] =>
  limit < Infinity ? count.map((length) => op("le", "bool", length, int(limit))) : [];

/** A thread's ids. */
interface Thread {
  readonly ids: readonly Triple<Expr>[];
  /** The axes along which they differ. */
  readonly axes: readonly Axis[];
  readonly count: Triple<Expr>;
  /** Runs a body for one after another of those that are below the count. */
  inTurn(body: Body): Body;
}

function threadOf(
  { span }: Program,
  first: Triple<Expr>,
  perThread: Triple,
  step: Triple,
  count: Triple<Expr>,
): Thread {
  const idOf = (copy: Expr): Triple<Expr> =>
    perAxis((axis) => {
      if (perThread[axis] === 1) return first[axis];
      const inner = perThread.slice(0, axis).reduce((product, size) => product * size, 1);
      const place = op("rem", "i32", op("div", "i32", copy, int(inner)), int(perThread[axis]));
      return add(first[axis], scale(place, step[axis]));
    });
  const ids = Array.from({ length: volume(perThread) }, (_, copy) => idOf(int(copy)));
  const turn = (body: Body, id: Triple<Expr>): Body => {
    const yes = createCloner(({ axis }) => id[axis]).body(body);
    return [{ kind: "if", span, test: isInside(id, count), yes, no: [] }];
  };
  const inTurn = (body: Body): Body => countedLoop("copy", ids.length, (copy) => turn(body, idOf(copy)), span);
  return { ids, axes: AXES.filter((axis) => perThread[axis] > 1), count, inTurn };
}

/** How one schedule's threads work, given the tile's staging if it has one. */
interface Way {
  /** What is staged from, and run together. */
  readonly program: Program;
  /** Tests of uniforms, without which `program` is wrong. */
  readonly premises: readonly Expr[];
  /** `holds` says that they hold, and that the tile is filled. */
  work(body: Body, holds: Expr): Body;
}

/** A thread whose ids are all below the count, and away from any edge, runs them together. Others take them in turn. */
function inLockstep(forms: Forms, { adjacent, staged }: Schedule, { ids, axes, count, inTurn }: Thread): Way {
  const { program, tests, idLimit } = forms.together(Boolean(adjacent || staged));
  const premises = countsAtMost(count, idLimit - OVERHANG);
  function work(body: Body, holds: Expr): Body {
    const bounds = adjacent ? axes.flatMap((axis) => isModest(ids[0][axis])) : [];
    const interior = ids.flatMap((id) => tests.map(createCloner(({ axis }) => id[axis]).expr));
    const test = all([isInside(ids.at(-1)!, count), ...bounds, ...interior, holds]);
    // A staged body is short, and spares the last threads of a launch a long wait for their own reads.
    const isShort = body !== program.body || edgeBodyOf(forms) === forms.plain.body;
    const isGeneral = tests.length === 0 && holds.kind === "const" && isShort;
    const yes = interleave({ ...program, body }, ids, axes);
    return [{ kind: "if", span: program.span, test, yes, no: inTurn(isGeneral ? body : edgeBodyOf(forms)) }];
  }
  return { program, premises, work };
}

/** A window takes too long for the ids on an edge to take it in turn. So those past the count run too, to no effect. */
function sliding({ rolled }: Forms, { staged }: Schedule, { ids, axes: [axis], count, inTurn }: Thread): Way {
  const { program, general, idLimit } = rolled!;
  const { span } = program;
  const isTexels = program.kind === "texels";
  // No texture is large enough to pass the limit for integers.
  const limit = Math.min(idLimit, staged ? MODEST : Infinity);
  const premises = [
    ...rolled!.premises,
    ...countsAtMost(count, isTexels && limit >= MODEST ? Infinity : limit - OVERHANG),
  ];
  function work(body: Body, holds: Expr): Body {
    const counted: Stmt = { kind: "if", span, test: isBelow(input("id", axis), count[axis]), yes: body, no: [] };
    const together = slide(planSlides(flattenBlind(program, [counted]), axis), ids);
    // An id that wraps would be negative, which the range checks take to be impossible.
    const staysPositive = isTexels ? [] : [op("le", "bool", count[axis], int(2 ** 31 - OVERHANG))];
    const yes: Body = [{ kind: "if", span, test: isInside(ids[0], count), yes: together, no: [] }];
    return [{ kind: "if", span, test: all([holds, ...staysPositive]), yes, no: inTurn(general.body) }];
  }
  return { program, premises, work };
}

/** Whatever a schedule asks for that the kernel does not allow is left out. */
export function layOut(forms: Forms, chosen: Schedule): Program {
  const { plain, isFree } = forms;
  const block = plain.workgroup ?? chosen.block;
  const perThread: Triple = isFree ? chosen.perThread : [1, 1, 1];
  const tile = perAxis((axis) => block[axis] * perThread[axis]);
  const order: Triple<Axis> = isFree && chosen.lanesDown ? [1, 0, 2] : AXES;
  const workgroup = perAxis((axis) => block[order[axis]]);
  const uniforms = [...plain.uniforms];
  const launched = (kind: "count" | "groupBase", axis: Axis): Expr =>
    uniformFor(uniforms, kind + AXIS_NAMES[axis], { kind, axis });
  const group = perAxis((axis) => add(input("group", axis), launched("groupBase", axis)));
  const corner = perAxis((axis) => scale(group[axis], tile[axis]));
  const first = perAxis((axis) =>
    add(corner[axis], scale(input("local", order[axis]), chosen.adjacent ? perThread[axis] : 1)),
  );
  const grid = { workgroup, tile, uniforms };
  if (plain.workgroup) return { ...replaceInputs(plain, first, group), ...grid };

  const { span } = plain;
  const count = perAxis((axis) => launched("count", axis));
  const { head, values: id } = named("id", first, span);
  const thread = threadOf(plain, id, perThread, chosen.adjacent ? [1, 1, 1] : block, count);

  function several(): Body {
    const slides = Boolean(chosen.sliding && chosen.adjacent && forms.rolled && thread.axes.length === 1);
    const rolled = forms.rolled && { ...forms.rolled, program: { ...forms.rolled.program, uniforms } };
    const { program, premises, work } = (slides ? sliding : inLockstep)({ ...forms, rolled }, chosen, thread);
    const stencil = chosen.staged && forms.stencil(slides);
    const plan = stencil && planStage(program, stencil, chosen);
    if (!plan) return [...head, ...work(program.body, all(premises))];
    const staged = stage(program, stencil, plan, { workgroup, tile, corner });
    const holds = all([...premises, staged.fits]);
    const fill: Stmt = { kind: "if", span, test: holds, yes: staged.fill, no: [] };
    return [...staged.head, fill, { kind: "barrier", span }, ...head, ...work(staged.body, holds)];
  }

  const alone = (): Stmt => {
    return { kind: "if", span, test: isInside(id, count), yes: replaceInputs(plain, first, group).body, no: [] };
  };
  const body = thread.ids.length > 1 ? several() : [...head, alone()];
  const extent: Grid["extent"] = (slot, field) => uniformFor(uniforms, field, { kind: "extent", slot, field });
  const prefetches = chosen.prefetch && isFree && !chosen.lanesDown && canPrefetch(plain);
  const tail = prefetches ? prefetch(plain, chosen.prefetch, { block, tile, group, count, extent }) : [];
  return { ...plain, ...grid, body: [...body, ...tail] };
}
