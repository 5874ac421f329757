// Functions of one byte, as tables. Whatever arithmetic decodes or encodes a texel, its table tells whether it keeps order.
import { constant, op, type Expr, type Op, type Scalar } from "@texelate/dsl/backend";

/** Equal functions are the same object. */
export interface Curve {
  readonly type: Scalar;
  readonly table: readonly number[];
  /** A greater byte always gives a greater value. */
  readonly rises: boolean;
  /** The operations that it takes, which bounds the size of `spell`. */
  readonly size: number;
  /** Its value for a u32 below 256. */
  spell(code: Expr): Expr;
}

export interface Curves {
  readonly identity: Curve;
  /** An operation on constants and on functions of the same byte. Undefined if that grows too long. */
  apply(name: Op, type: Scalar, args: readonly (Curve | Expr)[]): Curve | undefined;
}

/** These give the same bits on the host as in a kernel. */
export const EXACT: ReadonlySet<string> = new Set(
  "add sub mul div min max neg abs and or shl shr convert bitcast floor trunc roundEven".split(" "),
);

const MOST_OPERATIONS = 24;

export function createCurves(): Curves {
  const byTable = new Map<string, Curve>();
  const byOperation = new Map<string, Curve | undefined>();
  const numbers = new Map<Curve, number>();
  const text = (value: number): string => (Object.is(value, -0) ? "-0" : String(value));

  function intern(type: Scalar, table: readonly number[], size: number, spell: Curve["spell"]): Curve {
    const key = `${type} ${table.map(text)}`;
    if (!byTable.has(key)) {
      const rises = table.every((value, code) => code === 0 || value > table[code - 1]);
      byTable.set(key, { type, table, rises, size, spell });
      numbers.set(byTable.get(key)!, numbers.size);
    }
    return byTable.get(key)!;
  }

  const codes = Array.from({ length: 256 }, (_, code) => code);
  const identity = intern("u32", codes, 0, (code) => code);

  function derive(name: Op, type: Scalar, args: readonly (Curve | Expr)[]): Curve | undefined {
    const size = args.reduce((total, arg) => total + ("table" in arg ? arg.size : 0), 1);
    if (size > MOST_OPERATIONS) return undefined;
    const table = codes.map((code) => {
      const result = op(name, type, ...args.map((arg) => ("table" in arg ? constant(arg.type, arg.table[code]) : arg)));
      return result.kind === "const" ? result.value : NaN;
    });
    // What becomes of a NaN depends on the engine.
    if (table.some(Number.isNaN)) return undefined;
    return intern(type, table, size, (code) =>
      op(name, type, ...args.map((arg) => ("table" in arg ? arg.spell(code) : arg))),
    );
  }

  function apply(name: Op, type: Scalar, args: readonly (Curve | Expr)[]): Curve | undefined {
    const key = `${name} ${type} ${args.map((arg) => ("table" in arg ? `#${numbers.get(arg)}` : arg.kind === "const" && arg.type + text(arg.value)))}`;
    if (!byOperation.has(key)) byOperation.set(key, derive(name, type, args));
    return byOperation.get(key);
  }

  return { identity, apply };
}
