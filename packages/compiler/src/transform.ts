import remapping from "@jridgewell/remapping";
import MagicString from "magic-string";
import { extract, normalise, stripTypes, type Extraction } from "./extract/index.js";
import type { Transformed, TransformOptions } from "./options.js";

/**
 * Replaces each function given to `fn`, `kernel` or `texelKernel` with its portable syntax.
 * The rest of the file keeps its types and line numbers. Gives undefined if there is nothing to replace.
 */
export function transform(source: string, file: string, options: TransformOptions = {}): Transformed | undefined {
  const text = normalise(source);
  const extractions = withinStack(file, () => extract(text, file, options));
  if (extractions.length === 0) return undefined;
  const output = new MagicString(text);
  for (const { start, end, syntax } of extractions) {
    output.update(start, end, literal(syntax) + text.slice(start, end).replace(/[^\n]/g, ""));
  }
  const map = output.generateMap({ source: file, includeContent: true, hires: "boundary" });
  return { code: output.toString(), map: map.toString() };
}

/** `transform`, and then the removal of types: the result is an ES module that is ready to run. */
export function compile(source: string, file: string, options: TransformOptions = {}): Transformed {
  const transformed = transform(source, file, options);
  const stripped = withinStack(file, () => stripTypes(transformed?.code ?? source, file));
  if (!transformed) return stripped;
  const map = { ...remapping([stripped.map, transformed.map], () => null), sources: [file] };
  return { code: stripped.code, map: JSON.stringify(map) };
}

/** TypeScript's parser is recursive. */
function withinStack<T>(file: string, step: () => T): T {
  try {
    return step();
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    throw new SyntaxError(`${file} is nested too deeply to parse. Split its deepest expression or block.`, { cause });
  }
}

/** Past this, syntax travels as a string, which every later tool handles far faster than a literal. */
const LONGEST_LITERAL = 50_000;

function literal(syntax: Extraction["syntax"]): string {
  // Escaped, so that the user's text cannot end a script element or a line, or pass for a tool's directive.
  const json = JSON.stringify(syntax).replace(
    /<(?=[/!])|[\u2028\u2029]|[#@](?= ?source(?:Mapping)?URL)/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  const getters = syntax.captures.map(({ name }) => `() => ${name}`);
  const members = json.length > LONGEST_LITERAL ? `...JSON.parse(${JSON.stringify(json)})` : json.slice(1, -1);
  return `{${members},"read":[${getters.join(", ")}]}`;
}
