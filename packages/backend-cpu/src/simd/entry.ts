// The loops around a kernel's body. Work that depends on no id is done once for each box, work that depends only
// on the row (or workgroup) once for each of those, and work that depends only on the column (or local id) goes in a table.
import { usageOf, type Triple } from "@texelate/dsl/backend";
import { countUp, createCode, vectorConstant, type Code } from "../wasm/code.js";
import { mapSteps, Place, removeDeadSteps } from "../wasm/steps.js";
import type { Local, Operand, Step, Steps, WasmFunction } from "../wasm/steps.js";
import { passInputs } from "./calls.js";
import { apply, LARGEST_EXTENT, type Frame, type InputExpr, type Unit } from "./frame.js";
import { consecutive, constantLanes, LANES, uniform, vectorOf, type Lanes } from "./lanes.js";
import { VECTOR_BYTES } from "./layout.js";
import { clear } from "./memory.js";
import { emitResumable } from "./resumable.js";
import { vectorise } from "./statements.js";

/** The widest box that `overIds` takes, which bounds the column table. */
export const STRIP_WIDTH = 256;
const FINISHED = -1;

interface Box {
  readonly code: Code;
  readonly table: Local;
  readonly scratch: Local;
  /** The start and the end on each axis. */
  readonly bounds: Triple<readonly [Local, Local]>;
  readonly params: readonly Local[];
}

/** Every entry takes the launch's table, the thread's scratch memory, and a `RunBox`'s six numbers. */
export function beginBox(): Box {
  const code = createCode();
  const params = Array.from({ length: 8 }, () => code.local("i32", Place.tile));
  const [table, scratch, x0, x1, y0, y1, z0, z1] = params;
  return {
    code,
    table,
    scratch,
    params,
    bounds: [
      [x0, x1],
      [y0, y1],
      [z0, z1],
    ],
  };
}

/** Scratch memory with a place for a value of each of `vectors` vectors. `cursor` is `scratch + 16 * vector`. */
interface PerVector {
  readonly cursor: Local;
  offsetOf(local: Local): number;
}

function perVector({ code, unit }: Frame, vectors: number): PerVector {
  // The extra cache line keeps a vector's values from falling into one cache set.
  return { cursor: code.local("i32"), offsetOf: (local) => unit.scratch.reserve(local, vectors * VECTOR_BYTES + 64) };
}

/** Ends the building of the body, and has it read the column section's values from a table. */
function finishSections({ code }: Frame, { cursor, offsetOf }: PerVector): Record<keyof typeof Place, Steps> {
  code.stopHoisting();
  const [tile, column, row, body] = removeDeadSteps(code.sections);
  const columnValues = new Set(column.flatMap((step) => ("result" in step && step.result ? [step.result] : [])));
  const stored = new Set<Local>();
  const reading = mapSteps(body, (step): Step | Steps => {
    if (!("args" in step) || !step.args.some((arg) => columnValues.has(arg as Local))) return step;
    let args: Operand[] = [];
    const loads = code.capture(() => {
      args = step.args.map((arg) => {
        if (typeof arg === "number" || !columnValues.has(arg)) return arg;
        stored.add(arg);
        return code.load(`${arg.type}.load`, [offsetOf(arg)], cursor);
      });
    });
    return [...loads, { ...step, args }];
  });
  const stores = code.capture(() =>
    stored.forEach((local) => code.effect(`${local.type}.store`, [offsetOf(local)], cursor, local)),
  );
  return { tile, column: [...column, ...stores], row, body: reading };
}

/** Runs a kernel without workgroups, four ids along x at a time. Unless `masked`, the box's width is a multiple of four. */
export function overIds(unit: Unit, masked: boolean): WasmFunction {
  const { code, table, scratch, params, bounds } = beginBox();
  const isImage = unit.program.kind === "texels";
  // Thread counts often have one row, and a table would then be filled only to be read once.
  const ids = [isImage ? Place.column : Place.body, Place.row, Place.row].map((place) => code.local("i32", place));
  const range = [0, isImage ? LARGEST_EXTENT : 2 ** 31 - 1] as const;
  const frame: Frame = {
    ...{ unit, code, table, scratch, values: new Map() },
    input: ({ input, axis }) =>
      input === "local"
        ? constantLanes(code, "i32", 0)
        : { ...(axis === 0 ? consecutive(code, ids[0]) : uniform("i32", ids[axis])), range },
  };
  if (masked) {
    const remaining = code.op("i32x4.splat", code.op("i32.sub", bounds[0][1], ids[0]));
    frame.mask = code.op("i32x4.lt_s", vectorConstant(code, Int32Array.from(LANES)), remaining);
  }
  passInputs(frame);
  vectorise(frame, unit.program.body);

  const columns = perVector(frame, STRIP_WIDTH / LANES.length);
  const { tile, column, row, body } = finishSections(frame, columns);
  const overRow = (steps: Steps): void => {
    code.set(columns.cursor, scratch);
    countUp(code, ids[0], ...bounds[0], LANES.length, () => {
      code.append(steps);
      code.set(columns.cursor, code.op("i32.add", code.get(columns.cursor), VECTOR_BYTES));
    });
  };
  const loops = code.capture(() => {
    code.append(tile);
    if (column.length > 0) overRow(column);
    countUp(code, ids[2], ...bounds[2], 1, () =>
      countUp(code, ids[1], ...bounds[1], 1, () => {
        code.append(row);
        overRow(body);
      }),
    );
  });
  return { name: masked ? "partial_vectors" : "whole_vectors", params, body: loops };
}

/** Whether a vector's four threads, which are consecutive in local order, can differ on this axis. */
export function variesInWorkgroup(size: Triple, axis: number): boolean {
  return size[axis] > 1 && size.slice(0, axis).reduce((product, length) => product * length, 1) % LANES.length !== 0;
}

function localId(frame: Frame, size: Triple, first: Local, axis: number): Lanes {
  const { code } = frame;
  const range = [0, size[axis] - 1] as const;
  if (size[axis] === 1) return constantLanes(code, "i32", 0);
  const before = size.slice(0, axis).reduce((product, length) => product * length, 1);
  const ofFirst = code.op("i32.rem_u", code.op("i32.div_u", first, before), size[axis]);
  if (!variesInWorkgroup(size, axis)) return { ...uniform("i32", ofFirst), range };
  if (before === 1 && size[axis] % LANES.length === 0) return { ...consecutive(code, ofFirst), range };
  const whole = apply(frame, "div", "i32", consecutive(code, first), constantLanes(code, "i32", before));
  return { ...apply(frame, "rem", "i32", whole, constantLanes(code, "i32", size[axis])), range };
}

/** Runs a box of workgroups, each as vectors that take turns from one barrier to the next. */
export function overWorkgroups(unit: Unit, size: Triple): WasmFunction {
  const { code, table, scratch, params, bounds } = beginBox();
  const threads = size[0] * size[1] * size[2];
  const vectors = Math.ceil(threads / LANES.length);
  const usage = usageOf(unit.program);
  const suspends = usage.statements.has("barrier");
  const groups = bounds.map(() => code.local("i32", Place.row));
  const vector = code.local("i32", Place.column);
  const first = (): Local => code.op("i32.mul", vector, LANES.length);

  function input({ input: name, axis }: InputExpr): Lanes {
    const group = uniform("i32", groups[axis]);
    if (name === "group") return group;
    const local = localId(frame, size, first(), axis);
    return name === "local"
      ? local
      : apply(frame, "add", "i32", apply(frame, "mul", "i32", group, constantLanes(code, "i32", size[axis])), local);
  }
  const frame: Frame = {
    unit,
    code,
    table,
    scratch,
    values: new Map(),
    input,
    turn: suspends ? { vector, vectors } : undefined,
  };
  if (threads % LANES.length !== 0) {
    frame.mask = vectorOf(
      code,
      apply(frame, "lt", "bool", consecutive(code, first()), constantLanes(code, "i32", threads)),
    );
  }
  vectorise(frame, unit.program.body);

  const slots = perVector(frame, vectors);
  const { tile, column, row, body } = finishSections(frame, slots);
  const overVectors = (build: () => void): void =>
    countUp(code, vector, 0, vectors, 1, () => {
      code.set(slots.cursor, code.op("i32.add", scratch, code.op("i32.mul", code.get(vector), VECTOR_BYTES)));
      build();
    });

  function takeTurns(): void {
    const resume = code.local("i32");
    const state = [slots.offsetOf(resume)];
    overVectors(() => code.effect("i32.store", state, slots.cursor, 0));
    code.loop((nextRound) => {
      const allFinished = code.variable("i32", FINISHED);
      overVectors(() => {
        code.set(resume, code.load("i32.load", state, slots.cursor));
        code.block((exit) => {
          code.branch(exit, code.op("i32.eq", code.get(resume), FINISHED));
          passInputs(frame);
          emitResumable(code, body, { resume, exit, saved: slots.cursor, offsetOf: slots.offsetOf });
          code.set(resume, FINISHED);
        });
        code.effect("i32.store", state, slots.cursor, resume);
        code.set(allFinished, code.op("i32.and", code.get(allFinished), code.get(resume)));
      });
      code.branch(nextRound, code.op("i32.ne", code.get(allFinished), FINISHED));
    });
  }

  function runWorkgroup(): void {
    code.append(row);
    for (const memory of usage.memories.keys()) if (memory.space === "shared") clear(frame, memory);
    if (suspends) return takeTurns();
    overVectors(() => {
      passInputs(frame);
      code.append(body);
    });
  }

  const loops = code.capture(() => {
    code.append(tile);
    overVectors(() => code.append(column));
    countUp(code, groups[2], ...bounds[2], 1, () =>
      countUp(code, groups[1], ...bounds[1], 1, () => countUp(code, groups[0], ...bounds[0], 1, runWorkgroup)),
    );
  });
  return { name: "workgroups", params, body: loops };
}
