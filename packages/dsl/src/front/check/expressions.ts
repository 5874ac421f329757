import { constant, TEMPORARY } from "../../ir/build.js";
import { LIMITS } from "../../base/limits.js";
import type { Expression } from "../../base/syntax.js";
import { arrayMethod } from "./array-methods.js";
import { arrayOfItems } from "./arrays.js";
import { at, refuseSyntax } from "./bindings.js";
import { callValue } from "./calls.js";
import { constructInstance, evaluateClass } from "./classes.js";
import { evaluateTest, logical, optional } from "./conditions.js";
import type { Context } from "./context.js";
import { assignPattern } from "./destructuring.js";
import type { Facts } from "./facts.js";
import { fixForName } from "./fixes.js";
import type { Scope } from "./frames.js";
import { construct } from "./globals.js";
import { fromCapture, fromHost, readCapture } from "./host.js";
import { entriesOf, hasMember, indexOf, itemsOf, memberOf, memberOfValue, temporary } from "./members.js";
import { branch } from "./merge.js";
import { binary, truncated, unary } from "./operators.js";
import { cellReference, createCell, fixedReference, type Cell, type Reference } from "./places.js";
import { isSwap } from "./swaps.js";
import { refuseIfUnread } from "./unread.js";
import { bool, describe, isPrimitive, numbers, UNDEFINED, whole, type Aggregate, type Value } from "./values.js";

type Of<Kind> = Expression & { kind: Kind };

/** Counts a node against the limits on growth and nesting. The library, whose depth is bounded, adds no levels. */
export function descend<T>(cx: Context, build: () => T): T {
  cx.grow(1);
  if (cx.frame.scope.extracted.library) return build();
  if (++cx.state.depth > LIMITS.nestingDepth) {
    cx.fail(
      "too-deep",
      `Statements, expressions and calls nest more than ${LIMITS.nestingDepth} deep.`,
      "Name the inner parts with `const`.",
    );
  }
  const result = build();
  cx.state.depth--;
  return result;
}

function capture(cx: Context, index: number): Value {
  const { extracted } = cx.frame.scope;
  const { name, reassigned, unexported, spelling } = extracted.captures[index];
  if (reassigned) {
    cx.fail(
      "captured-variable",
      `\`${name}\` is reassigned, but a kernel reads what it captures only once.`,
      `Pass \`${name}\` as an argument, or make it a \`const\`.`,
    );
  }
  if (unexported) {
    cx.fail(
      "unknown-name",
      `A kernel in another file cannot read \`${name}\`, which is not exported, and may change or differ from run to run.`,
      `Export \`${name}\`, or define this function with \`fn\`.`,
    );
  }
  let value: unknown;
  try {
    value = readCapture(extracted, index);
  } catch (error) {
    if (cx.recovery && !(error instanceof ReferenceError)) cx.recovery.lacksCapture = true;
    cx.fail("unknown-name", `\`${name}\` is not defined when the kernel is first used.`, fixForName(name));
  }
  return fromCapture(cx, value, spelling, name);
}

export function cellOf(cx: Context, name: string): Cell {
  for (let scope: Scope | undefined = cx.frame.scope; scope; scope = scope.parent) {
    const cell = scope.names.get(name);
    if (cell) cx.recovery?.use(cell);
    if (cell) return cell;
    if (scope.retired?.has(name)) {
      cx.fail(
        "unknown-name",
        `\`${name}\` is declared in another case.`,
        "Declare it before the switch, or put braces around that case.",
      );
    }
  }
  return cx.fail(
    "unknown-name",
    `\`${name}\` is used before its declaration.`,
    "Move the declaration up, to a block that encloses this.",
  );
}

/** Whether it names a vector or matrix, or a part of one that has a name. */
function isNamedVector(cx: Context, node: Expression): boolean {
  if (node.kind === "member" || node.kind === "index") return isNamedVector(cx, node.object);
  return node.kind === "name" && isPrimitive(cellOf(cx, node.name).value);
}

function targetOf(cx: Context, node: Expression): Reference {
  const target = referenceOf(cx, node);
  if (target.isComponent && isNamedVector(cx, node)) refuseIfUnread(cx, node);
  return target;
}

export function referenceOf(cx: Context, node: Expression): Reference {
  at(cx, node);
  if (node.kind === "name") return cellReference(cx, cellOf(cx, node.name));
  if (node.kind === "member" || node.kind === "index") {
    const owner = descend(cx, () => referenceOf(cx, node.object));
    at(cx, node);
    if (node.kind === "member") return memberOf(cx, owner, node.name);
    return indexOf(cx, owner, () => {
      const key = evaluate(cx, node.index);
      at(cx, node);
      return key;
    });
  }
  const value = evaluate(cx, node);
  return fixedReference(
    cx,
    () => value,
    "This cannot be assigned to.",
    "Assign to a variable, a member or an array's element.",
  );
}

/** Where a value is only tested, a captured object may lack the member, as options do. */
export function evaluateOptional(cx: Context, node: Expression): Value {
  if (node.kind !== "member") return evaluate(cx, node);
  const owner = descend(cx, () => referenceOf(cx, node.object));
  at(cx, node);
  if (owner.place) return memberOf(cx, owner, node.name).get();
  const value = owner.get();
  // A struct in memory has no optional members, so there a missing one is a misspelling.
  const mayLack = value.kind === "host" ? value.value instanceof Object : value.kind === "record" && !value.from;
  return mayLack && !hasMember(value, node.name) ? UNDEFINED : memberOfValue(cx, value, node.name).get();
}

const LAZY = new Set(["&&", "||", "??"]);

function assign(cx: Context, node: Of<"assign">): Value {
  if (node.target.kind === "array" || node.target.kind === "object") {
    const value = evaluate(cx, node.value);
    const store = (): void => assignPattern(cx, node.target, value);
    if (isSwap(node.target, node.value)) cx.aliases.swap(store);
    else store();
    return value;
  }
  const target = targetOf(cx, node.target);
  const before = node.operator ? target.get() : undefined;
  const write = (): Value => {
    const right = evaluate(cx, node.value);
    at(cx, node);
    const value = before && !LAZY.has(node.operator) ? binary(cx, node.operator, before, right) : right;
    target.set(value);
    return value;
  };
  return before && LAZY.has(node.operator) ? logical(cx, node.operator, before, write) : write();
}

/** A long sum leans left, and is walked with a loop so that its length does not count as nesting. */
function binaryChain(cx: Context, last: Of<"binary">): Value {
  const chain = [last];
  for (let node = last.left; node.kind === "binary"; node = node.left) chain.push(node);
  const evaluateFor = (operand: Expression, user: Of<"binary"> | undefined): Value =>
    user && (LAZY.has(user.operator) || /^[=!]=/.test(user.operator))
      ? evaluateOptional(cx, operand)
      : evaluate(cx, operand);
  chain.reverse();
  let value = evaluateFor(chain[0].left, chain[0]);
  for (const [i, node] of chain.entries()) {
    at(cx, node);
    if (LAZY.has(node.operator)) {
      // The right side becomes the left of the next operator.
      value = logical(cx, node.operator, value, () => evaluateFor(node.right, chain[i + 1]));
      continue;
    }
    const right = evaluate(cx, node.right);
    at(cx, node);
    cx.grow(1);
    value = node.operator === "," ? right : binary(cx, node.operator, value, right);
  }
  return value;
}

function evaluateAll(cx: Context, nodes: readonly Expression[]): Value[] {
  const values: Value[] = [];
  for (const node of nodes) {
    if (node.kind !== "spread") values.push(evaluate(cx, node));
    else for (const item of itemsOf(cx, evaluate(cx, node.value))) values.push(item);
  }
  return values;
}

export function aggregate(
  cx: Context,
  kind: Aggregate["kind"],
  entries: Iterable<readonly [string, Value]>,
  facts: Facts = cx.frame.facts.child(cx.site),
): Aggregate {
  const alias = { name: TEMPORARY };
  cx.aliases.add({ kind: "create", node: alias });
  const options = { loose: cx.isInPlainCode };
  const cells = new Map(
    [...entries].map(([name, value]) => [name, createCell(cx, facts.child(name), name, value, options)]),
  );
  return { kind, cells, alias, facts };
}

/** Literals inside one that moves into memory go with it, and need no memory of their own. */
function keepOutOfMemory(cx: Context, node: Expression): void {
  if (node.kind === "object") for (const [, member] of node.members) keepOutOfMemory(cx, member);
  if (node.kind !== "array") return;
  cx.frame.facts.child(node).indexed = false;
  for (const element of node.elements) keepOutOfMemory(cx, element);
}

function arrayLiteral(cx: Context, node: Of<"array">): Value {
  const facts = cx.frame.facts.child(node);
  if (facts.indexed) for (const element of node.elements) keepOutOfMemory(cx, element);
  const items = evaluateAll(cx, node.elements);
  at(cx, node);
  return arrayOf(cx, items, facts);
}

/** A new array, which is put in memory if it turns out to be indexed at run time. */
export function arrayOf(cx: Context, items: readonly Value[], facts: Facts = cx.frame.facts.child(cx.site)): Value {
  const entries = items.map((item, i) => [String(i), item] as const);
  return (facts.indexed && arrayOfItems(cx, items, facts)) || aggregate(cx, "tuple", entries, facts);
}

function objectLiteral(cx: Context, node: Of<"object">): Value {
  const members = new Map<string, Value>();
  for (const [name, expression] of node.members) {
    const value = evaluate(cx, expression);
    const entries = name === null ? entriesOf(cx, value)?.entries : [[name, value] as const];
    if (!entries) cx.fail("type-mismatch", `This is ${describe(value)}, which cannot be spread.`, "Spread an object.");
    for (const [key, member] of entries) members.set(key, member);
  }
  at(cx, node);
  return aggregate(cx, "record", members);
}

function calleeName(cx: Context, callee: Expression): string | undefined {
  if (callee.kind === "capture") return cx.frame.scope.extracted.captures[callee.index].name;
  return callee.kind === "name" || callee.kind === "member" ? callee.name : undefined;
}

function evaluateCallee(cx: Context, node: Expression): Value {
  if (node.kind !== "member") return evaluate(cx, node);
  return descend(cx, () => {
    const found = descend(cx, () => referenceOf(cx, node.object));
    const owner = found.place ? found : temporary(cx, found.get());
    at(cx, node);
    return arrayMethod(cx, owner, node.name) ?? memberOf(cx, owner, node.name).get();
  });
}

export function evaluate(cx: Context, node: Expression): Value {
  at(cx, node);
  return descend(cx, () => evaluateNode(cx, node));
}

/** The `x` of `~x`. */
function complemented(node: Expression | undefined): Expression | undefined {
  return node?.kind === "unary" && node.operator === "~" ? node.operand : undefined;
}

function evaluateNode(cx: Context, node: Expression): Value {
  switch (node.kind) {
    case "number":
      return node.float ? numbers(constant("f32", node.value)) : fromHost(node.value);
    case "boolean":
      return bool(node.value);
    case "string":
      return fromHost(node.value);
    case "null":
      return fromHost(null);
    case "optional":
      return optional(cx, node);
    case "class":
      return evaluateClass(cx, node);
    case "template": {
      const values = evaluateAll(cx, node.values);
      const text = node.strings.flatMap((piece, i) => [fromHost(piece), ...values.slice(i, i + 1)]);
      return { kind: "opaque", description: "a string", text };
    }
    case "capture":
      return capture(cx, node.index);
    case "name":
    case "member":
    case "index":
      return referenceOf(cx, node).get();
    case "call":
    case "new": {
      const callee = evaluateCallee(cx, node.callee);
      const args = evaluateAll(cx, node.args);
      at(cx, node.callee.kind === "member" ? node.callee : node);
      const name = calleeName(cx, node.callee);
      if (node.kind === "call") return callValue(cx, callee, args, name);
      return constructInstance(cx, callee, args, name) ?? construct(cx, callee, args);
    }
    case "unary": {
      // The innermost pair is the one that may meet a float.
      const underPair = complemented(complemented(node));
      if (underPair && !complemented(underPair)) {
        const inner = evaluate(cx, underPair);
        at(cx, node);
        return truncated(cx, inner);
      }
      const operand = node.operator === "!" ? numbers(evaluateTest(cx, node.operand)) : evaluate(cx, node.operand);
      at(cx, node);
      return unary(cx, node.operator, operand);
    }
    case "update": {
      const target = targetOf(cx, node.target);
      const before = target.get();
      const after = binary(cx, node.operator[0], before, whole(1));
      target.set(after);
      return node.prefix ? after : before;
    }
    case "binary":
      return binaryChain(cx, node);
    case "assign":
      return assign(cx, node);
    case "conditional": {
      const test = evaluateTest(cx, node.test);
      at(cx, node);
      return branch(
        cx,
        test,
        () => evaluate(cx, node.yes),
        () => evaluate(cx, node.no),
      );
    }
    case "array":
      return arrayLiteral(cx, node);
    case "object":
      return objectLiteral(cx, node);
    case "function":
      return { kind: "closure", node, scope: cx.frame.scope };
    case "hole":
      return refuseSyntax(cx, { kind: "unsupported", at: node.at, what: "a hole in an array" });
    case "spread":
      return refuseSyntax(cx, { kind: "unsupported", at: node.at, what: "a spread here" });
    case "unsupported":
      return refuseSyntax(cx, node);
  }
}
