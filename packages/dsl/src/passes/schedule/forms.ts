// The forms of one kernel that schedules start from. Each is worked out when it is first needed.
import type { Body, Expr } from "../../ir/nodes.js";
import type { Program } from "../../ir/program.js";
import { usageOf } from "../../ir/usage.js";
import { entryOf, functionsOf, visitExpr, visitExprs } from "../../ir/walk.js";
import { someStmt } from "../analysis.js";
import { optimize } from "../optimize.js";
import { flatten, simplify } from "../simplify.js";
import { rolledForm, type Rolled } from "../windows/rolled.js";
import { specialise } from "../windows/specialise.js";
import { findRolledStencil } from "../windows/stencil.js";
import { interiorOf, type Interior } from "./guards.js";
import type { Stencil } from "./stage.js";
import { findStencil } from "./stencil.js";

/** A window with more taps is slower to compile unrolled, and no faster to run. */
const MOST_UNROLLED_TAPS = 100;
/** The same for the few threads that take their ids in turn. */
const MOST_TAPS_IN_TURN = 16;

/** What a thread's ids run together, wherever its tests hold for all of them and each is below `idLimit`. */
export interface Together extends Interior {
  readonly program: Program;
  readonly idLimit: number;
}

export interface Forms {
  /** Optimised, and right for every id. */
  readonly plain: Program;
  /** Whether a thread can take several ids. */
  readonly isFree: boolean;
  readonly rolled: Rolled | undefined;
  /** For ids that are `adjacent` or staged, its positions are computed with integers, which lets neighbours share reads. */
  together(adjacent: boolean): Together;
  stencil(sliding: boolean): Stencil | undefined;
}

/** Helpers that stayed functions read the hardware's inputs, which tell only one id. */
function canInterleave(program: Program): boolean {
  const { inputs } = usageOf(program);
  let allowed = !program.workgroup && !inputs.has("local") && !inputs.has("group");
  const note = (expr: Expr): unknown => (allowed &&= expr.kind !== "input");
  for (const { body, results } of functionsOf(program)) {
    visitExprs(body, note);
    for (const result of results) visitExpr(result, note);
  }
  return allowed;
}

export function memoised<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new Map<Key, Value>();
  return (key) => {
    if (!values.has(key)) values.set(key, compute(key));
    return values.get(key)!;
  };
}

/** From an optimised program alone there are no windows, as its reads may rely on the loops around them. */
export function formsOfOptimised(plain: Program, rolled?: Rolled): Forms {
  const isFree = canInterleave(plain);
  const flat = (body: Body): Body => flatten({ ...entryOf(plain), body }, plain).body;

  const together = memoised((adjacent: boolean): Together => {
    if (!adjacent) {
      const interior = interiorOf(plain);
      return { ...interior, program: { ...plain, body: interior.body }, idLimit: Infinity };
    }
    const usual = together(false);
    const { body, idLimit } = specialise(flat(usual.body), () => false);
    return idLimit === Infinity ? usual : { ...usual, body, program: { ...plain, body }, idLimit };
  });
  const stencil = memoised((sliding: boolean): Stencil | undefined => {
    if (sliding) return rolled && findRolledStencil(rolled.program);
    return isFree && together(true).tests.length === 0 ? findStencil(together(true).program) : undefined;
  });
  return { plain, isFree, rolled, together, stencil };
}

/** A local array that is indexed by a loop's counter gets into registers only by unrolling. */
const staysRolled = (rolled: Rolled | undefined, mostTaps: number): rolled is Rolled =>
  rolled !== undefined && rolled.taps > mostTaps && !someStmt(rolled.general.body, ({ kind }) => kind === "array");

/** What is right for every id, and quick to compile. */
export const edgeBodyOf = ({ plain, rolled }: Forms): Body =>
  staysRolled(rolled, MOST_TAPS_IN_TURN) ? rolled.general.body : plain.body;

export function formsOf(checked: Program): Forms {
  const rolled = rolledForm(checked);
  const plain = rolled && staysRolled(rolled, MOST_UNROLLED_TAPS) ? simplify(rolled.general) : optimize(checked);
  return formsOfOptimised(plain, rolled);
}
