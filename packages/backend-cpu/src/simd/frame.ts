// What the parts of the vectoriser share while they build one function.
import { rangeOfLeaf } from "@texelate/dsl/backend";
import type { Divergence, Expr, Func, Memory, PrintedOp, Program, Scalar, Stmt, Variable } from "@texelate/dsl/backend";
import type { Layout } from "../bytes/codes.js";
import type { Curves } from "../bytes/curves.js";
import type { Reach } from "../interior/specialise.js";
import type { Code } from "../wasm/code.js";
import type { Local, Operand, WasmFunction } from "../wasm/steps.js";
import { constantLanes, type Lanes } from "./lanes.js";
import type { Arena, TableLayout } from "./layout.js";
import type { HostFunction } from "./math.js";
import type { Merges } from "./merging.js";
import { applyOp } from "./ops.js";
import { speculate, type Speculation } from "./speculation.js";

export type Of<Kind extends Stmt["kind"]> = Extract<Stmt, { kind: Kind }>;
export type InputExpr = Expr & { kind: "input" };

/** What all of a kernel's functions share. */
export interface Unit {
  readonly program: Program;
  readonly divergence: Divergence;
  readonly merges: Merges;
  readonly unfinishedStores: ReadonlySet<Stmt>;
  readonly curves: Curves;
  /** The mutable variables that hold bytes. */
  readonly bytes?: ReadonlyMap<Variable, Layout>;
  /** In the interior, how each access moves with the ids. */
  readonly reaches?: readonly Reach[];
  readonly table: TableLayout;
  readonly scratch: Arena;
  /** The staged planes, which follow the textures. `origin` is where scratch memory has the address of position (0, 0). */
  readonly planes: readonly { readonly origin: number; readonly offset: number }[];
  readonly constants: ReadonlyMap<Memory, number>;
  /** The inputs that helpers read. The entry leaves them in scratch memory, a vector each. */
  readonly passedInputs: readonly InputExpr[];
  inputVaries(input: InputExpr): boolean;
  /** The same, for another version of the entry body. */
  with(program: Program): Unit;
  /** Puts a function in the module, and returns its index. Its second parameter is the scratch memory. */
  add(func: WasmFunction): number;
  /** For `call`. */
  indexOf(callee: Func | HostFunction): number;
}

export interface Frame {
  readonly unit: Unit;
  readonly code: Code;
  readonly table: Local;
  readonly scratch: Local;
  /** In a body that suspends, each of the workgroup's vectors needs its own local arrays. */
  readonly turn?: { readonly vector: Local; readonly vectors: number };
  /** Its number among the vectors that run in step. */
  readonly copy?: number;
  /** Set where four of those cover sixteen consecutive ids: which of the four it is. */
  readonly quarter?: number;
  readonly values: Map<Variable, Lanes>;
  /** The lanes that are running, of which there is always one. Undefined means all. */
  mask?: Local;
  readonly speculation?: Speculation;
  input(input: InputExpr): Lanes;
}

/** No axis of a texture is longer. */
export const LARGEST_EXTENT = 65536;

export function apply({ code, unit }: Frame, op: PrintedOp, type: Scalar, ...args: Lanes[]): Lanes {
  const host = (name: HostFunction, ...vectors: Local[]): Local =>
    code.opWith("call", [unit.indexOf(name)], ...vectors);
  return applyOp({ code, host, curves: unit.curves }, op, type, ...args);
}

export function u32({ code }: Frame, value: number): Lanes {
  return constantLanes(code, "u32", value);
}

export function tableWord({ code, table }: Frame, word: number, type: Scalar = "u32"): Lanes {
  return { type, uniform: true, value: code.opWith(type === "f32" ? "f32.load" : "i32.load", [word * 4], table) };
}

export function scratchAddress({ code, unit, scratch }: Frame, owner: object, bytes: number): Operand {
  return code.op("i32.add", scratch, unit.scratch.reserve(owner, bytes));
}

export function evaluate(frame: Frame, expr: Expr): Lanes {
  switch (expr.kind) {
    case "const":
      return constantLanes(frame.code, expr.type, expr.value);
    case "ref": {
      const lanes = frame.values.get(expr.variable)!;
      return expr.variable.mutable ? { ...lanes, value: frame.code.get(lanes.value as Local) } : lanes;
    }
    case "uniform":
      return {
        ...tableWord(frame, expr.index, expr.type),
        range: rangeOfLeaf(expr, frame.unit.program, LARGEST_EXTENT),
      };
    case "input":
      return frame.input(expr);
    case "op": {
      const exact = apply(frame, expr.op as PrintedOp, expr.type, ...expr.args.map((arg) => evaluate(frame, arg)));
      return frame.speculation ? speculate(frame.code, frame.speculation, frame.mask, expr, exact) : exact;
    }
  }
}
