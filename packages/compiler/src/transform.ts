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
  const extractions = extract(text, file, options);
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
  const stripped = stripTypes(transformed?.code ?? source, file);
  if (!transformed) return stripped;
  const map = { ...remapping([stripped.map, transformed.map], () => null), sources: [file] };
  return { code: stripped.code, map: JSON.stringify(map) };
}

function literal(syntax: Extraction["syntax"]): string {
  // Escaped, so that the user's text cannot end a script element or a line, or pass for a tool's directive.
  const json = JSON.stringify(syntax).replace(
    /<(?=[/!])|[\u2028\u2029]|[#@](?= ?source(?:Mapping)?URL)/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  const getters = syntax.captures.map(({ name }) => `() => ${name}`);
  return `${json.slice(0, -1)},"read":[${getters.join(", ")}]}`;
}
