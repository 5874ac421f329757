// The IR's statements on arrays and textures: works out addresses, and which lanes take part.
import { formatInfo, type Access, type Expr, type Memory, type Stmt, type TextureRef } from "@texelate/dsl/backend";
import { RAW_TEXTURES } from "../memory/images.js";
import { integers, vectorConstant } from "../wasm/code.js";
import type { Local, Operand } from "../wasm/steps.js";
import { apply, evaluate, scratchAddress, tableWord, u32, type Frame } from "./frame.js";
import { LANES, uniform, varying, vectorOf, type Lanes } from "./lanes.js";
import { MOST_DISPLACEMENT, VECTOR_BYTES } from "./layout.js";
import { loadLanes, storeLanes, type Transfer } from "./transfer.js";

export type Of<Kind extends Stmt["kind"]> = Extract<Stmt, { kind: Kind }>;

const SCALAR_LOADS = { 1: "i32.load8_u", 2: "i32.load16_u", 4: "i32.load" } as const;
/** Up to this many vectors are cleared by single stores, which is faster than a call into the engine. */
const MOST_UNROLLED_CLEAR = 32;

/** A local array holds a vector for each word: lane i's words lie at `16 * word + 4 * i`. */
export function baseOf(frame: Frame, memory: Memory): Operand {
  const { code, unit, turn } = frame;
  switch (memory.space) {
    case "device":
      return tableWord(frame, unit.table.buffers + memory.binding).value;
    case "constant":
      return code.op("i32.add", tableWord(frame, unit.table.constants).value, unit.constants.get(memory)!);
    case "shared":
      return scratchAddress(frame, memory, memory.length * 4);
    case "local": {
      const bytes = memory.length * VECTOR_BYTES;
      const start = scratchAddress(frame, memory, bytes * (turn?.vectors ?? 1));
      return turn ? code.op("i32.add", start, code.op("i32.mul", turn.vector, bytes)) : start;
    }
  }
}

/** A small constant term goes into the instruction, so that neighbouring accesses share their addresses. */
function locate(frame: Frame, base: Lanes, index: Lanes, step: number): Pick<Transfer, "address" | "offset"> {
  const { displaced } = index;
  const isNear = displaced && displaced.by > 0 && displaced.by * step <= MOST_DISPLACEMENT / 2;
  const from: Lanes = { ...(isNear ? displaced.from : index), type: "u32", range: undefined };
  const bytes = step === 1 ? from : apply(frame, "mul", "u32", from, u32(frame, step));
  return { address: apply(frame, "add", "u32", base, bytes), offset: isNear ? displaced.by * step : 0 };
}

export function activeLanes({ code, mask }: Frame, guard: Lanes | undefined): Local | undefined {
  if (!guard) return undefined;
  return mask ? code.op("v128.and", mask, vectorOf(code, guard)) : vectorOf(code, guard);
}

export function resolve(frame: Frame, { memory, index, guard }: Access): Transfer & { readonly guard?: Lanes } {
  const test = guard && evaluate(frame, guard);
  const step = memory.space === "local" ? VECTOR_BYTES : 4;
  const place = locate(frame, uniform("u32", baseOf(frame, memory)), evaluate(frame, index), step);
  return { ...place, bytes: 4, guard: test, active: activeLanes(frame, test) };
}

/** Word `word` of an access to a local array. */
function inLocalArray(frame: Frame, transfer: Transfer, word: number): Transfer {
  const lanes = vectorConstant(
    frame.code,
    Int32Array.from(LANES, (lane) => lane * 4),
  );
  const own: Lanes = { ...varying("u32", lanes), linear: { base: 0, stride: 4 } };
  return {
    ...transfer,
    address: apply(frame, "add", "u32", transfer.address, own),
    offset: transfer.offset + word * VECTOR_BYTES,
  };
}

export function load(frame: Frame, stmt: Of<"load">): Lanes[] {
  const { code, unit } = frame;
  const { memory, results } = stmt;
  const transfer = resolve(frame, stmt);
  const { address, offset, guard } = transfer;
  if (memory.space === "local") {
    return results.map(({ type }, word) =>
      varying(type, loadLanes(frame, inLocalArray(frame, transfer, word), 1, false)[0]),
    );
  }
  const unchanging =
    memory.space === "constant" || (memory.space === "device" && !unit.program.buffers[memory.binding].written);
  if (!address.uniform || (guard && !guard.uniform)) {
    return loadLanes(frame, transfer, results.length, unchanging).map((vector, word) =>
      varying(results[word].type, vector),
    );
  }
  return results.map(({ type }, word) => {
    const at = offset + word * 4;
    // The heap starts with zeros.
    const [from, extra] = !guard
      ? [address.value, at]
      : at <= MOST_DISPLACEMENT
        ? [code.op("select", address.value, 0, guard.value), at]
        : [code.op("select", code.op("i32.add", address.value, at), 0, guard.value), 0];
    return uniform(type, (unchanging ? code.read : code.load)(type === "f32" ? "f32.load" : "i32.load", [extra], from));
  });
}

export function store(frame: Frame, stmt: Of<"store">): void {
  const { code } = frame;
  const transfer = resolve(frame, stmt);
  const values = stmt.values.map((value) => vectorOf(code, evaluate(frame, value)));
  if (stmt.memory.space !== "local") return storeLanes(frame, transfer, values);
  values.forEach((value, word) => storeLanes(frame, inLocalArray(frame, transfer, word), [value]));
}

/** Lanes that are waiting have left the array's scope, so theirs can be cleared too. */
export function clear(frame: Frame, memory: Memory & { length: number }): void {
  const { code } = frame;
  const base = baseOf(frame, memory);
  const vectors = memory.space === "local" ? memory.length : Math.ceil(memory.length / LANES.length);
  if (vectors > MOST_UNROLLED_CLEAR) return void code.effect("memory.fill", [0], base, 0, vectors * VECTOR_BYTES);
  for (let i = 0; i < vectors; i++) code.effect("v128.store", [i * VECTOR_BYTES], base, integers(code, 0));
}

/** Any member and level stay inside the table, so this is safe in idle lanes and can be hoisted. */
function levelAddress(frame: Frame, { binding, member }: TextureRef, level?: Expr): Lanes {
  const { start, members, levels } = frame.unit.table.textures[binding];
  const bounded = (index: Expr | undefined, count: number): Lanes =>
    index && count > 1
      ? apply(frame, "and", "u32", { ...evaluate(frame, index), type: "u32" }, u32(frame, count - 1))
      : u32(frame, 0);
  const slot = apply(
    frame,
    "add",
    "u32",
    apply(frame, "mul", "u32", bounded(member, members), u32(frame, levels)),
    bounded(level, levels),
  );
  const { address } = locate(frame, uniform("u32", frame.table), { ...slot, displaced: undefined }, 4);
  if (address.uniform) return uniform("u32", frame.code.opWith("i32.load", [start * 4], address.value));
  return varying("u32", loadLanes({ ...frame, mask: undefined }, { address, offset: start * 4, bytes: 4 }, 1, true)[0]);
}

export function rawLoad(frame: Frame, { texture, level, offset: index, bytes }: Of<"rawLoad">): Lanes {
  const { address, offset } = locate(frame, levelAddress(frame, texture, level), evaluate(frame, index), 1);
  const range = [0, 2 ** (bytes * 8) - 1] as const;
  if (address.uniform)
    return { ...uniform("u32", frame.code.read(SCALAR_LOADS[bytes], [offset], address.value)), range };
  // The words of one texel come from one wide load, which their statements share.
  const { format, kind } = frame.unit.program.textures[texture.binding].shape;
  const texelWords = (RAW_TEXTURES.storage(format, kind)!.channels * formatInfo(format).bits) / 32;
  const words = bytes === 4 ? Math.max(1, texelWords) : 1;
  const word = (offset >> 2) % words;
  return {
    ...varying("u32", loadLanes(frame, { address, offset: offset - word * 4, bytes }, words, true)[word]),
    range,
  };
}

export function rawStore(frame: Frame, { texture, offset, bytes, value }: Of<"rawStore">): void {
  const place = locate(frame, levelAddress(frame, texture), evaluate(frame, offset), 1);
  storeLanes(frame, { ...place, bytes }, [vectorOf(frame.code, evaluate(frame, value))]);
}
