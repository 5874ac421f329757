// The schedules that a kernel can have, each with its estimate. Blocks have at most 256 threads, which every device allows.
import { volume } from "../../base/scalars.js";
import type { Axis, Body, Triple } from "../../ir/nodes.js";
import type { Program } from "../../ir/program.js";
import type { Schedule } from "../../ir/schedule.js";
import { entryOf } from "../../ir/walk.js";
import type { Hardware } from "../choose-schedule.js";
import { flatten } from "../simplify.js";
import { loopsOf } from "../windows/find.js";
import { flattenBlind } from "../windows/rolled.js";
import { planSlides } from "../windows/slide.js";
import { combine, demandOf, estimate, type Demand, type Estimate } from "./estimate.js";
import { memoised, type Forms } from "./forms.js";
import { perAxis } from "./ids.js";
import { dimensionsOf, profileOf, readsWithGaps, USUAL_TRIPS, type Profile } from "./profile.js";
import { planStage, sketchHalves, type Plan, type Stencil } from "./stage.js";
import { unclamp } from "./unclamp.js";

export interface Candidate extends Estimate {
  readonly schedule: Schedule;
}

const SINGLE: Triple = [1, 1, 1];
const spaced = (block: Triple, perThread: Triple): Schedule => ({ block, perThread });
const adjacent = (block: Triple, perThread: Triple): Schedule => ({ block, perThread, adjacent: true });

// Of two with the same estimate, the earlier is taken.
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
  spaced([32, 8, 1], SINGLE),
  spaced([32, 4, 1], SINGLE),
  spaced([16, 8, 1], SINGLE),
  spaced([8, 16, 1], SINGLE),
  spaced([16, 16, 1], [1, 2, 1]),
  spaced([16, 16, 1], [2, 2, 1]),
  spaced([32, 8, 1], [2, 2, 1]),
  spaced([8, 16, 1], [4, 2, 1]),
  spaced([16, 8, 1], [1, 4, 1]),
  spaced([8, 32, 1], [4, 1, 1]),
  spaced([4, 32, 1], [8, 1, 1]),
  spaced([16, 16, 1], [4, 4, 1]),
  spaced([32, 4, 1], [4, 8, 1]),
  spaced([16, 8, 1], [8, 8, 1]),
  ...[2, 4, 8, 16].map((rows) => adjacent([32, 4, 1], [1, rows, 1])),
  adjacent([32, 4, 1], [2, 8, 1]),
];
const VOLUMES: readonly Schedule[] = [
  spaced([8, 8, 4], SINGLE),
  ...[4, 8, 16].map((slices) => spaced([16, 16, 1], [1, 1, slices])),
  ...[4, 8].map((slices) => adjacent([32, 8, 1], [1, 1, slices])),
];

/** For arrays of small numbers, which a thread should take a word or more of. */
const NARROW_LINES = [8, 16].map((ids) => adjacent([256, 1, 1], [ids, 1, 1]));
const NARROW_PLANES = (
  [
    [2, 1],
    [2, 4],
    [4, 1],
    [4, 2],
    [4, 4],
    [8, 1],
    [8, 2],
    [16, 1],
  ] as const
).map(([across, down]) => adjacent([32, 4, 1], [across, down, 1]));

/** For reads with gaps between them, whose lanes should lie in a narrow patch. */
const PATCHES = [spaced([4, 32, 1], SINGLE), spaced([4, 32, 1], [2, 1, 1])];
/** For stencils that store wide texels. A thread's ids share no reads of the tile, but a warp stores whole sectors. */
const SPACED_TILES = [4, 2].map((rows) => ({ ...spaced([16, 8, 1], [2, rows, 1]), staged: true }));

/** A launch's ids, by its axes. Along one axis, kernels that loop over data are launched for few. */
const USUAL_IDS = { few: 2 ** 17, many: [2 ** 23, 2 ** 22, 2 ** 25] };
/** Data is only so large, so the more an id reads that no other does, the fewer ids there are. */
const USUAL_READS = 2 ** 28;
const USUAL_SHARED_PER_CORE = 200 * 1024;
/** More would leave too few blocks on each multiprocessor. */
const UNROLLED_TILE_BYTES = 34 * 1024;

const along = (axis: Axis, ids: number): Triple => perAxis((own) => (own === axis ? ids : 1));

function slidingShapes(axis: Axis, dimensions: number, staged: boolean): Schedule[] {
  const shapes = (blocks: readonly Triple[], counts: readonly number[]): Schedule[] =>
    blocks.flatMap((block) =>
      counts.map((ids) => ({ ...adjacent(block, along(axis, ids)), sliding: true, ...(staged && { staged }) })),
    );
  const counts = [4, 8, 16, 32];
  const tall: Triple[] = staged
    ? [
        [32, 4, 1],
        [32, 8, 1],
        [16, 8, 1],
        [16, 16, 1],
      ]
    : [[32, 4, 1]];
  if (axis > 0) return shapes(tall, counts);
  // With an odd count, lanes that lie side by side meet different banks.
  const across = shapes([dimensions === 1 ? [128, 1, 1] : [32, 4, 1]], [3, 7, 15]);
  const down = tall.map(([x, y]): Triple => [y, x, 1]);
  return dimensions === 1
    ? across
    : [...shapes(down, counts).map((shape) => ({ ...shape, lanesDown: true })), ...across];
}

/** For straight code: the tallest tiles that fit in all of the shared memory, and in a third of it. */
function unrolledTiles(program: Program, stencil: Stencil, sharedBytes: number): Schedule[] {
  const heights = Array.from({ length: 15 }, (_, i) => 16 - i);
  return (
    [
      [32, 4, 1],
      [16, 8, 1],
    ] as const
  ).flatMap((block) =>
    [1, 3].flatMap((share) => {
      const bytes = Math.min(UNROLLED_TILE_BYTES / share, sharedBytes);
      const tiles = heights.map((rows) => ({ ...adjacent(block, [1, rows, 1]), staged: true }));
      return tiles.find((tile) => (planStage(program, stencil, tile)?.words ?? Infinity) * 4 <= bytes) ?? [];
    }),
  );
}

export function candidatesOf(forms: Forms, { sharedBytes, sharedPerCore, wholeWords }: Hardware): Candidate[] {
  const { plain, rolled, isFree } = forms;
  const dimensions = dimensionsOf(plain);
  const loops = rolled && loopsOf(rolled.program.body);
  const windows = new Set(loops ? [...loops.counted.keys()].filter(loops.tripsOf) : []);

  const straight = (body: Body): Profile =>
    profileOf({ ...plain, body: flatten({ ...entryOf(plain), body }, plain).body }, [], windows);
  function sliding(body: Body, axis: Axis): Profile {
    const { program, slides } = planSlides(flattenBlind(plain, body), axis);
    return profileOf(program, slides, windows);
  }
  const profileFor = memoised(straight);
  const single = profileFor(forms.together(false).body);
  const hasFew = dimensions === 1 && single.readsInLoops > 0 && !rolled;
  const usualIds = Math.min(hasFew ? USUAL_IDS.few : USUAL_IDS.many[dimensions - 1], USUAL_READS / single.spreadReads);

  function priced(schedule: Schedule, demand: Demand, words = 0): Candidate {
    const sharedShare = (words * 4) / (sharedPerCore ?? USUAL_SHARED_PER_CORE);
    return { schedule, ...estimate(demand, { ...schedule, sharedShare, bytes: single.bytes, usualIds }) };
  }

  /** Each of these shapes that fits, with the stencil staged. */
  function staged(program: Program, stencil: Stencil, shapes: readonly Schedule[]): Candidate[] {
    const { slidesAlong } = stencil;
    const halves = memoised((axis: Axis) => {
      const { fill, rest } = sketchHalves(program, stencil, axis);
      const inner = unclamp(flattenBlind(plain, fill).body, axis).body;
      if (slidesAlong === undefined) return { fill: straight(inner), rest: straight(rest) };
      return { fill: sliding(inner, axis), rest: sliding(rest, slidesAlong) };
    });
    function demandUnder(schedule: Schedule, plan: Plan): Demand {
      const { fill, rest } = halves(plan.along);
      const lanesDown = plan.along === 0;
      const runs = adjacent(lanesDown ? [1, 32, 1] : [32, 1, 1], along(plan.along, plan.runLength));
      const margins = stencil.extent.map((length, axis) => {
        const side = schedule.block[axis] * schedule.perThread[axis];
        const filled = side + (length.kind === "const" ? length.value : USUAL_TRIPS.window) - 1;
        return (axis === plan.along ? Math.ceil(filled / plan.runLength) * plan.runLength : filled) / side;
      });
      const filling = demandOf(fill, { ...runs, lanesDown, sliding: schedule.sliding });
      return combine(filling, margins[0] * margins[1], demandOf(rest, schedule, wholeWords));
    }
    return shapes.flatMap((schedule) => {
      const plan = planStage(program, stencil, schedule);
      return plan && plan.words * 4 <= sharedBytes ? [priced(schedule, demandUnder(schedule, plan), plan.words)] : [];
    });
  }

  const narrow = single.work.some(({ pattern }) => pattern && pattern.bytes < 4);
  const shapes = [
    ...[LINES, PLANES, [...PLANES, ...VOLUMES]][dimensions - 1],
    ...(!narrow ? [] : dimensions === 1 ? NARROW_LINES : NARROW_PLANES),
    ...(dimensions > 1 && readsWithGaps(single) ? PATCHES : []),
  ];
  const candidates = shapes
    .filter(({ perThread }) => isFree || volume(perThread) === 1)
    .map((shape) =>
      priced(shape, demandOf(profileFor(forms.together(Boolean(shape.adjacent)).body), shape, wholeWords)),
    );
  if (!isFree) return candidates;

  const unrolled = sharedBytes > 0 && dimensions > 1 && forms.stencil(false);
  if (unrolled) {
    const tiles = unrolledTiles(plain, unrolled, sharedBytes);
    if (single.work.some(({ wideBytes }) => wideBytes > 0)) tiles.push(...SPACED_TILES);
    candidates.push(...staged(plain, unrolled, tiles));
  }
  if (!rolled) return candidates;

  for (const axis of rolled.axes) {
    const profile = sliding(rolled.program.body, axis);
    if (profile.work.some(({ window }) => window))
      candidates.push(
        ...slidingShapes(axis, dimensions, false).map((shape) => priced(shape, demandOf(profile, shape, wholeWords))),
      );
  }
  const stencil = sharedBytes > 0 && forms.stencil(true);
  if (stencil)
    candidates.push(...staged(rolled.program, stencil, slidingShapes(stencil.slidesAlong!, dimensions, true)));
  return candidates;
}
