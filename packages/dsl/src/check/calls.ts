// Calls. A helper that takes only numbers, vectors, constants and resources becomes an IR function for each
// combination of types and constants. Any other is checked in place, so that objects keep their identity.
import { definitionOf } from "../definitions.js";
import { ref } from "../ir/build.js";
import type { Expr, Func, Variable } from "../ir/nodes.js";
import { builtinOf } from "../language/define.js";
import { LIMITS } from "../limits.js";
import type { Extracted, FunctionNode } from "../syntax.js";
import { annotationOf, conform } from "./annotations.js";
import { bind, nameOf } from "./bindings.js";
import { NeedsInlining, remember, type Context } from "./context.js";
import { aggregate } from "./expressions.js";
import { Facts, innerScope, type Frame, type Scope } from "./frames.js";
import { callGlobal } from "./globals.js";
import { adaptable } from "./leaves.js";
import { entriesOf } from "./members.js";
import { mergeArms } from "./merge.js";
import { scalarNames } from "./places.js";
import { settle } from "./settle.js";
import { checkStatements } from "./statements.js";
import { describe, isAggregate, isPrimitive, primitiveType, UNDEFINED, type Value } from "./values.js";

/** A result whose run-time scalars are yet to be filled in. */
type Template = (next: () => Expr) => Value;
export type Specialisation = { readonly func: Func; readonly result: Template } | "inline";

/** Past this many, a helper's constant arguments are passed at run time, so that growth stays linear. */
const CONSTANT_VARIANTS = 64;

interface Callee {
  readonly identity: object;
  readonly isHelper: boolean;
  readonly node: FunctionNode;
  readonly scope: Scope;
}

export function calleeOf(cx: Context, extracted: Extracted, isHelper: boolean): Callee {
  if (extracted.source.text.length > LIMITS.sourceCharacters) {
    cx.fail(
      "too-large",
      `A function's source may be ${LIMITS.sourceCharacters} characters at most.`,
      "Move its data into a captured table or a device array.",
    );
  }
  return {
    identity: extracted,
    isHelper,
    node: extracted.root,
    scope: { names: new Map(), extracted },
  };
}

/** Checks a function's body in place. */
export function inline(cx: Context, callee: Callee, args: readonly Value[], facts: Facts): Value {
  const { frame: parent, span, site } = cx;
  const { node, scope } = callee;
  const frame: Frame = {
    parent,
    activation: activationOf(cx, callee, args),
    site: span,
    body: [],
    exit: { name: "done" },
    returns: [],
    returnType: annotationOf(scope.extracted, node.returns),
    targets: [],
    scope: innerScope(scope),
    facts,
  };
  cx.frame = frame;
  const completes = cx.nested(() => {
    node.params.forEach((param, i) => bind(cx, param, args[i] ?? UNDEFINED, "parameter"));
    return checkStatements(cx, node.body);
  }, frame.body).result;
  const end = scope.extracted.source.text ? { source: scope.extracted.source, at: node.at } : span;
  if (completes || frame.returns.length === 0) frame.returns.push({ body: frame.body, value: UNDEFINED, span: end });

  let result = frame.returns[0].value;
  if (frame.returns.length === 1 && frame.returns[0].body === frame.body) {
    for (const statement of frame.body) cx.body.push(statement);
  } else {
    Object.assign(cx, { span: end, site: node });
    const read = mergeArms(cx, frame.returns);
    cx.emit({ kind: "block", label: frame.exit, body: frame.body });
    result = read();
  }
  Object.assign(cx, { frame: parent, span, site });
  return result;
}

function operandsOf(value: Value): readonly Expr[] {
  if (value.kind === "opaque") return value.operands?.exprs ?? [];
  return isPrimitive(value) && value.kind !== "whole" ? value.parts : [];
}

/** Undefined for a value that only makes sense in its caller's body. */
function keyOf(cx: Context, value: Value, constants: boolean): string | undefined {
  const types = operandsOf(value).map((part) =>
    constants && part.kind === "const"
      ? `${part.type} ${1 / part.value} ${part.value}`
      : part.type + (adaptable.has(part) ? "?" : ""),
  );
  switch (value.kind) {
    case "whole":
      return constants ? String(value.value) : "whole";
    case "host":
      return `#${cx.identity(value.value)} ${JSON.stringify(value.spelling)}`;
    case "array":
      return value.memory.space === "local" || value.origin ? undefined : `#${cx.identity(value.memory)}`;
    case "opaque":
      return value.key && `${value.key}(${types})`;
    case "scalar":
    case "vector":
    case "matrix":
      return `${value.kind}${value.rounded ? " rounded" : ""}(${types})`;
    default:
      return undefined;
  }
}

function withOperands(value: Value, replace: (part: Expr, index: number) => Expr): Value {
  const parts = operandsOf(value).map((part, i) => {
    const replaced = replace(part, i);
    if (adaptable.has(part)) adaptable.add(replaced);
    return replaced;
  });
  if (value.kind === "opaque") return value.operands?.with(parts) ?? value;
  if (!isPrimitive(value) || value.kind === "whole") return value;
  return value.rounded ? { kind: value.kind, parts, rounded: true } : { kind: value.kind, parts };
}

/** Collects a result's run-time scalars into `results`. */
function templateOf(cx: Context, value: Value, results: Expr[], seen: Set<Value>): Template {
  if (isAggregate(value)) {
    if (seen.has(value)) throw new NeedsInlining();
    seen.add(value);
    const members = entriesOf(cx, value)!.entries.map(
      ([name, member]) => [name, templateOf(cx, member, results, seen)] as const,
    );
    const site = {};
    // A member that writes through must stay in its caller's sight.
    if ([...value.cells.values()].some((cell) => cell.through)) throw new NeedsInlining();
    return (next) => {
      const built = members.map(([name, member]) => [name, member(next)] as const);
      return { ...aggregate(cx, value.kind, built, cx.frame.facts.child(cx.site).child(site)), facts: undefined };
    };
  }
  if (keyOf(cx, value, false) === undefined) throw new NeedsInlining();
  results.push(...operandsOf(value).filter((part) => part.kind !== "const"));
  return (next) => withOperands(value, (part) => (part.kind === "const" ? part : next()));
}

function specialise(
  cx: Context,
  callee: Callee,
  name: string,
  args: readonly Value[],
  isPassed: (part: Expr) => boolean,
): Specialisation {
  const params: Variable[] = [];
  const inner = args.map((arg, i) => {
    const pattern = callee.node.params[i].pattern;
    const base = pattern.kind === "name" ? pattern.name : "arg";
    const names = isPrimitive(arg) ? scalarNames(base, primitiveType(arg)) : [];
    return withOperands(arg, (part, word) => {
      if (!isPassed(part)) return part;
      params.push(cx.variable(part.type, names[word] ?? base));
      return ref(params.at(-1)!);
    });
  });
  const facts = new Facts();
  try {
    const { body, result } = settle(cx, true, () => {
      const results: Expr[] = [];
      return { results, template: templateOf(cx, inline(cx, callee, inner, facts), results, new Set()) };
    });
    return { func: { name, params, body, results: result.results }, result: result.template };
  } catch (error) {
    if (error instanceof NeedsInlining) return "inline";
    throw error;
  }
}

function callOutlined(cx: Context, callee: Callee, name: string, given: readonly Value[]): Value | undefined {
  const general = given.map((arg) => keyOf(cx, arg, false));
  if (general.includes(undefined)) return undefined;
  const generalKey = `${cx.identity(callee.identity)}(${general})`;
  const variants = remember(cx.specialisations, generalKey, () => new Map<string, Specialisation>());
  const exactKey = given.map((arg) => keyOf(cx, arg, true)).join();
  const constants = variants.has(exactKey) || variants.size < CONSTANT_VARIANTS;
  const args = constants
    ? given
    : given.map((arg) =>
        arg.kind === "whole" ? conform(cx, arg, { kind: "primitive", type: primitiveType(arg) }, "") : arg,
      );
  const isPassed = (part: Expr): boolean => !constants || part.kind !== "const";
  const key = constants ? exactKey : `any ${args.map((arg) => keyOf(cx, arg, false))}`;
  const specialisation = remember(variants, key, () => specialise(cx, callee, name, args, isPassed));
  if (specialisation === "inline") return undefined;

  const { func, result } = specialisation;
  const results = func.results.map(({ type }) => cx.variable(type));
  cx.emit({ kind: "call", callee: func, args: args.flatMap(operandsOf).filter(isPassed), results });
  const remaining = results.values();
  return result(() => ref(remaining.next().value!));
}

/** A function may be entered again with other lambdas or textures, as when one `reduce` is nested in another. */
function activationOf(cx: Context, callee: Callee, args: readonly Value[]): string {
  const behaviours = args.map((arg) => {
    if (arg.kind === "opaque") return arg.key;
    if (arg.kind === "closure") return cx.identity(arg);
    return arg.kind === "host" && typeof arg.value === "function" ? cx.identity(arg.value) : "";
  });
  return [cx.identity(callee.identity), ...behaviours].join();
}

function refuseRecursion(cx: Context, activation: string, name: string): void {
  for (let frame: Frame | undefined = cx.frame; frame; frame = frame.parent) {
    if (frame.activation !== activation) continue;
    cx.fail(
      "recursion",
      `\`${name}\` calls itself, and kernels have no stack.`,
      "Write it as a loop, with a local array for a stack if it needs one.",
    );
  }
}

function callFunction(cx: Context, callee: Callee, name: string, given: readonly Value[]): Value {
  const { params } = callee.node;
  const { extracted } = callee.scope;
  const args = given.slice(0, params.length).map((arg, i) => {
    return conform(cx, arg, annotationOf(extracted, params[i].type), `The argument for ${nameOf(params[i].pattern)}`);
  });
  refuseRecursion(cx, activationOf(cx, callee, args), name);
  const { calls } = cx;
  if (extracted.source.text) cx.calls = [{ name, span: cx.span }, ...calls];
  const outlined = callee.isHelper ? callOutlined(cx, callee, name, args) : undefined;
  const types = outlined ? "" : args.map((arg) => keyOf(cx, arg, false)?.replace(/#\d+/g, "") ?? arg.kind).join();
  const result = outlined ?? inline(cx, callee, args, cx.frame.facts.child(cx.site).child(callee.node).child(types));
  cx.calls = calls;
  return result;
}

export function callValue(cx: Context, callee: Value, args: readonly Value[], name?: string): Value {
  if (callee.kind === "closure")
    return callFunction(cx, { ...callee, identity: callee, isHelper: false }, name ?? "a lambda", args);
  if (callee.kind === "opaque" && callee.call) return callee.call(args);
  if (callee.kind !== "host" || typeof callee.value !== "function") {
    cx.fail(
      "type-mismatch",
      `This is ${describe(callee)}, which cannot be called.`,
      "Call a builtin, a lambda or a helper made by `fn`.",
    );
  }
  const builtin = builtinOf(callee.value);
  if (builtin) return builtin.apply(cx, args);
  const definition = definitionOf(callee.value);
  if (!definition) return callGlobal(cx, callee.value, args, name);
  if (definition.kind !== "fn") {
    cx.fail(
      "kernel-call",
      "A kernel cannot call another kernel.",
      "Move the shared part into a helper made by `fn`, or pass `call.asTexture(…)`.",
    );
  }
  return callFunction(
    cx,
    calleeOf(cx, definition.extracted, true),
    definition.extracted.name ?? name ?? "helper",
    args,
  );
}
