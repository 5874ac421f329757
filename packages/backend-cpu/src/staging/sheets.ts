// The code that writes and reads a sheet. Its planes count as textures, which follow the kernel's own.
import {
  constant,
  input,
  loopsOf,
  mapStmts,
  op,
  ref,
  resolveSampler,
  simplify,
  usageOf,
  visitExprs,
  visitStmts,
} from "@texelate/dsl/backend";
import type { Body, Expr, Func, Program, Shared, Stmt, Variable } from "@texelate/dsl/backend";
import { keepCodes, type Recoded } from "../bytes/codes.js";
import { roundUp } from "../memory/heap.js";
import type { Sheet } from "./stage.js";

/** What a sheet holds for the position that is the id, and how the kernel gets its values back. */
export interface Contents {
  readonly body: Body;
  /** The same work, with stores that keep its values alive. */
  readonly kept: Body;
  readonly recoded?: Omit<Recoded, "results">;
  readonly bytes: Sheet["bytes"];
  readonly planes: readonly { readonly word: Expr; decode(word: Expr): Expr }[];
  /** It only copies one channel. */
  readonly isCopy: boolean;
  /** Tests of uniforms, which must hold. */
  readonly premises: readonly Expr[];
}

export interface Fill {
  readonly program: Program;
  readonly recoded?: Omit<Recoded, "results">;
}

const CACHE_LINE = 64;
const VECTOR_BYTES = 16;
/** Of an extent along x that is known only at the launch. */
const WIDEST = 257;
const ZERO = constant("i32", 0);

const readsSheets = (program: Program): boolean => usageOf(program).statements.has("call");

const toWord = (value: Expr): Expr => op(value.type === "f32" ? "bitcast" : "convert", "u32", value);

function fromWord(word: Expr, { type }: Variable): Expr {
  return type === "bool"
    ? op("ne", type, word, constant("u32", 0))
    : op(type === "f32" ? "bitcast" : "convert", type, word);
}

/** The program with these sheets' planes among its textures. They belong to no argument. */
export function withPlanes(program: Program, sheets: readonly Sheet[], written: boolean): Program {
  const sampler = resolveSampler(undefined, "2d");
  const planes = sheets.flatMap(({ bytes, planes: offsets }) => {
    const shape = { kind: "2d", format: bytes === 1 ? "r8uint" : "r32uint", sampler, mipmapped: false } as const;
    return offsets.map(() => ({ name: "plane", slot: -1, shape, written }));
  });
  return { ...program, textures: [...program.textures, ...planes] };
}

function storeOf({ span, textures }: Program, plane: number, offset: Expr, bytes: 1 | 4, value: Expr): Stmt {
  return { kind: "rawStore", span, texture: { binding: textures.length + plane }, offset, bytes, value };
}

/** A producer, with stores that keep its values alive while it is rewritten. */
export function keptAlive(program: Program, { body, values }: Shared["producer"]): Body {
  return [...body, ...values.map((value) => storeOf(program, 0, constant("u32", 0), 4, toWord(value)))];
}

/** Of what `keptAlive` gave. With `asBytes`, values that are functions of a byte are kept as that byte. */
export function contentsOf(program: Program, producer: Body, asBytes: boolean): Contents {
  const given = { ...program, body: producer };
  // That would not keep the calls that stand in for reads of other sheets.
  const simple = (readsSheets(given) ? given : simplify(given)).body;
  const words = simple.flatMap((stmt) => (stmt.kind === "rawStore" ? [stmt.value] : []));
  const work = simple.filter((stmt) => stmt.kind !== "rawStore");
  const recoded = asBytes ? keepCodes(work, program.span, words, true) : undefined;
  const areBytes = recoded?.results.every(({ coded }) => coded && !coded.start) ?? false;
  const planes = words.map((word, i) => {
    const { expr = word, coded = undefined } = recoded?.results[i] ?? {};
    return areBytes ? { word: coded!.code, decode: coded!.curve.spell } : { word: expr, decode: (same: Expr) => same };
  });

  const loops: (Stmt & { kind: "loop" })[] = [];
  visitStmts(work, (stmt) => stmt.kind === "loop" && loops.push(stmt));
  let computes = false;
  visitExprs(simple, (expr) => {
    computes ||= expr.kind === "op" && expr.type === "f32" && expr.op !== "bitcast" && expr.op !== "select";
  });
  const isCopy = words.length === 1 && loops.length === 0 && (areBytes || !computes);
  // An empty row has no byte to stand for it.
  const premises = recoded
    ? loops.map(({ label }) => op("gt", "bool", loopsOf(program.body).tripsOf(label)!, ZERO))
    : [];
  return { body: recoded?.body ?? work, kept: simple, recoded, bytes: areBytes ? 1 : 4, planes, isCopy, premises };
}

/** `width` is a tile's. */
export function layOutSheet(
  { bytes, planes }: Contents,
  { follows, extent, isInner }: Pick<Sheet, "follows" | "extent" | "isInner">,
  width: number,
): Sheet {
  const widest = extent[0].kind === "const" ? Math.max(extent[0].value, 1) : WIDEST;
  const unit = follows[0] ? CACHE_LINE : VECTOR_BYTES;
  const row = roundUp(((follows[0] ? width : 1) + widest - 1) * bytes, unit);
  const units = (row * planes.length) / unit;
  // With an odd number of cache lines in a row, a window's column spreads over all of the cache's sets.
  const pitch = (follows[1] ? units | 1 : units) * unit;
  return { follows, extent, isInner, widest, bytes, pitch, planes: planes.map((_, plane) => plane * row) };
}

function offsetOf({ bytes, pitch }: Sheet, x: Expr, y: Expr): Expr {
  const scaled = (position: Expr, step: number): Expr => op("mul", "i32", position, constant("i32", step));
  return op("convert", "u32", op("add", "i32", scaled(y, pitch), scaled(x, bytes)));
}

export function fillOf(
  program: Program,
  contents: Contents,
  sheets: readonly Sheet[],
  index: number,
  withReads: (body: Body) => Body,
): Fill {
  const sheet = sheets[index];
  const first = sheets.slice(0, index).flatMap(({ planes }) => planes).length;
  const offset = offsetOf(sheet, input("id", 0), input("id", 1));
  const stores = contents.planes.map(({ word }, i) => storeOf(program, first + i, offset, sheet.bytes, word));
  const body = [...contents.body, ...stores];
  // Its ids go past the target's size.
  const fill = withPlanes({ ...program, kind: "threads", body }, sheets, true);
  if (readsSheets(fill)) return { program: simplify({ ...fill, body: withReads(body) }) };
  return { program: fill, recoded: contents.recoded && { ...contents.recoded, body } };
}

/**
 * The kernel, with a call of one of `callees` where it worked out each plane's value. No search for more windows takes
 * such a call for a read, and `readPlane` replaces it once the sheets are laid out.
 */
export function withStandIns({ span }: Program, shared: Shared, callees: readonly Func[], { planes }: Contents): Body {
  function declare(variable: Variable, plane: number, args: readonly Expr[]): Body {
    const word: Variable = { name: "staged", type: "u32", mutable: false };
    return [
      { kind: "call", span, results: [word], callee: callees[plane], args },
      { kind: "let", span, variable, value: fromWord(planes[plane].decode(ref(word)), variable) },
    ];
  }
  const places = new Map<Variable, readonly [plane: number, args: readonly Expr[]]>();
  const body = shared.consume((results, ...args) => {
    results.forEach((result, plane) => places.set(result, [plane, args]));
    return results.flatMap((result, plane) => declare(result, plane, args));
  });
  // A value that only a branch needs is read there.
  return mapStmts(body, (stmt) => {
    const place = stmt.kind === "let" && stmt.value.kind === "ref" && places.get(stmt.value.variable);
    return place ? declare(stmt.variable, ...place) : stmt;
  });
}

export function readPlane(program: Program, call: Stmt & { kind: "call" }, sheet: Sheet, plane: number): Stmt {
  const { span, results, args } = call;
  const [x, y] = ([0, 1] as const).map((axis) =>
    sheet.follows[axis] ? op("add", "i32", input("id", axis), args[axis]) : args[axis],
  );
  const texture = { binding: program.textures.length + plane };
  return { kind: "rawLoad", span, results, texture, level: ZERO, offset: offsetOf(sheet, x, y), bytes: sheet.bytes };
}
