// Functions that cut a box into the parts that the copies of a kernel's body can take.
import { roundUp } from "../memory/heap.js";
import { countUp, type Code } from "../wasm/code.js";
import { Place, type Local, type Operand, type WasmFunction } from "../wasm/steps.js";
import { SHEET_WORDS, type Stage } from "../staging/stage.js";
import { beginBox } from "./box.js";
import { LANES } from "./lanes.js";
import { STRIP_WIDTH } from "./over-ids.js";

type Span = readonly [from: Operand, to: Operand];

const least = (code: Code, a: Operand, b: Operand): Local => code.op("select", a, b, code.op("i32.lt_u", a, b));
const most = (code: Code, a: Operand, b: Operand): Local => code.op("select", b, a, code.op("i32.lt_u", a, b));

/** Where a span ends if it is cut to a whole number of `step` ids, a power of two. */
function wholeSteps(code: Code, [from, to]: Span, step: number): Local {
  return code.op("i32.sub", to, code.op("i32.and", code.op("i32.sub", to, from), step - 1));
}

function isFilled(code: Code, box: readonly Span[]): Local {
  return box.map(([from, to]) => code.op("i32.lt_u", from, to)).reduce((a, b) => code.op("i32.and", a, b));
}

function begin(name: string) {
  const { code, table, scratch, params, bounds } = beginBox();
  code.stopHoisting();
  /** Does nothing for an empty box. */
  function run(callee: number, box: readonly Span[]): void {
    code.when(isFilled(code, box), () => code.effect("call", [callee], table, scratch, ...box.flat()));
  }
  const end = (): WasmFunction => ({ name, params, body: code.sections[Place.body] });
  return { code, table, scratch, bounds: bounds as readonly Span[], run, end };
}

/** Cuts a box into strips of a whole number of `step` ids, and at most one of what is left. */
export function overStrips(whole: number, step: number, partial?: number, width = STRIP_WIDTH): WasmFunction {
  const { code, bounds, run, end } = begin("strips");
  const [left, right] = bounds[0];
  const split = wholeSteps(code, bounds[0], step);
  const x = code.local("i32");
  countUp(code, x, left, split, width, () =>
    run(whole, bounds.with(0, [x, least(code, code.op("i32.add", code.get(x), width), split)])),
  );
  if (partial !== undefined) run(partial, bounds.with(0, [split, right]));
  return end();
}

export interface Regions {
  /** The word of the table at which the launch's interior starts. */
  readonly box: number;
  readonly interior: number;
  readonly edge: number;
  /** The interior's function takes whole steps of this many ids along x and along y. */
  readonly step: readonly [number, number];
  /** Running an id twice does no harm, so a last step may overlap the one before. */
  readonly repeatable: boolean;
}

/** Gives the interior's part of a box to one function, and the slabs around that to another. */
export function overRegions({ box, interior, edge, step, repeatable }: Regions): WasmFunction {
  const { code, table, bounds, run, end } = begin("regions");
  const word = (index: number): Local => code.opWith("i32.load", [(box + index) * 4], table);
  const steps = [...step, 1];
  const common = bounds.map(([from, to], axis): Span => [
    most(code, from, word(2 * axis)),
    least(code, to, word(2 * axis + 1)),
  ]);
  // Every vector starts at a multiple of four, even in a last step that overlaps.
  if (step[0] >= LANES.length) common[0] = [common[0][0], code.op("i32.and", common[0][1], -LANES.length)];
  const fits = common
    .map(([from, to], axis) => code.op("i32.le_u", code.op("i32.add", from, steps[axis]), to))
    .reduce((a, b) => code.op("i32.and", a, b));

  function split(): void {
    const whole = common.map((span, axis): Span => [span[0], wholeSteps(code, span, steps[axis])]);
    const [columns, rows] = step.map((length, axis): Span[] => {
      const [, to] = common[axis];
      if (!repeatable || length === 1) return [whole[axis]];
      const isExact = code.op("i32.eq", whole[axis][1], to);
      return [whole[axis], [code.op("select", to, code.op("i32.sub", to, length), isExact), to]];
    });
    for (const y of rows) for (const x of columns) run(interior, [x, y, common[2]]);
    const done = repeatable ? common : whole;
    bounds.forEach(([from, to], axis) => {
      const slab = bounds.map((span, other) => (other > axis ? done[other] : span));
      run(edge, slab.with(axis, [from, done[axis][0]]));
      run(edge, slab.with(axis, [done[axis][1], to]));
    });
  }

  code.when(fits, split, () => run(edge, bounds));
  return end();
}

/** Gives the box to one of two functions, by a word of the table. */
export function eitherOf(word: number, ifSet: number, otherwise: number): WasmFunction {
  const { code, table, bounds, run, end } = begin("either");
  code.when(
    code.opWith("i32.load", [word * 4], table),
    () => run(ifSet, bounds),
    () => run(otherwise, bounds),
  );
  return end();
}

export interface Stages {
  readonly stage: Stage;
  /** The word of the table at which the launch's staging is described. */
  readonly words: number;
  /** For each sheet, where in scratch memory its origin goes, and the function that fills it. */
  readonly origins: readonly number[];
  readonly fills: readonly number[];
  readonly consume: number;
  /** For a launch that is not staged. */
  readonly general: number;
}

/** Cuts a box into tiles. For each it fills the sheets, and then runs the kernel on them. */
export function overStages({ stage, words, origins, fills, consume, general }: Stages): WasmFunction {
  const { code, table, scratch, bounds, run, end } = begin("stages");
  const word = (index: number): Local => code.opWith("i32.load", [(words + index) * 4], table);

  function overPieces([from, to]: Span, length: Operand, build: (piece: Span) => void): void {
    const counter = code.local("i32");
    countUp(code, counter, from, to, length, () => {
      const start = code.get(counter);
      build([start, least(code, code.op("i32.add", start, length), to)]);
    });
  }

  function runTile(tile: readonly Span[]): void {
    stage.sheets.forEach(({ follows, bytes, pitch }, i) => {
      const [place, ...margins] = [1, 2, 3].map((index) => word(i * SHEET_WORDS + index));
      const [columns, rows] = margins.map((margin, axis): Span => {
        const [from, to] = follows[axis] ? tile[axis] : [0, 1];
        return [from, code.op("i32.add", to, margin)];
      });
      const before = code.op("i32.add", code.op("i32.mul", rows[0], pitch), code.op("i32.mul", columns[0], bytes));
      code.effect("i32.store", [origins[i]], scratch, code.op("i32.sub", code.op("i32.add", scratch, place), before));
      run(fills[i], [columns, rows, tile[2]]);
    });
    overPieces(tile[0], stage.strip, (strip) => run(consume, tile.with(0, strip)));
  }

  function runStaged(): void {
    // Whole vectors keep the stores of the rest aligned.
    const corner = [roundUp(stage.leastCorner, LANES.length), stage.leastCorner];
    const [columns, rows] = corner.map((first, axis): Span => {
      const [from, to] = bounds[axis];
      return first > 0 ? [least(code, most(code, from, first), to), to] : [from, to];
    });
    if (stage.leastCorner > 0) {
      run(general, bounds.with(1, [bounds[1][0], rows[0]]));
      run(general, [[bounds[0][0], columns[0]], rows, bounds[2]]);
    }
    code.when(isFilled(code, [columns, rows]), () =>
      overPieces(bounds[2], 1, (z) =>
        overPieces(rows, word(0), (y) => overPieces(columns, stage.width, (x) => runTile([x, y, z]))),
      ),
    );
  }

  code.when(word(0), runStaged, () => run(general, bounds));
  return end();
}
