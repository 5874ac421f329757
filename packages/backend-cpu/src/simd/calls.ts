// Helpers that were too large to inline. Arguments, results and inputs travel through scratch memory, a vector each.
import type { Func, Scalar } from "@texelate/dsl/backend";
import { integers } from "../wasm/code.js";
import { evaluate, type Frame, type InputExpr, type Of } from "./frame.js";
import { heldAs, wasmTypeOf, type Lanes } from "./lanes.js";
import { VECTOR_BYTES } from "./layout.js";

/** A list, such as a function's parameters, and a position in it. */
type Slot = readonly [list: readonly unknown[], index: number];

function offsetOf({ unit }: Frame, [list, index]: Slot): number {
  return unit.scratch.reserve(list, list.length * VECTOR_BYTES) + index * VECTOR_BYTES;
}

function put(frame: Frame, slot: Slot, lanes: Lanes, varies: boolean): void {
  const { code, scratch } = frame;
  code.effect(`${wasmTypeOf(lanes.type, varies)}.store`, [offsetOf(frame, slot)], scratch, heldAs(code, lanes, varies));
}

function take(frame: Frame, slot: Slot, type: Scalar, varies: boolean): Lanes {
  const value = frame.code.load(`${wasmTypeOf(type, varies)}.load`, [offsetOf(frame, slot)], frame.scratch);
  return { type, uniform: !varies, value };
}

export function passInputs(frame: Frame): void {
  const { passedInputs, inputVaries } = frame.unit;
  passedInputs.forEach((input, i) => put(frame, [passedInputs, i], frame.input(input), inputVaries(input)));
}

export function passedInput(frame: Frame, wanted: InputExpr): Lanes {
  const { passedInputs, inputVaries } = frame.unit;
  const index = passedInputs.findIndex(({ input, axis }) => input === wanted.input && axis === wanted.axis);
  return take(frame, [passedInputs, index], "i32", inputVaries(wanted));
}

export function receiveArguments(frame: Frame, { params }: Func): void {
  params.forEach((param, i) =>
    frame.values.set(param, take(frame, [params, i], param.type, frame.unit.divergence.varies(param))),
  );
}

export function giveResults(frame: Frame, func: Func): void {
  func.results.forEach((result, i) =>
    put(frame, [func.results, i], evaluate(frame, result), frame.unit.divergence.resultVaries(func, i)),
  );
}

export function call(frame: Frame, { callee, args }: Of<"call">): Lanes[] {
  const { code, unit } = frame;
  const { varies, resultVaries } = unit.divergence;
  args.forEach((arg, i) => put(frame, [callee.params, i], evaluate(frame, arg), varies(callee.params[i])));
  code.effect("call", [unit.indexOf(callee)], frame.table, frame.scratch, frame.mask ?? integers(code, -1));
  return callee.results.map(({ type }, i) => take(frame, [callee.results, i], type, resultVaries(callee, i)));
}
