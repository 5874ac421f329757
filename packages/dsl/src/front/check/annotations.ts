// What type annotations ask of values.
import { isIntegerType } from "../../base/scalars.js";
import { TEMPORARY } from "../../ir/build.js";
import type { Extracted, Spelling, TypeNode } from "../../base/syntax.js";
import { unfollowedType } from "../../base/unfollowed.js";
import { NAMED_TYPES, typeName, valueTypeOf, type ValueType } from "../../base/value-types.js";
import type { Context } from "./context.js";
import { fieldsOf, isCompound, partsAs, refuseShape } from "./data.js";
import { learn, promote } from "./facts.js";
import { readCapture, spellingAt } from "./host.js";
import { isLiteral, leavesOfPrimitive, type Leaf } from "./leaves.js";
import { entriesOf } from "./members.js";
import { checkTensor, elementFits } from "./tensors.js";
import { describe, isAggregate, isPrimitive, unsetOf, withUnset, type ArrayValue, type Value } from "./values.js";

export type Annotation =
  | { readonly kind: "any" }
  | { readonly kind: "unfollowed"; readonly why: string }
  | { readonly kind: "primitive"; readonly type: ValueType }
  | {
      readonly kind: "members";
      readonly members: readonly (readonly [string, Annotation])[];
      readonly others?: Annotation;
    }
  | { readonly kind: "list"; readonly element: Annotation }
  /** `DeviceArray<T>`, a texture or a surface. */
  | {
      readonly kind: "resource";
      readonly name: string;
      readonly element: ValueType | undefined;
      readonly rank?: number;
    };

export const ANY: Annotation = { kind: "any" };
const RESOURCE = /^(Device(Array|Tensor)|(Texture|Surface)(1D|2D|3D|2DArray|Cube))$/;

export function fromType(type: ValueType): Annotation {
  if (!isCompound(type)) return { kind: "primitive", type };
  return { kind: "members", members: fieldsOf(type).map((field) => [field.name, fromType(field.type)]) };
}

/** The type that an annotation names outright. */
export function namedType(extracted: Extracted, node: TypeNode | undefined): ValueType | undefined {
  if (node?.kind === "named") return NAMED_TYPES.get(node.name);
  return node?.kind === "infer" ? valueTypeOf(readCapture(extracted, node.capture)) : undefined;
}

/** Of a `DeviceTensor`, which the compiler gives its shape as a second argument. */
export function rankOf(node: TypeNode & { kind: "named" }): number | undefined {
  const shape = node.args?.[1];
  return shape?.kind === "tuple" ? shape.elements.length : undefined;
}

export function annotationOf(extracted: Extracted, node: TypeNode | undefined): Annotation {
  const type = namedType(extracted, node);
  if (type) return fromType(type);
  switch (node?.kind) {
    case "named":
      return RESOURCE.test(node.name)
        ? { kind: "resource", name: node.name, element: namedType(extracted, node.args?.[0]), rank: rankOf(node) }
        : ANY;
    case "array":
      return { kind: "list", element: annotationOf(extracted, node.element) };
    case "tuple":
      return {
        kind: "members",
        members: node.elements.map((element, i) => [String(i), annotationOf(extracted, element)]),
      };
    case "object":
      return {
        kind: "members",
        members: node.fields.map(([name, field]) => [name, annotationOf(extracted, field)]),
        others: annotationOf(extracted, node.others),
      };
    default:
      return node?.kind === "any" && node.unfollowed ? { kind: "unfollowed", why: node.unfollowed } : ANY;
  }
}

function checkResource(
  cx: Context,
  value: Value,
  { name, element, rank }: Annotation & { kind: "resource" },
  list: boolean,
  what: string,
): void {
  if (name === "DeviceTensor") return checkTensor(cx, value, element, rank, what);
  const fits =
    name === "DeviceArray"
      ? value.kind === "array"
        ? elementFits(element, value.element)
        : value.kind === "tuple" || (value.kind === "opaque" && value.index !== undefined && !value.tensor)
      : value.kind === "opaque" && value.fits?.(name, element, list);
  if (fits) return;
  const expected = `${name}${element ? `<${typeName(element)}>` : ""}${list ? "[]" : ""}`;
  cx.fail(
    "type-mismatch",
    `${what} must be ${expected}, but is ${describe(value)}.`,
    "Pass a resource of that kind, with that many channels and that element type, or change the annotation.",
  );
}

function refuseTwoTypes(cx: Context, member: string, integer: string): never {
  return cx.fail(
    "lossy-conversion",
    `${member} is ${integer} here, but another annotation of the same object makes it an f32.`,
    "Give the member one type in both, or pass the other a copy: `{ ...object }`. `number` means f32.",
  );
}

/** Objects are references, so their members are converted where they were made, on the next pass. */
function conformMembers(
  cx: Context,
  value: Value,
  annotationFor: (name: string) => Annotation | undefined,
  what: string,
): void {
  // Its class has typed its fields.
  if (value.kind === "record" && value.class) return;
  for (const [name, member] of cx.nested(() => entriesOf(cx, value)).result?.entries ?? []) {
    const annotation = annotationFor(name) ?? ANY;
    const memberWhat = `${what}'s member \`${name}\``;
    const cell = isAggregate(value) ? value.cells.get(name) : undefined;
    if (cell && annotation.kind === "primitive" && annotation.type.kind === "scalar" && isPrimitive(cell.value)) {
      const [leaf] = leavesOfPrimitive(cell.value);
      const { scalar } = annotation.type;
      const widens = isLiteral(leaf) || (scalar === "f32" && typeof leaf !== "number" && leaf.type !== "f32");
      if (widens && scalar !== "bool" && cell.value.kind !== "vector") promote(cx, cell.facts, 0, scalar);
      if (isLiteral(leaf) && isIntegerType(scalar)) learn(cx, cell.facts, "annotatedInteger");
      cell.facts.annotatedFloat ||= widens && scalar === "f32";
      const isFloat = member.kind === "scalar" && member.parts[0].type === "f32";
      if (isFloat && cell.facts.annotatedFloat && isIntegerType(scalar)) refuseTwoTypes(cx, memberWhat, scalar);
    }
    cx.nested(() => conform(cx, member, annotation, memberWhat));
  }
}

/** The same for a local array of numbers. */
function conformElements(cx: Context, { origin, element, alias }: ArrayValue, annotation: Annotation): void {
  if (!origin || element.kind !== "scalar" || annotation.kind !== "primitive" || annotation.type.kind !== "scalar")
    return;
  const { scalar } = annotation.type;
  // An array that has a name already keeps its integers for its other uses.
  const widens = alias.name === TEMPORARY && scalar === "f32" && element.scalar !== "bool";
  if (origin.literal[0] || widens) promote(cx, origin.facts, 0, scalar);
  if (origin.literal[0] && isIntegerType(scalar)) learn(cx, origin.facts, "annotatedInteger");
}

/** How a captured value's numbers are typed from here on: by the annotation, and where it is silent, as before. */
function respelled(before: Spelling | undefined, annotation: Annotation): Spelling | undefined {
  if (annotation.kind === "primitive") {
    const { type } = annotation;
    return type.kind === "scalar" && type.scalar !== "bool" ? type.scalar : before;
  }
  if (annotation.kind === "unfollowed") return before === "f32" ? before : `?${annotation.why}`;
  if (annotation.kind !== "members" && annotation.kind !== "list") return before;
  const named = new Map(annotation.kind === "members" ? annotation.members : []);
  const others = (annotation.kind === "list" ? annotation.element : annotation.others) ?? ANY;
  const keys = new Set(["*", ...Object.keys(typeof before === "object" ? before : {}), ...named.keys()]);
  const entries = [...keys].flatMap((key) => {
    const spelling = respelled(spellingAt(before, key), named.get(key) ?? others);
    return spelling ? [[key, spelling] as const] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Whether an annotation could convert it. None makes an integer of a float. */
function holdsIntegers(value: Value): boolean {
  if (value.kind === "array") return Boolean(value.origin?.literal[0]);
  const isInteger = (leaf: Leaf): boolean => isLiteral(leaf) || (typeof leaf !== "number" && isIntegerType(leaf.type));
  return isPrimitive(value) && leavesOfPrimitive(value).some(isInteger);
}

/** Converts a value to its annotation, or refuses it. `what` starts a sentence. */
export function conform(cx: Context, value: Value, annotation: Annotation, what: string): Value {
  // An optional parameter that was left out, or a captured `null`.
  if (value.kind === "host" && (value.value === undefined || value.value === null)) return value;
  switch (annotation.kind) {
    case "any":
      return value;
    case "unfollowed":
      if (holdsIntegers(value)) {
        const { code, message, fix } = unfollowedType(what, annotation.why);
        cx.fail(code, message, fix);
      }
      if (isAggregate(value)) conformMembers(cx, value, () => annotation, what);
      return value.kind === "host" ? { ...value, spelling: respelled(value.spelling, annotation) } : value;
    case "primitive":
      return {
        kind: annotation.type.kind as "scalar" | "vector" | "matrix",
        parts: partsAs(cx, withUnset(value, undefined), annotation.type, what),
        unset: unsetOf(value),
      };
    case "resource":
      checkResource(cx, value, annotation, false, what);
      return value;
    case "members": {
      if (isPrimitive(value)) refuseShape(cx, value, "an object or array", what);
      const members = new Map(annotation.members);
      conformMembers(cx, value, (name) => members.get(name) ?? annotation.others, what);
      if (value.kind === "array") conformElements(cx, value, members.get("0") ?? ANY);
      return value.kind === "host" ? { ...value, spelling: respelled(value.spelling, annotation) } : value;
    }
    case "list": {
      const { element } = annotation;
      if (isPrimitive(value)) refuseShape(cx, value, "an array", what);
      if (element.kind === "resource" && value.kind === "opaque") checkResource(cx, value, element, true, what);
      if (value.kind === "tuple") conformMembers(cx, value, () => element, what);
      if (value.kind === "array") conformElements(cx, value, element);
      return value.kind === "host" ? { ...value, spelling: respelled(value.spelling, annotation) } : value;
    }
  }
}
