// Neighbouring ids work out many of the same values: a window's texels, the `max` of one of its rows, a filter's weights.
// So each tile first works out those, once each, into sheets of scratch memory. The kernel then reads plain planes.
import { flattenBlind, mapStmts, optimize, simplify, skewRows, usageOf } from "@texelate/dsl/backend";
import type { Body, Program, Schedule } from "@texelate/dsl/backend";
import { roundUp } from "../memory/heap.js";
import { LANES } from "../simd/lanes.js";
import { findSheets, type Found } from "./find.js";
import { fillOf, layOutSheet, readPlane, withPlanes, type Fill } from "./sheets.js";
import type { Stage } from "./stage.js";

export interface Staging {
  readonly stage: Stage;
  /** For each sheet. */
  readonly fills: readonly Fill[];
  /** The kernel, reading the sheets. */
  readonly consume: Program;
  /** The same for two rows of ids at once, where they can share their reads. */
  readonly skewed?: Program;
  /** Only a lack of memory, or an enormous count, keeps a launch from being staged. */
  readonly isSure: boolean;
}

export interface Plan {
  /** Optimised, and right for every launch. */
  readonly program: Program;
  readonly staging?: Staging;
  readonly decisions: readonly string[];
  readonly sharesInnerWindow?: boolean;
}

/** A row of a tile, in all planes. Longer rows are quicker to fetch, and a whole tile should stay in a core's cache. */
const ROW_BYTES = 4096;
const NARROWEST = 128;
/** Of a tile that holds whole columns, and of the strips in which a window of one column stays in the nearest cache. */
const COLUMNS_WIDTH = 32;
const STRIP_BYTES = 256;
const NARROWEST_STRIP = 64;

/** Tiles overlap by a window's side, so this one repeats a quarter of the tallest tile. */
const LONGEST_SHARED = 33;

const powerOfTwoBelow = (limit: number): number => 2 ** Math.floor(Math.log2(limit));

function widthsOf(found: readonly Found[]): Pick<Stage, "width" | "strip"> {
  if (found.some(({ kind }) => kind === "columns")) return { width: COLUMNS_WIDTH, strip: COLUMNS_WIDTH };
  const windows = found.filter(({ kind, isInner }) => kind === "window" && !isInner);
  const bytes = windows.reduce((total, { contents }) => total + contents.bytes * contents.planes.length, 0) || 1;
  const width = Math.max(powerOfTwoBelow(ROW_BYTES / bytes), NARROWEST);
  const isColumn = windows.some(({ extent: [across] }) => across.kind === "const" && across.value === 1);
  return { width, strip: isColumn ? Math.max(powerOfTwoBelow(STRIP_BYTES / bytes), NARROWEST_STRIP) : width };
}

/** Tests force a schedule. It says whether to stage all that can be or nothing, and its block is the tile. */
export function planStaging(checked: Program, forced?: Schedule): Plan {
  let plain: Program | undefined;
  const optimised = (): Program => (plain ??= optimize(checked));
  const search = { isForced: forced !== undefined, decisions: new Set<string>(), optimised };
  const parts = checked.checked || (forced && !forced.staged) ? undefined : findSheets(checked, search);
  const decisions = [...search.decisions];
  if (!parts) return { program: optimised(), decisions };

  const { found, rest, idLimit, bounds = [], leastCorner = 0 } = parts;
  const [width, rows] = forced?.block ?? [];
  const widths = width
    ? { width: roundUp(width, LANES.length), strip: roundUp(width / 2, LANES.length), rows }
    : widthsOf(found);
  const sheets = found.map((own) => layOutSheet(own.contents, own, widths.width));
  const callees = found.flatMap((own) => own.callees);
  const withReads = (body: Body): Body =>
    mapStmts(body, (stmt) => {
      if (stmt.kind !== "call") return stmt;
      const sheet = sheets[found.findIndex((own) => own.callees.includes(stmt.callee))];
      return readPlane(rest, stmt, sheet, callees.indexOf(stmt.callee));
    });
  const consume = withPlanes({ ...rest, body: withReads(rest.body) }, sheets, false);
  const hasWindow = found.some(({ kind }) => kind === "window");
  // A window's loops run as fast rolled, and take far less time to compile.
  const finish = hasWindow ? simplify : optimize;
  const skewed = hasWindow ? skewRows(flattenBlind(consume)) : undefined;
  const premises = [...parts.premises, ...found.flatMap(({ contents }) => contents.premises)];
  const isFixed = found.every(
    ({ kind, extent }) => kind !== "columns" && extent.every((side) => side.kind === "const"),
  );
  const staging = {
    stage: { ...widths, premises, bounds, idLimit, leastCorner, sheets },
    fills: found.map((own, i) => fillOf(rest, own.contents, sheets, i, withReads)),
    consume: finish(consume),
    skewed: skewed && simplify(skewed),
    isSure: isFixed && parts.premises.length === 0,
  };
  const inner = found.filter(({ kind, isInner }) => isInner && kind === "window");
  const isShallow = ({ contents, extent }: Found): boolean =>
    !usageOf({ ...rest, body: contents.body }).statements.has("loop") &&
    extent.every((side) => side.kind === "const" && side.value <= LONGEST_SHARED);
  const sharesInnerWindow = inner.length > 0 && inner.every(isShallow);
  return { program: finish(parts.general), staging, decisions, sharesInnerWindow };
}
