import type { Extracted, FunctionNode } from "@texelate/dsl/backend";
import { ts } from "ts-morph";
import type { TransformOptions } from "../options.js";
import { createContext, type Context } from "./context.js";
import { keyOf, openModule, unwrap, walk, type Module } from "./modules.js";
import { isReassigned } from "./reassignment.js";
import { dslName, resolve } from "./resolve.js";
import { functionNode, type FunctionSyntax } from "./statements.js";

export { normalise } from "./modules.js";
export { stripTypes } from "./strip-types.js";

/** A function given to the DSL, and the text that it replaces. */
export interface Extraction {
  readonly start: number;
  readonly end: number;
  readonly syntax: Omit<Extracted, "read">;
}

const DEFINERS: readonly unknown[] = ["fn", "kernel", "texelKernel"];

/** Finds every kernel and helper in normalised source. What kernels lack becomes an `unsupported` node. */
export function extract(source: string, file: string, options: TransformOptions): Extraction[] {
  const module = openModule(file, source, options);
  const found: Extraction[] = [];
  const replaced = new Set<ts.Node>();
  walk(module.tree, (node) => {
    if (replaced.has(node)) return false;
    if (!ts.isCallExpression(node) || node.arguments.length === 0) return true;
    const [site] = node.arguments;
    const root = functionAt(module, site);
    if (root && DEFINERS.includes(dslName(module, node.expression))) {
      replaced.add(site);
      found.push({ start: site.getStart(), end: site.end, syntax: syntaxOf(module, root, site, options) });
    }
    return true;
  });
  return found;
}

/** The function that an argument is, or that it names in the same file. */
function functionAt(module: Module, argument: ts.Expression): FunctionSyntax | undefined {
  const literal = (node: ts.Expression): FunctionSyntax | undefined =>
    ts.isArrowFunction(node) || ts.isFunctionExpression(node) ? node : undefined;
  const node = unwrap(argument);
  if (!ts.isIdentifier(node)) return literal(node);
  const declarations = module.lookUp(node.text, node, "value") ?? [];
  const value = declarations.find(ts.isVariableDeclaration)?.initializer;
  const named = value ? literal(unwrap(value)) : declarations.filter(ts.isFunctionDeclaration).at(-1);
  return named && !isReassigned(resolve(module, node, "value")) ? named : undefined;
}

function syntaxOf(
  module: Module,
  root: FunctionSyntax,
  site: ts.Node,
  options: TransformOptions,
): Extraction["syntax"] {
  const { text } = module.tree;
  const start = text.lastIndexOf("\n", root.getStart()) + 1;
  const lineEnd = text.indexOf("\n", root.end);
  const offset = (position: number): number => (options.compact ? 0 : Math.max(0, position - start));
  const context = createContext(module, root, site, (node) => offset(node.getStart()));
  const error = module.syntaxErrors().find((found) => found.start >= root.getStart() && found.start <= root.end);
  const converted = error
    ? refusal(offset(error.start), `a syntax error (${ts.flattenDiagnosticMessageText(error.messageText, " ")})`)
    : convert(context, root);
  return {
    texelate: 1,
    source: {
      file: options.displayName ?? module.file,
      line: text.slice(0, start).split("\n").length,
      text: options.compact ? "" : text.slice(start, lineEnd < 0 ? undefined : lineEnd),
    },
    name: nameOf(site) ?? nameOf(root),
    root: converted,
    captures: context.captures,
  };
}

/** Deeper syntax would overflow the call stack here, in a bundler or in the checker. */
const MAX_DEPTH = 400;

/** The checker's own limit, applied here so that a refusal is quick. */
const MAX_CHARACTERS = 2_000_000;

function convert(context: Context, root: FunctionSyntax): FunctionNode {
  if (root.getWidth() > MAX_CHARACTERS)
    return refusal(context.at(root), `a function of over ${MAX_CHARACTERS} characters`);
  const depths = new Map<ts.Node, number>();
  let tooDeep: ts.Node | undefined;
  walk(root, (node) => {
    const depth = (depths.get(node.parent) ?? 0) + 1;
    depths.set(node, depth);
    if (depth > MAX_DEPTH) tooDeep ??= node.parent;
    return !tooDeep;
  });
  return tooDeep ? refusal(context.at(root), `nesting deeper than ${MAX_DEPTH} levels`) : functionNode(context, root);
}

function refusal(at: number, what: string): FunctionNode {
  return { kind: "function", at, params: [], body: [{ kind: "unsupported", at, what }] };
}

/** The nearest name around a node: its variable's, or that of the function that returns it. */
function nameOf(node: ts.Node): string | undefined {
  for (let around = node; around; around = around.parent) {
    const name = ts.isIdentifier(around) ? undefined : ts.getNameOfDeclaration(around as ts.Declaration);
    const key = name && keyOf(name);
    if (key !== undefined) return key;
  }
  return undefined;
}
