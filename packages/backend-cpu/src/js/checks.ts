// What a checked kernel calls as it runs, to report data races and the first NaN.
import type { TexelateError } from "@texelate/dsl";
import { diagnosticError, type Op, type Span } from "@texelate/dsl/backend";
import { createRaceDetector, type AccessSite, type RaceDetector } from "./races.js";

/** The places that report, which generated code names by index. */
export interface Sites {
  readonly accesses: AccessSite[];
  readonly operations: { readonly span: Span; readonly op: Op }[];
}

export interface Checks extends RaceDetector {
  gaveNaN(site: number, ...operands: number[]): void;
}

const SYMBOLS: Partial<Record<Op, string>> = { add: "+", sub: "-", mul: "*", div: "/", rem: "%", pow: "**" };

export function createChecks(sites: Sites, report: (finding: TexelateError) => void): Checks {
  const races = createRaceDetector(sites.accesses, report);
  let reported = false;

  function gaveNaN(site: number, ...operands: number[]): void {
    if (reported || operands.some(Number.isNaN)) return;
    reported = true;
    const { span, op } = sites.operations[site];
    const shown = operands.map((operand) => Number(operand.toPrecision(7)));
    const operation = op in SYMBOLS ? shown.join(` ${SYMBOLS[op]} `) : `${op}(${shown.join(", ")})`;
    const message = `The first NaN: ${operation} in thread (${races.thread().join(", ")})`;
    report(diagnosticError({ code: "nan", message, span, fix: "Test or clamp the operands first." }));
  }

  return { ...races, gaveNaN };
}
