// The host's half of staging: whether a launch can be staged, and how large its tiles and sheets are.
import type { Expr, Triple } from "@texelate/dsl/backend";
import type { Grain } from "../tiles.js";
import { valueOf } from "../uniforms.js";
import type { Bound } from "./idle-clamps.js";

/** In the launch's table: a sheet's place in scratch memory, and its two margins. */
export const SHEET_WORDS = 3;

/** Values that a tile works out beforehand, for a rectangle of positions. Each row holds a row of each of its planes. */
export interface Sheet {
  /** Along x and y: whether positions move with the id, or are the same for every tile. */
  readonly follows: readonly [boolean, boolean];
  /** How many positions one id reads along x and y, from uniforms. */
  readonly extent: readonly [Expr, Expr];
  /** Only a later sheet reads it, whose extent is included. */
  readonly isInner?: boolean;
  /** The longest extent along x that a row has room for. */
  readonly widest: number;
  /** Of one value. */
  readonly bytes: 1 | 4;
  /** In bytes: where each plane starts within a row, and the distance between rows. */
  readonly planes: readonly number[];
  readonly pitch: number;
}

export interface Stage {
  /** Tests of uniforms, which must hold. */
  readonly premises: readonly Expr[];
  readonly bounds: readonly Bound[];
  readonly idLimit: number;
  /** So many of the first rows and columns must run without the sheets. */
  readonly leastCorner: number;
  readonly sheets: readonly Sheet[];
  /** Of a tile, and of the strips in which the kernel goes down one. */
  readonly width: number;
  readonly strip: number;
  /** Of a tile, where that is not left to the launch. */
  readonly rows?: number;
}

export interface StagedLaunch {
  readonly rows: number;
  /** The box that a thread should take at a time. */
  readonly tile: Grain;
  /** `margins` are the extents less one, and `count` covers the positions of all tiles. */
  readonly sheets: readonly { readonly margins: readonly number[]; readonly count: Triple; readonly bytes: number }[];
}

/** Of all sheets, for one thread. */
const MOST_BYTES = 8 << 20;
const FEWEST_ROWS = 32;
const MOST_ROWS = 128;
/** A tile's margin is worked out twice, so the tile is this much taller. */
const ROWS_OVER_MARGIN = 8;
/** Of one box. A longer one would hold up the event loop, and its margins count for little. */
const MOST_TAPS = 2 ** 25;
/** With fewer rows, too few ids read a column to pay for copying it. */
const FEWEST_SHARING_ROWS = 4;

/** Undefined for a launch that must run without its sheets. */
export function layOutStage(stage: Stage, uniforms: Uint32Array, count: Triple): StagedLaunch | undefined {
  if (!stage.premises.every((premise) => valueOf(premise, uniforms))) return undefined;
  if (stage.bounds.some(({ axis, last }) => count[axis] - 1 > valueOf(last, uniforms))) return undefined;
  const margins = stage.sheets.map(({ extent }) => extent.map((length) => valueOf(length, uniforms) - 1));
  const tallest = Math.max(...stage.sheets.map(({ follows }, i) => (follows[0] ? margins[i][1] : 0)));
  const rows =
    stage.rows ?? Math.min(2 ** Math.ceil(Math.log2(Math.max(tallest * ROWS_OVER_MARGIN, FEWEST_ROWS))), MOST_ROWS);

  let fits = count.every((length) => length <= stage.idLimit);
  const sheets = stage.sheets.map(({ follows, widest, pitch }, i) => {
    const [right, below] = margins[i];
    const [width, height] = margins[i].map((margin, axis) => (follows[axis] ? count[axis] : 1) + margin);
    fits &&= right >= 0 && below >= 0 && right < widest && Math.max(width, height) <= stage.idLimit;
    fits &&= !follows[0] || follows[1] || count[1] >= FEWEST_SHARING_ROWS;
    // A loop may read for one trip more than it makes.
    const bytes = pitch * (Math.min(height, follows[1] ? rows + below : height) + 1);
    return { margins: margins[i], count: [width, height, count[2]] as const, bytes };
  });
  fits &&= sheets.reduce((total, { bytes }) => total + bytes, 0) <= MOST_BYTES;
  if (!fits) return undefined;
  const taps = Math.max(
    ...margins.map(([right, below], i) => (stage.sheets[i].isInner ? right + below + 1 : (right + 1) * (below + 1))),
  );
  const share = Math.min(Math.sqrt(MOST_TAPS / (taps * stage.width * rows)), 1);
  return { rows, tile: [stage.width * share, rows * share], sheets };
}
