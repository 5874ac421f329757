// The loops around a kernel that has workgroups. What depends only on the local id is computed once for each box,
// and what depends only on the group once for each group.
import { usageOf, type Triple } from "@texelate/dsl/backend";
import { countUp } from "../wasm/code.js";
import { Place, removeDeadSteps, type Local, type WasmFunction } from "../wasm/steps.js";
import { clear } from "./arrays.js";
import { beginBox } from "./box.js";
import { passInputs } from "./calls.js";
import { apply, type Frame, type InputExpr, type Unit } from "./frame.js";
import { consecutive, constantLanes, LANES, uniform, vectorOf, type Lanes } from "./lanes.js";
import { VECTOR_BYTES } from "./layout.js";
import { emitResumable } from "./resumable.js";
import { vectorise } from "./statements.js";
import { createVectorTable, passThroughTable } from "./vector-table.js";

const FINISHED = -1;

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

  code.stopHoisting();
  const slots = createVectorTable(code, unit.scratch, vectors);
  const [tile, ofVector, row, ofBoth] = removeDeadSteps(code.sections);
  const [column, body] = passThroughTable(code, slots, [ofVector, ofBoth]);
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
