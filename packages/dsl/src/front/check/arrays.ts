// Arrays in memory, and the bounds check on every access.
import { constant, ref, TEMPORARY, uint } from "../../ir/build.js";
import type { Expr, Memory, Numeric, Scalar } from "../../ir/nodes.js";
import { LIMITS } from "../../base/limits.js";
import { STORED } from "../../base/scalars.js";
import { extentOf, kindsOf, scalarsOf, storedOf, type ValueType } from "../../base/value-types.js";
import type { Context } from "./context.js";
import { dataTypeOf, fieldsOf, isCompound, leavesLike, withScalars, wordsOf } from "./data.js";
import { learn, promote, widened, type Facts } from "./facts.js";
import { castLeaf, commonType, convertLeaf, isLiteral, wholeAs, type Leaf } from "./leaves.js";
import { fromWords, recast, toWords, wordsIn } from "./packing.js";
import { positionOf, type Place } from "./places.js";
import { reportRange } from "./reports.js";
import { signOf } from "./signs.js";
import { markWriter } from "./tensors.js";
import type { ArrayValue, Value } from "./values.js";

/** Elements of mixed types are kept as bits. */
export function wordTypeOf(element: ValueType): Numeric {
  const [first, ...others] = new Set(kindsOf(element).map((stored) => STORED[stored].scalar));
  return first !== "bool" && others.length === 0 ? first : "u32";
}

export function arrayValue(memory: Memory, element: ValueType, length: Expr): ArrayValue {
  return { kind: "array", name: memory.name, memory, element, length, alias: { name: memory.name, lasting: true } };
}

/** An element, or part of one. */
export interface Address {
  readonly index: Expr;
  readonly guard: Expr | undefined;
  /** In checked mode, reports whichever index is out of range. */
  report(access: "read" | "write"): void;
}

export function stepInto(
  cx: Context,
  name: string,
  outer: Address | undefined,
  index: Expr,
  length: Expr,
  stride: number | Expr,
): Address {
  const position = castLeaf(cx, index, "u32");
  const inRange = cx.typed("lt", "bool", position, castLeaf(cx, length, "u32"));
  const offset = stride === 1 ? position : cx.op("mul", position, typeof stride === "number" ? uint(stride) : stride);
  const guard = outer?.guard ? cx.op("and", outer.guard, inRange) : inRange;
  return {
    index: outer ? cx.op("add", outer.index, offset) : offset,
    guard: guard.kind === "const" && guard.value ? undefined : guard,
    report(access) {
      outer?.report(access);
      reportRange(cx, { name, access, inRange, index: [index], size: [length] });
    },
  };
}

export function addressOf(cx: Context, array: ArrayValue, index: Expr): Address {
  return stepInto(
    cx,
    array.name,
    array.start,
    index,
    array.length,
    array.step ?? wordsIn(array.memory, extentOf(array.element)),
  );
}

export function elementPlace(cx: Context, array: ArrayValue, index: Expr): Place {
  const { memory, origin } = array;
  const stride = wordsOf(array.element);
  // A padded element need not start at a multiple of its size.
  const isVector = memory.space === "device" && !memory.bytes && !array.padded && (stride === 2 || stride === 4);

  /** `word` is the position within the element, or of the first of the positions that a run-time index picks from. */
  const placeAt = (address: Address, type: ValueType, word: number, repeats: readonly number[]): Place => {
    const aligned = isVector && wordsOf(type) === stride;
    const access = { memory, index: address.index, guard: address.guard, aligned };
    const never = address.guard?.kind === "const";
    return {
      type,
      alias: array.alias,
      load() {
        address.report("read");
        if (never) return scalarsOf(type).map((scalar) => constant(scalar, 0));
        const results = Array.from({ length: wordsIn(memory, extentOf(type)) }, () => cx.variable(memory.type));
        cx.emit({ kind: "load", ...access, results });
        return fromWords(cx, memory, storedOf(type), results.map(ref));
      },
      store(leaves, rounded) {
        if (origin) learn(cx, origin.facts, "assigned");
        else if (memory.space === "constant") {
          cx.fail(
            "read-only",
            "A captured table cannot be changed.",
            "Copy it into a local array with `[...table]`, or pass a device array.",
          );
        }
        const scalars = scalarsOf(type);
        const values = leaves.map((given, i) => {
          // As a typed array does, one of integers takes the bits of either sign.
          const mayWiden = origin?.literal[word + i] && !origin.facts.annotatedInteger;
          const isExact = (rounded && !mayWiden) || (!origin && signOf(given));
          const leaf = isExact ? wholeAs(cx, given, scalars[i]) : given;
          const needed = origin?.literal[word + i] ? widened(scalars[i], leaf) : scalars[i];
          if (needed !== scalars[i]) for (const shift of repeats) promote(cx, origin!.facts, word + shift + i, needed);
          return convertLeaf(cx, leaf, needed);
        });
        address.report("write");
        markWriter(cx, memory, array.slot, array.name);
        if (!never) cx.emit({ kind: "store", ...access, values: toWords(cx, memory, storedOf(type), values) });
      },
      narrow(field) {
        const offset = wordsIn(memory, { words: field.offset, bytes: field.byteOffset });
        const moved = offset ? cx.op("add", address.index, uint(offset)) : address.index;
        return placeAt({ ...address, index: moved }, field.type, word + field.offset, repeats);
      },
      element(inner, innerType, count) {
        const size = wordsOf(innerType);
        const shifts = origin
          ? repeats.flatMap((shift) => Array.from({ length: count }, (_, i) => shift + i * size))
          : [];
        return placeAt(
          stepInto(cx, array.name, address, inner, constant("i32", count), wordsIn(memory, extentOf(innerType))),
          innerType,
          word,
          shifts,
        );
      },
    };
  };
  return {
    ...placeAt(addressOf(cx, array, index), array.element, 0, [0]),
    position: isCompound(array.element) && !array.start?.guard ? positionOf(cx, index) : undefined,
  };
}

/** A zero-filled array for each invocation. */
export function localArray(cx: Context, element: ValueType, length: number): ArrayValue {
  const words = length * wordsOf(element);
  if (words > LIMITS.localArrayWords) {
    cx.fail(
      "too-large",
      `A local array holds at most ${LIMITS.localArrayWords} numbers, not ${words}.`,
      "Pass a device array as scratch space.",
    );
  }
  const memory = { space: "local", name: TEMPORARY, type: wordTypeOf(element), length: words } as const;
  cx.emit({ kind: "array", memory });
  const array = arrayValue(memory, element, constant("i32", length));
  cx.aliases.add({ kind: "create", node: array.alias });
  return array;
}

/** Numbers in the same position of every row must share a type, and so must those of an inner array. */
function columnTypes(cx: Context, shape: ValueType, rows: readonly (readonly Leaf[])[]): Scalar[] {
  if (!isCompound(shape)) return Array<Scalar>(wordsOf(shape)).fill(commonType(cx, rows.flat()));
  const fields = fieldsOf(shape);
  const cut = (offset: number, type: ValueType): Leaf[][] =>
    rows.map((row) => row.slice(offset, offset + wordsOf(type)));
  if (
    shape.kind === "tuple" &&
    fields.every(({ type }) => type.kind === "scalar") &&
    rows.flat().every((leaf) => typeof leaf === "number" || (leaf.kind === "const" && leaf.type !== "bool"))
  ) {
    return Array<Scalar>(fields.length).fill(commonType(cx, rows.flat()));
  }
  return fields.flatMap(({ offset, type }) => columnTypes(cx, type, cut(offset, type)));
}

/** Puts items into memory, so that they can be indexed at run time. Undefined if they are not plain data. */
export function arrayOfItems(cx: Context, items: readonly Value[], facts?: Facts): ArrayValue | undefined {
  const shape = items.length > 0 ? dataTypeOf(cx, items[0]) : undefined;
  if (!shape) return undefined;
  if (items.length * wordsOf(shape) > LIMITS.tableWords) {
    cx.fail(
      "too-large",
      `A table that is indexed at run time holds at most ${LIMITS.tableWords} numbers.`,
      "Pass it as an argument, made by `device.array(element, data)` or `device.tensor(element, shape, data)`.",
    );
  }
  const alias = { name: TEMPORARY, lasting: true };
  const rows = items.map((item) => leavesLike(cx, item, shape, "Each element", alias));
  const types = columnTypes(cx, shape, rows).map((type, word) => facts?.promoted.get(word) ?? type);
  const remaining = types.values();
  const element = withScalars(shape, () => remaining.next().value!);
  const type = wordTypeOf(element);
  const words = rows.flatMap((row) => row.map((leaf, word) => recast(cx, convertLeaf(cx, leaf, types[word]), type)));
  // A row that is an array of its own has been read from memory, where its literals no longer show.
  const startsWhole = (item: Value, leaf: Leaf, word: number): boolean =>
    item.kind === "array" && item.origin ? item.origin.literal[word % item.origin.literal.length] : isLiteral(leaf);
  const literal = types.map((_, word) => rows.every((row, i) => startsWhole(items[i], row[word], word)));
  const origin = facts && { facts, literal };

  const values = words.flatMap((word) => (word.kind === "const" ? [word.value] : []));
  if (values.length === words.length && !facts?.assigned) {
    // WGSL has no constants for these, so such a table is kept as bits.
    const isPlain = values.every((value) => Number.isFinite(value) && !Object.is(value, -0));
    const stored = isPlain
      ? { type, values }
      : { type: "u32" as const, values: [...new Uint32Array(Float32Array.from(values).buffer)] };
    const memory = { space: "constant", name: TEMPORARY, ...stored } as const;
    return { ...arrayValue(memory, element, constant("i32", items.length)), origin };
  }
  const array = localArray(cx, element, items.length);
  words.forEach((word, i) => {
    const isZero = word.kind === "const" && Object.is(word.value, 0);
    if (!isZero) cx.emit({ kind: "store", memory: array.memory, index: uint(i), values: [word] });
  });
  return { ...array, alias, origin };
}
