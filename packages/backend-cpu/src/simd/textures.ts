// Raw loads and stores of texels.
import type { Body, Expr, Program, Stmt, TextureRef } from "@texelate/dsl/backend";
import { bodiesOf } from "@texelate/dsl/backend";
import { storedTexelBytes } from "../memory/images.js";
import type { Local } from "../wasm/steps.js";
import { addressOf, isUniform, type Address } from "./address.js";
import { pack, unpack } from "./bytes.js";
import { isWithin } from "./facts.js";
import { apply, evaluate, u32, type Frame, type Of, type Unit } from "./frame.js";
import { LANES, uniform, varying, vectorOf, type Lanes } from "./lanes.js";
import { isClose, isConsecutive, loadLanes, readClose, readNarrow, storeLanes, type Width } from "./transfer.js";

const SCALAR_LOADS = { 1: "i32.load8_u", 2: "i32.load16_u", 4: "i32.load" } as const;

const planeOf = ({ unit }: Frame, { binding }: TextureRef): Unit["planes"][number] | undefined =>
  unit.planes[binding - unit.table.textures.length];

/** Any member and level stay inside the table, so this is safe in idle lanes and can be hoisted. */
function levelStart(frame: Frame, { binding, member }: TextureRef, level?: Expr): Lanes {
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
  const entry = addressOf(frame.code, uniform("u32", frame.table), slot, 4);
  const address = { ...entry, offset: entry.offset + start * 4 };
  if (isUniform(address)) return uniform("u32", frame.code.opWith("i32.load", [address.offset], address.base));
  return varying("u32", loadLanes({ ...frame, mask: undefined }, { address }, 1, true)[0]);
}

/** `shift` is added to the offset. */
export function addressIn(frame: Frame, stmt: Of<"rawLoad" | "rawStore">, shift = 0): Address {
  const { code, scratch } = frame;
  const plane = planeOf(frame, stmt.texture);
  const start = plane
    ? uniform("u32", code.opWith("i32.load", [plane.origin], scratch))
    : levelStart(frame, stmt.texture, stmt.kind === "rawLoad" ? stmt.level : undefined);
  const offset = evaluate(frame, stmt.offset);
  const address = addressOf(
    code,
    start,
    shift ? apply(frame, "add", "u32", offset, u32(frame, shift >>> 0)) : offset,
    1,
  );
  return { ...address, offset: address.offset + (plane?.offset ?? 0) };
}

export function rawLoad(frame: Frame, stmt: Of<"rawLoad">): Lanes {
  const { code, quarter } = frame;
  const { texture, bytes } = stmt;
  const address = addressIn(frame, stmt);
  if (bytes === 1 && quarter !== undefined && isConsecutive(address, bytes)) {
    const first = quarter * LANES.length;
    const all = addressIn(frame, stmt, -first);
    return unpack(code, code.read("v128.load", [all.offset], all.base), { first, step: 1 });
  }
  const range = [0, 2 ** (bytes * 8) - 1] as const;
  if (isUniform(address)) {
    const splat = bytes === 4 ? code.read("v128.load32_splat", [address.offset], address.base) : undefined;
    return { ...uniform("u32", code.read(SCALAR_LOADS[bytes], [address.offset], address.base)), range, splat };
  }
  if (isConsecutive(address, bytes)) {
    return {
      ...varying("u32", bytes === 4 ? loadLanes(frame, { address }, 1, true)[0] : readNarrow(code, address, bytes)),
      range,
    };
  }

  if (isClose(address, bytes)) return { ...varying("u32", readClose(code, code.read, address, bytes)), range };

  // A wider load costs no more, and the statements that want the rest of this texel share it. So do those that want the
  // next one, unless the next lane has that.
  const { shape } = frame.unit.program.textures[texture.binding];
  const texels = address.stride === storedTexelBytes(shape) && !address.scattered ? 1 : 2;
  const span = planeOf(frame, texture) ? 4 : Math.min(Math.max(texels * storedTexelBytes(shape), 4), 16);
  const within = address.offset % span;
  const words = loadLanes(frame, { address: { ...address, offset: address.offset - within } }, span / 4, true);
  const word = varying("u32", words[within >> 2]);
  if (bytes === 4) return word;
  return apply(
    frame,
    "and",
    "u32",
    apply(frame, "shr", "u32", word, u32(frame, (within & 3) * 8)),
    u32(frame, range[1]),
  );
}

/** The stores of a wide texel's words that another follows, with no more than arithmetic between them. */
export function findUnfinishedStores({ body, textures }: Program): Set<Stmt> {
  const found = new Set<Stmt>();
  function scan(list: Body): void {
    const effects = list.filter(({ kind }) => kind !== "let");
    effects.forEach((stmt, i) => {
      bodiesOf(stmt).forEach(scan);
      const next = effects[i + 1];
      if (stmt.kind !== "rawStore" || next?.kind !== "rawStore" || stmt.bytes !== 4 || next.bytes !== 4) return;
      const { binding } = stmt.texture;
      if (next.texture.binding === binding && storedTexelBytes(textures[binding].shape) > 4) found.add(stmt);
    });
  }
  scan(body);
  return found;
}

/** Holds a store back while the next one may be of the word beside it, so that a texel is written whole. */
export function createStorer(frame: Frame): (stmt: Of<"rawStore">) => void {
  let held: { readonly address: Address; readonly bytes: Width; readonly values: Local[] } | undefined;

  function flush(): void {
    if (held) storeLanes(frame, { address: held.address }, held.bytes, held.values);
    held = undefined;
  }

  function continues({ base, scattered, stride, offset }: Address): boolean {
    const { address: first, values } = held!;
    const isBeside = base === first.base && offset === first.offset + 4 * values.length;
    return isBeside && scattered === first.scattered && stride === first.stride && values.length < LANES.length;
  }

  return (stmt) => {
    const address = addressIn(frame, stmt);
    if (held && !continues(address)) flush();
    held ??= { address, bytes: stmt.bytes, values: [] };
    held.values.push(vectorOf(frame.code, evaluate(frame, stmt.value)));
    if (!frame.unit.unfinishedStores.has(stmt)) flush();
  };
}

/** A store of single bytes, for four vectors that run in step. */
export function storeQuarters(frames: readonly Frame[], stmt: Of<"rawStore">): void {
  const [{ code }] = frames;
  const address = addressIn(frames[0], stmt);
  if (!isConsecutive(address, 1)) return frames.forEach((frame) => createStorer(frame)(stmt));
  const values = frames.map((frame) => {
    const value = evaluate(frame, stmt.value);
    return isWithin(value, 0, 255) ? value : apply(frame, "and", "u32", value, u32(frame, 255));
  });
  code.effect("v128.store", [address.offset], address.base, pack(code, values, { first: 0, step: 1 }));
}
