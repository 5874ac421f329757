// Decides which of the values that neighbouring ids have in common are worth a sheet.
import {
  constant,
  countedForm,
  declaredBy,
  findRolledStencil,
  findTable,
  flattenBlind,
  formsOfOptimised,
  op,
  operandsOf,
  simplify,
  sizeOf,
  usageOf,
  variablesOf,
  visitStmts,
} from "@texelate/dsl/backend";
import type { Body, Expr, Func, Program, Shared, Variable } from "@texelate/dsl/backend";
import { keepCodes } from "../bytes/codes.js";
import { dropIdleClamps, type Bound } from "./idle-clamps.js";
import { contentsOf, keptAlive, withStandIns, type Contents } from "./sheets.js";
import type { Sheet } from "./stage.js";

export interface Found extends Pick<Sheet, "follows" | "extent" | "isInner"> {
  readonly kind: keyof typeof KINDS;
  readonly contents: Contents;
  /** For each plane. */
  readonly callees: readonly Func[];
}

/** A kernel, taken apart into its sheets and what is left. */
export interface Parts {
  readonly found: readonly Found[];
  /** Flattened, and with calls that stand in for the reads of planes. */
  readonly rest: Program;
  /** The whole kernel, for wherever the parts do not hold. */
  readonly general: Program;
  readonly premises: readonly Expr[];
  readonly bounds?: readonly Bound[];
  readonly idLimit: number;
  readonly leastCorner?: number;
}

export interface Search {
  /** Takes all that it can, whether that pays or not. */
  readonly isForced: boolean;
  readonly decisions: Set<string>;
  optimised(): Program;
}

const KINDS = {
  window: { follows: [true, true], decision: "What neighbouring windows share is worked out once for each tile." },
  columns: { follows: [true, false], decision: "What all rows read in a loop is copied once for each tile." },
  weights: { follows: [false, false], decision: "What depends only on a loop's counters goes into a table." },
  bytes: { follows: [false, false], decision: "A costly function of one byte goes into a table of 256 values." },
} as const;

const INNER_WINDOW = "A window inside a window is staged too.";

const MOST_SHEETS = 8;
/** The longest loop that `optimize` unrolls. */
const UNROLLED = 32;
/** A copy of a window with no more rows gains nothing, as they all fit in one set of a cache. */
const FEW_ROWS = 8;
/** Of straight code. The search copies it three times. */
const LARGEST_SEARCHED = 2000;
/** In instructions for each plane: its store, and its share of a second pass over the tile. */
const PLANE_COST = 6;

function take(parts: Parts, kind: Found["kind"], shared: Shared, contents: Contents): Parts {
  const callees = contents.planes.map((): Func => ({ name: kind, params: [], body: [], results: [] }));
  const own = { kind, contents, callees, follows: KINDS[kind].follows, extent: shared.extent };
  const rest = flattenBlind(parts.rest, withStandIns(parts.rest, shared, callees, contents));
  return { ...parts, found: [...parts.found, own], rest };
}

/** It takes simplified code. */
function comparesBytes(program: Program): boolean {
  return usageOf(program).statements.has("rawLoad") && keepCodes(program.body, program.span) !== undefined;
}

/** The sheets of a window's producer, if that has loops of its own, and what is then left of it. */
function takeInside(outer: Parts, { producer, extent }: Shared, search: Search): Parts {
  const body = keptAlive(outer.rest, producer);
  const whole = { ...outer, found: [], bounds: [], rest: { ...outer.rest, body } };
  if (!usageOf(whole.rest).statements.has("loop")) return whole;
  // Along these the sheet has no margin, so its positions are ids.
  const axes = ([0, 1] as const).filter((axis) => extent[axis].kind === "const" && extent[axis].value === 1);
  const unclamped = dropIdleClamps(body, axes);
  const windowsOf = (own: Body): Parts =>
    takeWindows({ ...whole, rest: flattenBlind(whole.rest, own) }, { ...search, decisions: new Set() }, false);
  let windows = windowsOf(body);
  if (windows.found.length === 0 && unclamped.bounds.length > 0) {
    const other = windowsOf(unclamped.body);
    if (other.found.length > 0) windows = { ...other, bounds: unclamped.bounds };
  }
  const parts = takeTables(windows, 0, ["weights"]);
  const widened = (length: Expr, axis: number): Expr =>
    op("add", "i32", length, op("add", "i32", extent[axis], constant("i32", -1)));
  const found = parts.found.map((own): Found => {
    const [across, down] = own.extent.map((length, axis) => (own.follows[axis] ? widened(length, axis) : length));
    return { ...own, extent: [across, down], isInner: true };
  });
  return found.length > 0 ? { ...parts, found } : whole;
}

function takeWindows(whole: Parts, search: Search, looksInside = true): Parts {
  const { isForced, decisions } = search;
  let parts = whole;
  let asBytes: boolean | undefined;
  while (parts.found.length < MOST_SHEETS) {
    const window = findRolledStencil(parts.rest);
    // Only unrolling gets a local array into registers. The window may then be staged as straight code.
    if (!window || (!isForced && usageOf(whole.rest).statements.has("array"))) break;
    asBytes ??= comparesBytes(simplify(whole.rest));
    const inner = looksInside && !asBytes ? takeInside(parts, window, search) : undefined;
    const contents = contentsOf(parts.rest, inner?.rest.body ?? keptAlive(parts.rest, window.producer), asBytes);
    const [, down] = window.extent;
    if (!isForced && contents.isCopy && down.kind === "const" && down.value <= FEW_ROWS) {
      decisions.add("A window is read in place, as it has few rows and its values need no work.");
      break;
    }
    if (inner)
      parts = {
        ...parts,
        found: [...parts.found, ...inner.found],
        bounds: [...(parts.bounds ?? []), ...inner.bounds!],
      };
    parts = take(parts, "window", window, contents);
  }
  return parts;
}

/** Loops of up to `unrolled` trips get no table of weights. It stops at a table of a kind that is not `wanted`. */
function takeTables(given: Parts, unrolled: number, wanted?: readonly Found["kind"][]): Parts {
  let parts = given;
  while (parts.found.length < MOST_SHEETS) {
    const table = findTable(parts.rest, unrolled);
    if (!table || (wanted && !wanted.includes(table.kind))) break;
    parts = take(parts, table.kind, table, contentsOf(parts.rest, keptAlive(parts.rest, table.producer), false));
  }
  return parts;
}

/** The reads of a body, and the operations on what they give. Positions cost next to nothing away from the edges. */
function workIn(program: Program, body: Body): number {
  const fromReads = new Set<Variable>();
  let work = 0;
  visitStmts(flattenBlind(program, body).body, (stmt) => {
    const used = operandsOf(stmt).flatMap(variablesOf);
    if (!("results" in stmt) && !used.some((variable) => fromReads.has(variable))) return;
    for (const variable of stmt.kind === "assign" ? [stmt.variable] : declaredBy(stmt)) fromReads.add(variable);
    work += Number(!isFree(stmt));
  });
  return work;
}

function isFree(stmt: Body[number]): boolean {
  if (stmt.kind !== "let" || stmt.value.kind !== "op") return stmt.kind === "let";
  const { op, type, args } = stmt.value;
  return op === "bitcast" || (op === "convert" && type !== "f32" && args[0].type !== "f32");
}

/** A window that is written tap by tap, or that has been unrolled. */
function takeStraight({ isForced, decisions, optimised }: Search): Parts | undefined {
  const general = optimised();
  const { statements } = usageOf(general);
  const isBarred = (["loop", "call", "atomic"] as const).some((kind) => statements.has(kind));
  if (isBarred || sizeOf(general.body) > LARGEST_SEARCHED) return undefined;
  const asBytes = comparesBytes(general);
  // Sixteen of those are compared at once, which leaves little to save.
  if (asBytes && !isForced) return undefined;
  const forms = formsOfOptimised(general);
  const stencil = forms.stencil(false);
  if (!stencil) return undefined;
  const { program: rest, idLimit } = forms.together(true);
  const contents = contentsOf(rest, keptAlive(rest, stencil.producer), asBytes);
  const whole = { found: [], rest, general, premises: [], idLimit, leastCorner: stencil.leastCorner };
  const parts = take(whole, "window", stencil, contents);
  const staged = workIn(rest, contents.kept) + PLANE_COST * contents.planes.length + workIn(rest, parts.rest.body);
  if (isForced || staged < workIn(rest, rest.body)) return parts;
  if (decisions.size === 0) decisions.add("A window is read in place, as its values need little work.");
  return undefined;
}

/** Undefined if the kernel gets no sheet. */
export function findSheets(checked: Program, search: Search): Parts | undefined {
  const counted = countedForm(checked);
  const windows = counted && takeWindows({ ...counted, found: [], rest: counted.program }, search);
  const straight = checked.kind === "texels" && !windows?.found.length ? takeStraight(search) : undefined;
  const unrolled = windows?.found.length || search.isForced ? 0 : UNROLLED;
  const parts = straight ?? (windows && takeTables(windows, unrolled));
  for (const { kind, isInner } of parts?.found ?? [])
    search.decisions.add(isInner && kind === "window" ? INNER_WINDOW : KINDS[kind].decision);
  return parts?.found.length ? parts : undefined;
}
