// Control flow for four lanes. Where they agree it is WebAssembly's own. Where they part, a mask says which are
// running, the others wait at the end of a construct, and code that no lane needs is skipped.
import type { Body, Label, Stmt, Variable } from "@texelate/dsl/backend";
import { integers } from "../wasm/code.js";
import type { BranchTarget, Local } from "../wasm/steps.js";
import { clear, load, store } from "./arrays.js";
import { atomic } from "./atomics.js";
import { call } from "./calls.js";
import { evaluate, type Frame, type Of } from "./frame.js";
import { anyLane, heldAs, vectorOf, wasmTypeOf, type Lanes } from "./lanes.js";
import { merge } from "./merging.js";
import { createStorer, rawLoad } from "./textures.js";

function isIncrement({ variable, value }: Of<"assign">): boolean {
  const [from, step] = value.kind === "op" && value.op === "add" && value.type !== "f32" ? value.args : [];
  return from?.kind === "ref" && from.variable === variable && step.kind === "const" && step.value === 1;
}

export function vectorise(frame: Frame, body: Body): void {
  body.forEach(createVectoriser(frame));
}

export function createVectoriser(frame: Frame): (stmt: Stmt) => void {
  const { code, values } = frame;
  const { varies, mustBlend, isLeft } = frame.unit.divergence;
  /** `waiting` collects the lanes that have broken out, if they do so at different times. */
  const exits = new Map<Label, { readonly end: BranchTarget; readonly waiting?: Local }>();
  /** Where to go once no lane is running: the end of the innermost construct at which some may be waiting. */
  let whenEmpty: BranchTarget | undefined;
  /** Holds `frame.mask` wherever paths that may have changed it meet. */
  const running = code.variable("v128", frame.mask ?? integers(code, -1));

  const rawStore = createStorer(frame);
  const currentMask = (): Local => frame.mask ?? integers(code, -1);

  function setMask(mask: Local | undefined): void {
    frame.mask = mask;
    code.set(running, currentMask());
  }

  function skipIfEmpty(): void {
    code.branch(whenEmpty!, code.op("i32.eqz", anyLane(code, currentMask())));
  }

  function divergent(build: (end: BranchTarget) => void): void {
    const outer = whenEmpty;
    code.block((end) => build((whenEmpty = end)));
    whenEmpty = outer;
  }

  /** After a divergent construct, all lanes that entered run again, but for those that left for an outer label. */
  function rejoin(stmt: Stmt, entered: Local | undefined, waiting: Local): void {
    if (!isLeft(stmt)) return setMask(entered);
    setMask(code.op("v128.or", code.get(running), code.get(waiting)));
    skipIfEmpty();
  }

  function refreshMask(): void {
    frame.mask = code.get(running);
  }

  function leave({ label }: Of<"break">, lanes: Local): void {
    const { waiting } = exits.get(label)!;
    code.set(waiting!, code.op("v128.or", code.get(waiting!), lanes));
  }

  function uniformIf(stmt: Of<"if">): void {
    const entered = frame.mask;
    const branch = (body: Body) => (): void => {
      body.forEach(statement);
      frame.mask = entered;
    };
    code.when(evaluate(frame, stmt.test).value, branch(stmt.yes), branch(stmt.no));
    if (isLeft(stmt)) refreshMask();
  }

  /** The running lanes in which a test holds, and those in which it does not. */
  function partLanes(test: Lanes): Local[] {
    if (test.made?.op === "not") return partLanes(test.made.args[0]).reverse();
    const holds = vectorOf(code, test);
    if (!frame.mask) return [holds, code.op("v128.not", holds)];
    return [code.op("v128.and", frame.mask, holds), code.op("v128.andnot", frame.mask, holds)];
  }

  function divergentIf(stmt: Of<"if">): void {
    const entered = frame.mask;
    const [yes, no] = partLanes(evaluate(frame, stmt.test));
    const likely = frame.speculation?.likely.get(stmt);
    if (likely) {
      code.branch(frame.speculation!.giveUp, anyLane(code, likely === "yes" ? no : yes));
      return stmt[likely].forEach(statement);
    }
    if (stmt.yes[0]?.kind === "break") {
      leave(stmt.yes[0], yes);
      setMask(no);
      skipIfEmpty();
      return stmt.no.forEach(statement);
    }
    const branch = (mask: Local, body: Body): void => {
      setMask(mask);
      if (body.length === 0) return;
      divergent(() => {
        skipIfEmpty();
        body.forEach(statement);
      });
    };
    branch(yes, stmt.yes);
    const waiting = code.get(running);
    branch(no, stmt.no);
    rejoin(stmt, entered, waiting);
  }

  function labelled(stmt: Of<"loop" | "block">): void {
    const entered = frame.mask;
    const waiting = varies(stmt.label) ? code.variable("v128", integers(code, 0)) : undefined;
    const build = (end: BranchTarget): void => {
      exits.set(stmt.label, { end, waiting });
      if (stmt.kind === "block") return stmt.body.forEach(statement);
      code.loop((again) => {
        if (waiting || isLeft(stmt)) refreshMask();
        stmt.body.forEach(statement);
        code.branch(again);
      });
    };
    if (waiting) {
      divergent(build);
      return rejoin(stmt, entered, waiting);
    }
    code.block(build);
    frame.mask = entered;
    if (isLeft(stmt)) refreshMask();
  }

  function breakOut(stmt: Of<"break">): void {
    if (!varies(stmt.label)) return code.branch(exits.get(stmt.label)!.end);
    leave(stmt, currentMask());
    setMask(integers(code, 0));
    code.branch(whenEmpty!);
  }

  function declare(variable: Variable, lanes: Lanes): void {
    if (!variable.mutable) return void values.set(variable, lanes);
    const value = code.variable(wasmTypeOf(variable.type, varies(variable)), heldAs(code, lanes, varies(variable)));
    values.set(variable, { type: variable.type, uniform: !varies(variable), value });
  }

  function assign(stmt: Of<"assign">): void {
    const target = values.get(stmt.variable)!.value as Local;
    const value = heldAs(code, evaluate(frame, stmt.value), varies(stmt.variable));
    if (!frame.mask || !mustBlend(stmt)) return code.set(target, value);
    // The mask is -1 in each running lane.
    if (isIncrement(stmt)) return code.set(target, code.op("i32x4.sub", code.get(target), frame.mask));
    code.set(target, code.op("v128.bitselect", value, code.get(target), frame.mask));
  }

  function statement(stmt: Stmt): void {
    switch (stmt.kind) {
      case "let":
        return declare(stmt.variable, evaluate(frame, stmt.value));
      case "assign":
        return assign(stmt);
      case "if":
        return varies(stmt) ? divergentIf(stmt) : uniformIf(stmt);
      case "loop":
      case "block":
        return labelled(stmt);
      case "break":
        return breakOut(stmt);
      case "call":
        return call(frame, stmt).forEach((lanes, i) => declare(stmt.results[i], lanes));
      case "array":
        return clear(frame, stmt.memory);
      case "load":
        return load(frame, stmt).forEach((lanes, i) => declare(stmt.results[i], lanes));
      case "store":
        return store(frame, stmt);
      case "atomic":
        return merge(frame, stmt) ? undefined : declare(stmt.results[0], atomic(frame, stmt));
      case "rawLoad":
        return declare(stmt.results[0], rawLoad(frame, stmt));
      case "rawStore":
        return rawStore(stmt);
      case "barrier":
        return code.suspend();
      case "debugger":
        return;
      case "shuffle":
      case "texelLoad":
      case "texelStore":
      case "texelSample":
        throw new Error(`A ${stmt.kind} statement reached the vectoriser.`);
    }
  }

  return statement;
}
