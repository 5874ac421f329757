// Where values live: cells for names and members, and places for what is kept in IR variables or memory.
import { ref, TEMPORARY } from "../../ir/build.js";
import type { Expr, Scalar, Stmt, Variable } from "../../ir/nodes.js";
import { scalarPaths, scalarsOf, typeName, type ValueType } from "../../base/value-types.js";
import { absenceOf, absentFlag, eitherAbsence, flagFor, isAbsent } from "./absence.js";
import type { AliasNode } from "./aliasing.js";
import { conform, type Annotation } from "./annotations.js";
import type { Context } from "./context.js";
import {
  assemble,
  classOf,
  dataTypeOf,
  fieldsOf,
  isCompound,
  leavesOf,
  refuseShape,
  zeroOf,
  refuseIfVast,
  type Field,
} from "./data.js";
import { learn, noteCopy, promote, widened, type Facts, type Word } from "./facts.js";
import {
  asLiteral,
  castLeaf,
  convertLeaf,
  isLiteral,
  leafType,
  leavesOfPrimitive,
  wholeAs,
  type Absence,
  type Leaf,
} from "./leaves.js";
import { cast } from "./operands.js";
import { isMisread, readMixed } from "./signs.js";
import {
  describe,
  isAggregate,
  isPrimitive,
  isRounded,
  numbers,
  primitiveType,
  whole,
  withoutQuotient,
  withUnset,
  type Value,
  type Whole,
} from "./values.js";

/** Scalars that can be read and written. */
export interface Place {
  readonly type: ValueType;
  readonly alias: AliasNode;
  /** Where its changes are written as well. */
  readonly through?: AliasNode;
  /** For a whole element of an array. Equal in two places of one array only if they are the same element. */
  readonly position?: unknown;
  load(): Expr[];
  /** Floats that were just `rounded` may go where integers are kept. */
  store(leaves: readonly Leaf[], rounded?: boolean): void;
  narrow(field: Field): Place;
  /** Element `index` of a tuple of equal types, where memory can find it directly. */
  element?(index: Expr, type: ValueType, count: number): Place;
}

/** A cell keeps its first value, with all that is known of it, unless something assigns to it. */
export interface Cell {
  readonly name: string;
  readonly facts: Facts;
  readonly value: Value;
  readonly place?: Place;
  readonly through?: Place;
  /** The flag is true for as long as it holds `undefined` or `null`. */
  readonly unset?: { readonly flag: Variable; readonly absence: Absence };
  /** For one that starts as `undefined`, and so has no value to take its type from. */
  readonly annotation?: Annotation;
  readonly readOnly?: "const" | "fresh const";
}

/** Something that can stand on either side of `=`. */
export interface Reference {
  get(): Value;
  /** With `inPart`, the value is the vector or matrix that it holds, with some components changed. */
  set(value: Value, inPart?: boolean): void;
  readonly place?: Place;
  /** It is part of a vector or matrix. `get` then gives what it was when that was evaluated, and `latest` reads again. */
  readonly isComponent?: true;
  latest?(): Value;
}

export interface CellOptions {
  /** It is nearly always assigned to, so a number gets IR variables at once. */
  readonly variable?: boolean;
  /** It turns from an integer into a float, if it is given one. */
  readonly loose?: boolean;
}

export function scalarNames(name: string, type: ValueType): string[] {
  return scalarPaths(type).map((path) => [name, ...path].join("_"));
}

export function positionOf(cx: Context, index: Expr): unknown {
  if (index.kind === "ref") return cx.state.readings.get(index) ?? index.variable;
  return index.kind === "const" ? index.value : JSON.stringify(index);
}

function variablePlace(cx: Context, facts: Facts, name: string, value: Value, type: ValueType, loose: boolean): Place {
  const alias = { name };
  if (isCompound(type)) cx.aliases.add({ kind: "create", node: alias });
  const initial = leavesOf(cx, value, type, `\`${name}\``, alias);
  const names = scalarNames(name, type);
  const { readings, mixed } = cx.state;
  const lastStores: { leaf: Leaf; body: Stmt[]; loops: number }[] = [];
  const converted = (word: number, leaf: Leaf, scalar: Scalar): Expr => {
    lastStores[word] = { leaf, body: cx.body, loops: cx.state.loops };
    if (!isMisread(leaf, scalar)) return convertLeaf(cx, leaf, scalar);
    mixed.found.add(facts.child(word));
    return castLeaf(cx, leaf, scalar);
  };
  const variables = initial.map((leaf, word) => {
    const start = converted(word, leaf, facts.promoted.get(word) ?? leafType(leaf));
    const variable = cx.variable(start.type, names[word], true);
    cx.emit({ kind: "let", variable, value: start });
    return variable;
  });
  const versions = variables.map((_, word): Word => ({ facts, word }));
  const read = (word: number): Expr => {
    const reading = cx.hold(ref(variables[word]));
    readings.set(reading, versions[word]);
    if (mixed.known.size === 0 || !mixed.known.has(facts.child(word))) return reading;
    const { leaf, body, loops } = lastStores[word];
    return readMixed(cx, reading, cx.isInside(body) && loops === cx.state.loops ? leaf : undefined);
  };
  const slice = (part: ValueType, offset: number): Place => ({
    type: part,
    alias,
    load: () => scalarsOf(part).map((_, i) => read(offset + i)),
    store(leaves, rounded) {
      leaves.forEach((given, i) => {
        const word = offset + i;
        const adapts = isLiteral(initial[word]);
        const leaf = rounded && (!adapts || facts.annotatedInteger) ? wholeAs(cx, given, variables[word].type) : given;
        const widens = adapts || (loose && variables[word].type !== "bool" && leafType(leaf) === "f32");
        const needed = widens ? widened(variables[word].type, leaf) : variables[word].type;
        if (needed !== variables[word].type) {
          promote(cx, facts, word, needed);
          // This pass is void now. Going on with the new type lets it learn more.
          variables[word] = cx.variable(needed, names[word], true);
        }
        const source = typeof leaf !== "number" && needed !== "f32" && readings.get(leaf);
        versions[word] = { facts, word };
        if (source && adapts) noteCopy(source, versions[word]);
        cx.emit({ kind: "assign", variable: variables[word], value: converted(word, leaf, needed) });
      });
    },
    narrow: (field) => slice(field.type, offset + field.offset),
  });
  return slice(type, 0);
}

/** Gives temporaries the user's name, for debuggers and readers of generated code. */
function christen(value: Value, name: string): void {
  if (value.kind === "array" && value.memory.name === TEMPORARY) {
    for (const part of [value, value.memory, value.alias]) Object.assign(part, { name });
  }
  if (!isPrimitive(value) || value.kind === "whole") return;
  value.parts.forEach((part, i) => {
    if (part.kind !== "ref" || part.variable.name !== TEMPORARY) return;
    const suffix = value.kind === "scalar" ? "" : `_${value.kind === "vector" ? "xyzw"[i] : i}`;
    Object.assign(part.variable, { name: name + suffix });
  });
}

/** Zero. An i32 starts as a literal, since a literal may have been the first thing assigned. */
function startingValue(cx: Context, type: ValueType, facts: Facts): Value {
  if (type.kind === "scalar" && type.scalar === "i32") return whole(0);
  const zeros = zeroOf(type).map((zero) => asLiteral(zero));
  return assemble(cx, type, zeros, { facts: facts.child(type), alias: { name: TEMPORARY } });
}

/** As `let sum = 0` is, where vectors are then added to it. */
function asVector(cx: Context, literal: Whole, size: number): Value {
  const [leaf] = leavesOfPrimitive(literal);
  return numbers(...Array<Expr>(size).fill(asLiteral(castLeaf(cx, leaf, leafType(leaf)))));
}

export function createCell(
  cx: Context,
  facts: Facts,
  name: string,
  given: Value,
  { variable = false, loose = false }: CellOptions = {},
): Cell {
  const { first } = facts;
  let value = first && isAbsent(given) ? startingValue(cx, first, facts) : given;
  if (facts.bits && loose && value.kind === "scalar" && value.rounded) value = numbers(...cast(cx, value, "i32"));
  if (first?.kind === "vector" && value.kind === "whole") value = asVector(cx, value, first.size);
  const type = facts.assigned || (variable && isPrimitive(value)) ? dataTypeOf(cx, value) : undefined;
  if (type) {
    const isPlainInstance = classOf(type)?.scope.extracted.plain === true;
    const place = variablePlace(cx, facts, name, withUnset(value, undefined), type, loose || isPlainInstance);
    const absence = eitherAbsence(absenceOf(given), facts.absence);
    if (!absence) return { name, facts, value, place };
    const flag = cx.variable("bool", `${name}_unset`, true);
    cx.emit({ kind: "let", variable: flag, value: absentFlag(given) });
    return { name, facts, value, place, unset: { flag, absence } };
  }
  if (!/^\d/.test(name)) christen(value, name);
  const promoted = facts.promoted.get(0);
  if (promoted && (value.kind === "whole" || value.kind === "scalar")) {
    return {
      name,
      facts,
      value: numbers(convertLeaf(cx, value.kind === "whole" ? value.value : value.parts[0], promoted)),
    };
  }
  return { name, facts, value: withoutQuotient(value) };
}

/** An object comes as a copy whose members write through. */
export function readPlace(cx: Context, place: Place): Value {
  if (!isCompound(place.type)) return { kind: place.type.kind, parts: place.load() };
  refuseIfVast(cx, place.type);
  const alias = { name: TEMPORARY };
  cx.aliases.add({ kind: "create", node: alias });
  cx.aliases.add({ kind: "link", node: alias, other: place.alias });
  logReads(cx, place.alias, place.type);
  return assemble(cx, place.type, place.load(), {
    facts: cx.frame.facts.child(cx.site).child(place.alias.name),
    alias,
    through: place,
  });
}

function logReads(cx: Context, node: AliasNode, type: ValueType): void {
  if (node.lasting || !isCompound(type)) return;
  for (const { name: field, type: inner } of fieldsOf(type)) {
    cx.aliases.add({ kind: "read", node, field, site: cx.place() });
    logReads(cx, node, inner);
  }
}

export function placeReference(cx: Context, place: Place): Reference {
  return {
    place,
    get: () => readPlace(cx, place),
    set(value) {
      // Putting an object back where it came from makes no second name for it.
      const from = isAggregate(value) ? value.from : undefined;
      const isPutBack = from?.alias === place.alias && place.position !== undefined && from.position === place.position;
      place.store(
        leavesOf(cx, value, place.type, "The assigned value", isPutBack ? undefined : place.alias),
        isRounded(value),
      );
      if (isPutBack || !isCompound(place.type)) return;
      place.alias.assignments = (place.alias.assignments ?? 0) + 1;
      cx.aliases.add({ kind: "replace", node: place.alias });
      if (place.through) cx.aliases.add({ kind: "replace", node: place.through, by: place.alias });
    },
  };
}

/** A copy in variables, whose changes reach the original too. */
function mirrored(copy: Place, original: Place, owner: AliasNode): Place {
  return {
    type: original.type,
    alias: owner,
    through: original.alias,
    load: copy.load,
    store(leaves, rounded) {
      original.store(leaves, rounded);
      copy.store(leaves, rounded);
    },
    narrow: (field) => mirrored(copy.narrow(field), original.narrow(field), owner),
  };
}

export function cellReference(cx: Context, cell: Cell, owner?: AliasNode): Reference {
  const place = cell.place && cell.through && owner ? mirrored(cell.place, cell.through, owner) : cell.place;
  const { unset, facts } = cell;
  const stored = place && placeReference(cx, place);
  return {
    place,
    get: () =>
      stored ? withUnset(stored.get(), unset && flagFor(cx.hold(ref(unset.flag)), unset.absence)) : cell.value,
    set(given, inPart) {
      if (cell.readOnly === "const" && inPart) {
        cx.fail(
          "read-only",
          `\`${cell.name}\` is a constant copy of another vector or matrix, which would not change with it.`,
          "Assign where the original is, as in `points[i].x = …`, or declare it with `let` to change the copy.",
        );
      }
      if (cell.readOnly && !inPart)
        cx.fail("read-only", `\`${cell.name}\` cannot be changed: it is a constant.`, "Declare it with `let`.");
      const value = cell.annotation ? conform(cx, given, cell.annotation, `\`${cell.name}\``) : given;
      const absence = eitherAbsence(unset?.absence, absenceOf(value));
      if (absence !== unset?.absence) {
        const learnt = eitherAbsence(facts.absence, absence);
        cx.state.learnt ||= learnt !== facts.absence;
        facts.absence = learnt;
      }
      if (unset) cx.emit({ kind: "assign", variable: unset.flag, value: absentFlag(value) });
      if (place && isAbsent(value))
        return place.store(zeroOf(place.type).map((zero) => (zero.type === "bool" ? zero : 0)));
      if (cell.value.kind === "whole" && value.kind === "vector" && !facts.first) {
        Object.assign(facts, { first: primitiveType(value), assigned: true });
        facts.promoted.clear();
        cx.state.learnt = true;
        return;
      }
      if (place?.type.kind === "scalar" && value.kind === "vector" && !cell.through) {
        const fix = `Start it as a vector, with \`${describe(value).toLowerCase()}(…)\`, or pick one component, as in \`v.x\`.`;
        refuseShape(cx, value, typeName(place.type), `What is assigned to \`${cell.name}\``, fix);
      }
      if (stored) return stored.set(withUnset(value, undefined));
      if (isAbsent(cell.value) && isAbsent(value)) {
        // It has no flag until it is given something else too.
        if (absenceOf(value) !== absenceOf(cell.value))
          cx.state.deferred ??= cx.error(
            "not-data",
            `\`${cell.name}\` is only ever \`null\` or \`undefined\`.`,
            "Use a boolean.",
          );
        return;
      }
      if (isAbsent(cell.value)) facts.first ??= dataTypeOf(cx, value);
      if (!facts.first && !dataTypeOf(cx, cell.value)) {
        cx.fail(
          "not-data",
          `\`${cell.name}\` holds ${describe(cell.value)}, so it cannot be assigned to.`,
          "Only numbers, and objects and arrays of nothing else, can be replaced. Keep an index or a flag, and choose with `list[i]` or `flag ? a : b`.",
        );
      }
      learn(cx, facts, "assigned");
    },
  };
}

/** A reference to what can only be read. */
export function fixedReference(cx: Context, get: () => Value, message: string, fix: string): Reference {
  return { get, set: () => cx.fail("read-only", message, fix) };
}
