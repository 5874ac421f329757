import type { Source } from "./syntax.js";

/** Every error that Texelate raises. `code` is stable; the message is for people. */
export class TexelateError extends Error {
  override readonly name = "TexelateError";
  readonly code: string;
  /** Where in a kernel's source the fault lies. Lines and columns count from 1. */
  readonly location?: { readonly file: string; readonly line: number; readonly column: number };

  constructor(code: string, message: string, options: { cause?: unknown; location?: TexelateError["location"] } = {}) {
    super(message, "cause" in options ? { cause: options.cause } : undefined);
    this.code = code;
    if (options.location) this.location = options.location;
  }
}

/** A place in a kernel's source. */
export interface Span {
  readonly source: Source;
  readonly at: number;
}

/** A fault in a kernel, as data. */
export interface Diagnostic {
  readonly code: string;
  readonly message: string;
  readonly span: Span;
  readonly fix: string;
  /** The helper calls that led here, innermost first. */
  readonly calls?: readonly { readonly name: string; readonly span: Span }[];
}

export function locate({ source, at }: Span): NonNullable<TexelateError["location"]> {
  const before = source.text.slice(0, at).split("\n");
  return { file: source.file, line: source.line + before.length - 1, column: before.at(-1)!.length + 1 };
}

function place(span: Span): string {
  const { file, line, column } = locate(span);
  return `${file}:${line}:${column}`;
}

const FRAME_WIDTH = 160;

function codeFrame(span: Span): string[] {
  const { line, column } = locate(span);
  const lines = span.source.text.split("\n");
  const index = line - span.source.line;
  const start = Math.max(0, column - FRAME_WIDTH + 40);
  const gutter = (label: string): string => `${label.padStart(String(line + 1).length + 2)} | `;
  const row = (i: number): string[] =>
    i in lines ? [gutter(String(span.source.line + i)) + lines[i].slice(start, start + FRAME_WIDTH)] : [];
  const indent = lines[index].slice(start, column - 1).replace(/[^\t]/g, " ");
  return [...row(index - 1), ...row(index), `${gutter("")}${indent}^`, ...row(index + 1)];
}

/** The one renderer of diagnostics. */
export function diagnosticError({ code, message, span, fix, calls = [] }: Diagnostic): TexelateError {
  const text = [
    `${place(span)}: ${message} [${code}]`,
    ...codeFrame(span),
    ...calls.map((call) => `  in ${call.name}, called at ${place(call.span)}`),
    `Fix: ${fix}`,
  ];
  return new TexelateError(code, text.join("\n"), { location: locate(span) });
}
