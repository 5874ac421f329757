// The loops around a kernel without workgroups. What depends on no id is computed once for each box, what depends
// only on the row once for each row, and what depends only on the column once for each box, into a table.
import { countUp, vectorConstant } from "../wasm/code.js";
import { Place, removeDeadSteps, type BranchTarget, type Local, type Steps, type WasmFunction } from "../wasm/steps.js";
import { beginBox } from "./box.js";
import { QUARTERS } from "./bytes.js";
import { passInputs } from "./calls.js";
import { apply, LARGEST_EXTENT, type Frame, type Unit } from "./frame.js";
import { vectoriseInStep } from "./in-step.js";
import { ONE_VECTOR, rowsOf } from "./patch.js";
import { consecutive, constantLanes, LANES, uniform } from "./lanes.js";
import { VECTOR_BYTES } from "./layout.js";
import { pairUp } from "./pairs.js";
import { planSpeculation } from "./speculation.js";
import { overBands, splitAtGathers } from "./stages.js";
import { vectorise } from "./statements.js";
import { createVectorTable, passThroughTable } from "./vector-table.js";

/** The widest box that a function with a table of columns takes. */
export const STRIP_WIDTH = 512;

/** What a box's width is made of: any number of vectors and a part of one, whole vectors, or whole pairs of them. */
export type Grain = "partial_vectors" | "whole_vectors" | "paired_vectors";

/** Runs a kernel without workgroups, a vector of ids along x at a time. */
export function overIds(unit: Unit, grain: Grain, patch = ONE_VECTOR): WasmFunction & { readonly hasTable: boolean } {
  const vectors = patch.across * patch.down;
  const masked = grain === "partial_vectors";
  const { code, table, scratch, params, bounds } = beginBox();
  const isImage = unit.program.kind === "texels";
  // Thread counts often have one row, and a table would then be filled only to be read once.
  const ids = [isImage ? Place.column : Place.body, Place.row, Place.row].map((place) => code.local("i32", place));
  const range = [0, isImage ? LARGEST_EXTENT : 2 ** 31 - 1] as const;
  /** The same x, for addresses: those are quicker to work out than to fetch from the table. */
  const leftmost = code.local("i32");
  const frames = Array.from({ length: vectors }, (_, copy): Frame => {
    const offsets = [(copy % patch.across) * LANES.length, Math.floor(copy / patch.across), 0];
    const input: Frame["input"] = ({ input: name, axis }) => {
      if (name === "local") return constantLanes(code, "i32", 0);
      const id = {
        ...(axis === 0 ? consecutive(code, ids[0], leftmost) : uniform("i32", ids[axis])),
        range,
      };
      return offsets[axis]
        ? { ...apply(frames[copy], "add", "i32", id, constantLanes(code, "i32", offsets[axis])), range }
        : id;
    };
    const quarter = patch.across % QUARTERS === 0 ? copy % QUARTERS : undefined;
    return { unit, code, table, scratch, copy, quarter, values: new Map(), input };
  });
  const [frame] = frames;
  if (masked) {
    const remaining = code.op("i32x4.splat", code.op("i32.sub", bounds[0][1], ids[0]));
    frame.mask = code.op("i32x4.lt_s", vectorConstant(code, Int32Array.from(LANES)), remaining);
  }
  passInputs(frame);
  const giveUp: BranchTarget = {};
  const speculation = masked || vectors > 1 || patch.isSkewed ? undefined : planSpeculation(unit.program, giveUp);
  const speculated = speculation ? code.capture(() => vectorise({ ...frame, speculation }, unit.program.body)) : [];
  if (vectors > 1) vectoriseInStep(frames, patch);
  else vectorise(frame, unit.program.body);

  code.stopHoisting();
  const slots = createVectorTable(code, unit.scratch, STRIP_WIDTH / LANES.length);
  const [tile, ofColumn, row, ofBoth, hopeful] = removeDeadSteps([...code.sections, speculated]);
  const [column, general, ...stages] = passThroughTable(code, slots, [
    ofColumn,
    ofBoth,
    ...(splitAtGathers(hopeful) ?? [hopeful]),
  ]);

  function overRow(build: () => void, step = patch.across): void {
    code.set(slots.cursor, scratch);
    countUp(code, ids[0], ...bounds[0], step * LANES.length, () => {
      code.set(leftmost, ids[0]);
      build();
      code.set(
        slots.cursor,
        code.op("i32.add", code.get(slots.cursor), (grain === "paired_vectors" ? step : 1) * VECTOR_BYTES),
      );
    });
  }

  const attempt = (build: () => void): void =>
    code.append([{ kind: "block", label: giveUp, body: code.capture(build) }]);
  /** Where each vector notes that its first stage gave up, for the later ones. */
  const gaveUp = [slots.offsetOf(code.local("i32"))];

  function runStage(steps: Steps, index: number): void {
    const isLast = index === stages.length - 1;
    code.block((done) => {
      attempt(() => {
        if (index > 0) code.branch(giveUp, code.load("i32.load", gaveUp, slots.cursor));
        code.append(steps);
        if (index === 0 && !isLast) code.effect("i32.store", gaveUp, slots.cursor, 0);
        code.branch(done);
      });
      if (isLast) code.append(general);
      else if (index === 0) code.effect("i32.store", gaveUp, slots.cursor, 1);
    });
  }

  function runPair(): void {
    const next = (local: Local, step: number): [Local, Local] => [local, code.op("i32.add", code.get(local), step)];
    code.append(
      pairUp(
        code,
        general,
        new Map([next(ids[0], LANES.length), next(leftmost, LANES.length), next(slots.cursor, VECTOR_BYTES)]),
      ),
    );
  }

  function runRow(): void {
    code.append(row);
    if (grain === "paired_vectors") overRow(runPair, 2);
    else if (hopeful.length === 0) overRow(() => code.append(general));
    else stages.forEach((steps, index) => overRow(() => runStage(steps, index)));
  }

  const loops = code.capture(() => {
    code.append(tile);
    if (column.length > 0) overRow(() => code.append(column));
    countUp(code, ids[2], ...bounds[2], 1, () => {
      if (stages.length > 1) overBands(code, ids[1], bounds[1], runRow);
      else countUp(code, ids[1], ...bounds[1], rowsOf(patch), runRow);
    });
  });
  return { name: grain, params, body: loops, hasTable: column.length > 0 || stages.length > 1 };
}
