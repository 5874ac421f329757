// Turns a program into a WebAssembly module.
import {
  analyseDivergence,
  entryOf,
  functionsOf,
  usageOf,
  visitExpr,
  visitExprs,
  visitStmts,
} from "@texelate/dsl/backend";
import type { Divergence, Expr, Func, Program, Stmt } from "@texelate/dsl/backend";
import { createCurves } from "../bytes/curves.js";
import { createCode } from "../wasm/code.js";
import { MOST_LOCALS, tooMuchCode, type Import, type WasmModule } from "../wasm/encode.js";
import { Place, removeDeadSteps, type WasmFunction } from "../wasm/steps.js";
import type { Assumptions } from "../interior/search.js";
import type { Staging } from "../staging/plan.js";
import type { Stage } from "../staging/stage.js";
import { BOX_WORDS } from "../tiles.js";
import { addAnchors } from "./anchors.js";
import { giveResults, passedInput, receiveArguments } from "./calls.js";
import type { Copy } from "./copies.js";
import { planMerges, withSlots } from "./merging.js";
import { variesInWorkgroup } from "./over-workgroups.js";
import type { Frame, InputExpr, Unit } from "./frame.js";
import { LANES } from "./lanes.js";
import { createArena, layOutTable, packConstants, VECTOR_BYTES, type Table, type TableLayout } from "./layout.js";
import type { HostFunction } from "./math.js";
import { vectorise } from "./statements.js";
import { eitherOf, overStages } from "./regions.js";
import { addGroupSweep, addSweep } from "./sweep.js";
import { findUnfinishedStores } from "./textures.js";

export interface VectorisedProgram {
  readonly module: WasmModule;
  readonly table: TableLayout;
  readonly constants: Uint8Array;
  readonly scratchBytes: number;
  readonly copies: readonly Copy[];
  /** What holds in each of the table's interiors, where there is code for one: the kernel's, the staged kernel's, each fill's. */
  readonly interiors: readonly (Assumptions | undefined)[];
  readonly stage?: Stage;
  /** Where a launch of one row may run as rows of this length. */
  readonly gridWidth?: Expr;
  readonly streams: boolean;
  readonly grain: readonly [number, number];
  readonly decisions: readonly string[];
}

const IMPORTS: readonly (Import & { readonly name: HostFunction })[] = [
  ...(["sin", "cos", "tan", "sinh", "cosh", "asinh", "acosh", "atanh"] as const).map((name) => ({
    module: "Math",
    name,
    arity: 1,
  })),
  { module: "host", name: "rem", arity: 2 },
];

const differsByLane = (stmt: Stmt): boolean =>
  stmt.kind === "atomic" || (stmt.kind === "load" && stmt.memory.space === "local");

function laneByLane({ name, arity }: Import, index: number): WasmFunction {
  const code = createCode();
  const params = Array.from({ length: arity }, () => code.local("v128"));
  const result = LANES.reduce((vector, lane) => {
    const args = params.map((param) => code.opWith("f32x4.extract_lane", [lane], param));
    return code.opWith("f32x4.replace_lane", [lane], vector, code.opWith("call", [index], ...args));
  }, params[0]);
  return { name: `each_${name}`, params, body: code.sections[Place.body], result };
}

function helper(unit: Unit, func: Func, name: string): WasmFunction {
  const code = createCode();
  code.stopHoisting();
  const params = [code.local("i32"), code.local("i32"), code.local("v128")];
  const [table, scratch, mask] = params;
  const frame: Frame = {
    unit,
    code,
    table,
    scratch,
    mask,
    values: new Map(),
    input: (input) => passedInput(frame, input),
  };
  receiveArguments(frame, func);
  vectorise(frame, func.body);
  giveResults(frame, func);
  return { name, params, body: removeDeadSteps(code.sections).flat() };
}

function inputsOf(functions: readonly Func[]): InputExpr[] {
  const inputs = new Map<string, InputExpr>();
  const note = (expr: Expr): void => void (expr.kind === "input" && inputs.set(`${expr.input}${expr.axis}`, expr));
  for (const { body, results } of functions) {
    visitExprs(body, note);
    for (const result of results) visitExpr(result, note);
  }
  return [...inputs.values()];
}

/** A store holds all its values at once. The encoder would find that too, but only after the longest part of the work. */
function refuseVastStore(stmt: Stmt): void {
  if (stmt.kind !== "store" || stmt.values.length <= MOST_LOCALS) return;
  const { size } = new Set(stmt.values.flatMap((value) => (value.kind === "ref" ? [value.variable] : [])));
  if (size > MOST_LOCALS) throw tooMuchCode(`${size} variables for one store`);
}

/** For a kernel that was made into a grid of that width: the kernel as written, for launches that are no such grid. */
interface Flat {
  readonly program: Program;
  readonly width: Expr;
}

export function vectoriseProgram(program: Program, staging?: Staging, flat?: Flat): VectorisedProgram {
  const { workgroup } = program;
  const inputVaries = ({ input, axis }: InputExpr): boolean =>
    workgroup ? input !== "group" && variesInWorkgroup(workgroup, axis) : input !== "local" && axis === 0;
  const helpers = functionsOf(program);
  for (const { body } of [program, ...helpers]) visitStmts(body, refuseVastStore);
  const constants = packConstants(
    [program, flat?.program, staging?.consume, staging?.skewed, ...(staging?.fills ?? []).map((fill) => fill.program)]
      .filter((version) => version !== undefined)
      .flatMap((version) => [...usageOf(version).memories.keys()])
      .filter((memory): memory is Table => memory.space === "constant"),
  );
  const functions: WasmFunction[] = [];
  const indices = new Map<Func | HostFunction, number>();
  const add = (func: WasmFunction): number => IMPORTS.length + functions.push(func) - 1;

  const divergenceOf = (version: Program): Divergence =>
    analyseDivergence(entryOf(version), { execution: "masked", inputVaries, isSource: differsByLane });
  const merges = planMerges(program);
  const decisions = [...merges.decisions];
  const scratch = createArena();
  const sheets = staging?.stage.sheets ?? [];
  const origins = sheets.map((sheet) => scratch.reserve(sheet, 4));
  const unit: Unit = {
    program,
    divergence: divergenceOf(program),
    merges,
    unfinishedStores: findUnfinishedStores(program),
    curves: createCurves(),
    table: layOutTable(program, merges.copies.length, sheets.length),
    scratch,
    planes: sheets.flatMap(({ planes }, i) => planes.map((offset) => ({ origin: origins[i], offset }))),
    constants: constants.offsets,
    passedInputs: inputsOf(helpers),
    inputVaries,
    with: (version) => ({
      ...unit,
      program: version,
      divergence: divergenceOf(version),
      unfinishedStores: findUnfinishedStores(version),
    }),
    add: (func) => add({ ...func, body: addAnchors(func.body, func.params[1], sink) }),
    indexOf(callee) {
      if (!indices.has(callee)) {
        const imported = IMPORTS.findIndex(({ name }) => name === callee);
        indices.set(callee, add(laneByLane(IMPORTS[imported], imported)));
      }
      return indices.get(callee)!;
    },
  };
  const sink = unit.scratch.reserve(unit, VECTOR_BYTES);
  helpers.forEach((func, i) =>
    indices.set(func, unit.add(helper(unit, func, `${func.name.replace(/\W/g, "_")}_${i}`))),
  );

  const boxAt = (index: number): number => unit.table.interiors + index * BOX_WORDS;
  const general = workgroup
    ? addGroupSweep(unit, workgroup, boxAt(0))
    : addSweep(unit, program, staging?.isSure ? {} : { box: boxAt(0) });
  const staged = staging && addSweep(unit, staging.consume, { box: boxAt(1), skewed: staging.skewed });
  const fills = (staging?.fills ?? []).map(({ program: fill, recoded }, i) =>
    addSweep(unit, fill, { box: sheets[i].follows[0] ? boxAt(2 + i) : undefined, recoded }),
  );
  const sweep = staged ?? general;
  let entry = general.entry;
  if (staging) {
    const entries = { general: entry, consume: staged!.entry, fills: fills.map((fill) => fill.entry) };
    entry = add(overStages({ stage: staging.stage, words: unit.table.stage, origins, ...entries }));
  }
  if (flat) {
    entry = add(eitherOf(unit.table.isGrid, entry, addSweep(unit, flat.program, {}).entry));
    decisions.push("The id's remainder and quotient become columns and rows, if the count is a whole number of rows.");
  }
  if (sweep.assumptions && workgroup)
    decisions.push("Away from the edges, workgroups run with no clamps or range checks.");
  else if (sweep.assumptions)
    decisions.push(`Away from the edges, ids run ${sweep.step.join("×")} at a time, with no clamps or range checks.`);
  if (sweep.patch?.isSkewed) decisions.push("Two rows go through the window together, and share each read.");
  if (sweep.patch?.transposes) decisions.push("Columns of memory are read or written in blocks of 4×4.");
  if (sweep.comparesBytes) decisions.push("8-bit texels are compared as bytes, before they are decoded.");
  const merged = withSlots(unit, entry);
  if (merged) add(merged);
  return {
    module: { imports: IMPORTS, functions },
    table: unit.table,
    constants: constants.bytes,
    scratchBytes: unit.scratch.size(),
    copies: merges.copies,
    interiors: [general, staged, ...fills].map((own) => own?.assumptions),
    stage: staging?.stage,
    gridWidth: flat?.width,
    streams: !staging && Boolean(sweep.streams),
    grain: sweep.step,
    decisions,
  };
}
