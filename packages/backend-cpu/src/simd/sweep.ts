// The functions that run a body without workgroups over any box: a copy for the interior, and one or two for the rest.
import { entryOf, removeDeadCode, usageOf, visitProgram, type Program, type Triple } from "@texelate/dsl/backend";
import { keepCodes, type Recoded } from "../bytes/codes.js";
import type { Assumptions } from "../interior/search.js";
import { specialise } from "../interior/specialise.js";
import type { Unit } from "./frame.js";
import { LANES } from "./lanes.js";
import { orderForRegisters } from "./order.js";
import { overIds } from "./over-ids.js";
import { overWorkgroups } from "./over-workgroups.js";
import { gainsFromPairs } from "./pairs.js";
import { choosePatch, chooseSkewedPatch, isStreaming, rowsOf, stripOf, type Patch } from "./patch.js";
import { overRegions, overStrips } from "./regions.js";
import { isRepeatable } from "./speculation.js";

/** A longer kernel is built once, with a mask, since a second copy would cost more to compile than it saves. */
const MOST_STATEMENTS_FOR_TWO_COPIES = 4000;
/** Above this, the edges around an interior make do with the masked copy. */
const MOST_STATEMENTS_FOR_THREE_COPIES = 200;
/** A longer kernel with workgroups gets no copy for the interior. */
const MOST_STATEMENTS_FOR_GROUPS = 1000;

/** Even in bytes, a row this long fills the pages within which prefetchers work. */
const STREAMING_STRIP = 8192;

export interface Sweep {
  /** The function's index. */
  readonly entry: number;
  /** The columns and rows that run at once. */
  readonly step: readonly [number, number];
  /** What holds in the interior, if there is a copy for one. */
  readonly assumptions?: Assumptions;
  readonly comparesBytes: boolean;
  /** Of the interior. */
  readonly patch?: Patch;
  /** It goes through memory row by row, so the longer those are the better. */
  readonly streams?: boolean;
}

export interface SweepOptions {
  /** The word of the table at which the interior's box starts. Without it there is no interior. */
  readonly box?: number;
  /** What `keepCodes` made of the body, if that has been done. */
  readonly recoded?: Omit<Recoded, "results">;
  /** A body for the interior, which also does the work of the id below. */
  readonly skewed?: Program;
}

function lengthOf(program: Program): number {
  let statements = 0;
  visitProgram(program, () => statements++);
  return statements;
}

/** The box is one of workgroups. */
export function addGroupSweep(unit: Unit, size: Triple, box: number): Sweep {
  const { program } = unit;
  const edge = unit.add(overWorkgroups(unit, size));
  const found = lengthOf(program) <= MOST_STATEMENTS_FOR_GROUPS ? specialise(program) : undefined;
  const general = { entry: edge, step: [1, 1], comparesBytes: false } as const;
  if (!found?.reaches.some(({ across }) => across !== "unknown")) return general;
  const interior = unit.add({ ...overWorkgroups(unit.with(found.program), size), name: "interior" });
  const entry = unit.add(overRegions({ box, interior, edge, step: general.step, repeatable: false }));
  return { ...general, entry, assumptions: found.assumptions };
}

export function addSweep(outer: Unit, given: Program, options: SweepOptions): Sweep {
  const { box, recoded = usageOf(given).statements.has("call") ? undefined : keepCodes(given.body, given.span) } =
    options;
  const program = recoded ? { ...given, body: removeDeadCode({ ...entryOf(given), body: recoded.body }).body } : given;
  const unit = { ...outer.with(program), bytes: recoded?.variables };
  const comparesBytes = recoded !== undefined;

  function addGeneral(mostStatements: number): number {
    const partial = unit.add(overIds(unit, "partial_vectors"));
    const paired = gainsFromPairs(program);
    const whole =
      lengthOf(program) > mostStatements
        ? partial
        : unit.add(overIds(unit, paired ? "paired_vectors" : "whole_vectors"));
    return unit.add(overStrips(whole, LANES.length * (paired ? 2 : 1), partial));
  }

  const canSpecialise = box !== undefined && lengthOf(program) <= MOST_STATEMENTS_FOR_TWO_COPIES;
  const tall = canSpecialise && !comparesBytes && options.skewed ? specialise(options.skewed) : undefined;
  const tallPatch = tall && chooseSkewedPatch(tall);
  const found = tallPatch ? tall : canSpecialise ? specialise(program) : undefined;
  const patch = tallPatch ?? (found && choosePatch(found, recoded?.steps));
  const interior = patch?.transposes ? specialise(program, false) : found;
  const isWide = patch !== undefined && patch.across * rowsOf(patch) > 1;
  // Where gathers remain, the guesses of `speculation.ts` do as much with one copy less.
  if (!interior || !patch || !(isWide || interior.reaches.every(({ across }) => across !== "unknown"))) {
    return { entry: addGeneral(MOST_STATEMENTS_FOR_TWO_COPIES), step: [LANES.length, 1], comparesBytes };
  }
  const edge = addGeneral(MOST_STATEMENTS_FOR_THREE_COPIES);
  const paired = !isWide && gainsFromPairs(interior.program);
  const step = [LANES.length * (paired ? 2 : patch.across), rowsOf(patch)] as const;
  const inner = { ...unit.with(interior.program), bytes: unit.bytes, reaches: interior.reaches };
  const built = overIds(inner, paired ? "paired_vectors" : "whole_vectors", patch);
  const repeatable = isRepeatable(program);
  const reorders = isWide && repeatable;
  const body = unit.add({ ...built, name: "interior", body: reorders ? orderForRegisters(built.body) : built.body });
  const streams = !built.hasTable && isStreaming(interior);
  const regions = {
    box: box!,
    interior: unit.add(overStrips(body, step[0], undefined, streams ? STREAMING_STRIP : stripOf(interior, patch))),
    edge,
    step,
    repeatable,
  };
  return {
    entry: unit.add(overRegions(regions)),
    step,
    assumptions: interior.assumptions,
    comparesBytes,
    patch,
    streams,
  };
}
