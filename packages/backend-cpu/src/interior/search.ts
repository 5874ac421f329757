// Finds, for a launch, the box of ids in which a kernel's assumptions hold.
import { visitExpr, type Range, type Triple } from "@texelate/dsl/backend";
import { rangeOfSum, rangesOfAtoms, type Atom, type Sum } from "./sums.js";

export interface Assumptions {
  readonly atoms: readonly Atom[];
  /** None of these is negative. */
  readonly conditions: readonly Sum[];
  /** The box is one of workgroups. */
  readonly ofGroups: boolean;
}

/** The start and the end on each axis, as a `RunBox` takes them. */
export type Box = readonly number[];

const EMPTY: Box = [0, 0, 0, 0, 0, 0];
const LANES = 4;
/** Enough for the levels of a pyramid, or the passes of a frame. */
const MOST_REMEMBERED = 64;

/** The least margin up to `most` that passes, given that `most` does. Margins are mostly small. */
function leastMargin(most: number, passes: (margin: number) => boolean): number {
  let [failing, passing] = [-1, most];
  while (passing - failing > 1) {
    const margin = Math.min(2 * failing + 2, Math.floor((failing + passing) / 2));
    if (passes(margin)) passing = margin;
    else failing = margin;
  }
  return passing;
}

/** Grows a box from the middle id, one side at a time. */
function search({ atoms, conditions, ofGroups }: Assumptions, uniforms: Uint32Array, count: Triple): Box {
  function holds([x0, x1, y0, y1, z0, z1]: Box): boolean {
    const ids: Triple<Range> = [
      [x0, x1 - 1],
      [y0, y1 - 1],
      [z0, z1 - 1],
    ];
    const ranges = rangesOfAtoms(atoms, uniforms, ids);
    return conditions.every((condition) => rangeOfSum(condition, ranges)[0] >= 0);
  }

  const whole = count.flatMap((length) => [0, length]);
  if (holds(whole)) return whole;
  const box = count.flatMap((length) => [length >> 1, (length >> 1) + 1]);
  if (!holds(box)) return EMPTY;
  // Columns go first: a bound on a flat index can be met by giving up either one row or many columns.
  for (const side of box.keys()) {
    const inwards = side % 2 === 0 ? 1 : -1;
    const passes = (margin: number): boolean => holds(box.with(side, whole[side] + inwards * margin));
    box[side] = whole[side] + inwards * leastMargin(Math.abs(whole[side] - box[side]), passes);
  }
  if (ofGroups) return box;
  // The edges then consist of whole vectors, and the interior's stores are aligned.
  box[0] = Math.ceil(box[0] / LANES) * LANES;
  if (box[1] < count[0]) box[1] -= box[1] % LANES;
  return box;
}

export function createSearch(assumptions: Assumptions): (uniforms: Uint32Array, count: Triple) => Box {
  const read: number[] = [];
  for (const atom of assumptions.atoms)
    if (atom.kind === "uniform") visitExpr(atom.value, (expr) => expr.kind === "uniform" && read.push(expr.index));
  const found = new Map<string, Box>();
  return (uniforms, count) => {
    const key = `${count} ${read.map((index) => uniforms[index])}`;
    if (!found.has(key)) {
      if (found.size >= MOST_REMEMBERED) found.clear();
      found.set(key, search(assumptions, uniforms, count));
    }
    return found.get(key)!;
  };
}
