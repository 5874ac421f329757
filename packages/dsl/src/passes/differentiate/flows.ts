// Where changes can go in a flat body, and the steps on their way that have no derivative.
import { hasIntegerType } from "../../base/scalars.js";
import { diagnosticError, type Span, type TexelateError } from "../../base/errors.js";
import type { Body, Expr, Memory, Stmt, Variable } from "../../ir/nodes.js";
import { visitStmts } from "../../ir/walk.js";
import { append, reachable, someStmt, variablesOf } from "../analysis.js";
import { movingOperands } from "./slopes.js";

export type Carrier = Variable | Memory;

export interface Reason {
  readonly message: string;
  readonly fix: string;
}

export const OWN_RULE = "give the call a derivative of its own with `withGradient`";

export const REASONS = {
  shared: {
    message: "The gradient needs a value that passes through shared memory, which it cannot follow.",
    fix: `Read the device array itself and sum with \`atomicAdd\`, or ${OWN_RULE}.`,
  },
  barrier: {
    message: "The gradient cannot follow what threads hand each other at a barrier.",
    fix: `Split the kernel in two here, or ${OWN_RULE}.`,
  },
  shuffle: {
    message: "The gradient needs a value that passes between the threads of a subgroup, which it cannot follow.",
    fix: `Sum with \`atomicAdd\`, or ${OWN_RULE}.`,
  },
  atomic: {
    message: "Of the atomics, only `atomicAdd` and `atomicSub` on floats have a derivative.",
    fix: `Pass the value through \`detach\` if it should count as constant, or ${OWN_RULE}.`,
  },
  order: {
    message: "The gradient needs a value that depends on the order in which threads reach an atomic.",
    fix: `Read the array in a later call, or ${OWN_RULE}.`,
  },
  bits: {
    message: "This works on the bits of a float, or on its code, as an integer, which has no derivative.",
    fix: "Pass the float through `detach` if it should count as constant, or give the helper a derivative with `withDerivative`.",
  },
  uncovered: {
    message: "The gradient needs more of this helper than the derivative that it was given covers.",
    fix: "Pass it each value that the gradient reaches as a number or a vector, and give `sampleAuto` no coordinate that comes of it.",
  },
} satisfies Record<string, Reason>;

export function noDerivative(span: Span, reason: Reason): TexelateError {
  return diagnosticError({ code: "no-derivative", span, ...reason });
}

interface Obstacle {
  readonly span: Span;
  readonly reason: Reason;
  readonly from: readonly Carrier[];
  readonly to: readonly Carrier[];
}

export interface Flows {
  readonly sources: ReadonlyMap<Carrier, readonly Carrier[]>;
  readonly targets: ReadonlyMap<Carrier, readonly Carrier[]>;
  readonly obstacles: readonly Obstacle[];
}

export interface Resources {
  /** What stands for the resource behind a device memory. Undefined where no change can be. */
  carrierOf(memory: Memory): Memory | undefined;
  /** It has no floats, so a change in it lies in bits that were once a float's. */
  holdsIntegers(memory: Memory): boolean;
}

const isOneOf = (expr: Expr, ...names: string[]): boolean => expr.kind === "op" && names.includes(expr.op);

/** The integers that are computed from a float's bits, and those that will become a float's. */
function bitsIn(flat: Body, resources: Resources): { ofFloats: Set<Carrier>; forFloats: Set<Carrier> } {
  const [forwards, backwards] = [new Map<Carrier, Carrier[]>(), new Map<Carrier, Carrier[]>()];
  const [starts, packed, ends]: Variable[][] = [[], [], []];
  visitStmts(flat, (stmt) => {
    if (stmt.kind === "load" && resources.holdsIntegers(stmt.memory)) starts.push(...stmt.results);
    if (stmt.kind === "load" && stmt.memory.space === "local")
      for (const result of stmt.results) append(forwards, stmt.memory, result);
    if (stmt.kind === "store")
      for (const value of stmt.values.flatMap(variablesOf)) append(forwards, value, stmt.memory);
    if (stmt.kind !== "let" && stmt.kind !== "assign") return;
    const { variable, value } = stmt;
    const integers = variablesOf(value).filter(hasIntegerType);
    if (isOneOf(value, "bitcast", "toHalf", "fromHalf")) {
      if (hasIntegerType(variable)) packed.push(variable);
      else ends.push(...integers);
    } else if (hasIntegerType(variable)) {
      if (isOneOf(value, "unruled")) starts.push(variable);
      for (const operand of integers) {
        append(forwards, operand, variable);
        append(backwards, variable, operand);
      }
    }
  });
  // A float that the checker packs into an array of structs must not make the integers beside it suspect.
  const inVariables = new Map([...forwards].filter(([from]) => !("space" in from)));
  const ofFloats = new Set([...reachable<Carrier>(starts, forwards), ...reachable<Carrier>(packed, inVariables)]);
  return { ofFloats, forFloats: reachable<Carrier>(ends, backwards) };
}

/** The device buffers that a body changes with atomics. */
export function contestedIn(flat: Body): Set<number> {
  const bindings = new Set<number>();
  visitStmts(
    flat,
    (stmt) => stmt.kind === "atomic" && stmt.memory.space === "device" && bindings.add(stmt.memory.binding),
  );
  return bindings;
}

export function flowsIn(flat: Body, resources: Resources): Flows {
  const [sources, targets] = [new Map<Carrier, Carrier[]>(), new Map<Carrier, Carrier[]>()];
  const obstacles: Obstacle[] = [];
  const { ofFloats, forFloats } = bitsIn(flat, resources);
  const contested = contestedIn(flat);
  const stored = new Set<Memory>();

  function flow(from: readonly Carrier[], to: readonly Carrier[], obstacle?: Pick<Obstacle, "span" | "reason">): void {
    if (obstacle) obstacles.push({ ...obstacle, from, to });
    for (const source of from) {
      for (const target of to) {
        append(sources, target, source);
        append(targets, source, target);
      }
    }
  }

  function noteDefinition({ variable, value, span }: Stmt & { kind: "let" | "assign" }): void {
    if (variable.type === "bool") return;
    if (value.kind !== "op") return flow(variablesOf(value), [variable]);
    if (value.op === "unruled")
      flow(variablesOf(value.args[1]), [variable], {
        span,
        reason: hasIntegerType(value) ? REASONS.bits : REASONS.uncovered,
      });
    const moving = movingOperands(value).flatMap((position) => variablesOf(value.args[position]));
    if (moving.length > 0 || value.op === "select") return flow(moving, [variable]);
    const mangled = variablesOf(value).filter(
      (one) => hasIntegerType(one) && (ofFloats.has(one) || forFloats.has(variable)),
    );
    if (mangled.length > 0) flow(mangled, [variable], { span, reason: REASONS.bits });
  }

  function noteAccess(stmt: Stmt & { kind: "load" | "store" | "atomic" }): void {
    const { memory, span } = stmt;
    const held = memory.space === "device" ? resources.carrierOf(memory) : memory;
    if (!held) return;
    const unless = (isFine: boolean, reason: Reason): Pick<Obstacle, "span" | "reason"> | undefined =>
      isFine ? undefined : { span, reason: memory.space === "shared" ? REASONS.shared : reason };
    if (stmt.kind === "load") {
      const isSettled = memory.space === "device" ? !contested.has(memory.binding) : memory.space !== "shared";
      return flow([held], stmt.results, unless(isSettled, REASONS.order));
    }
    if (stmt.kind === "store") {
      if (memory.space === "device") stored.add(held);
      return flow(stmt.values.flatMap(variablesOf), [held]);
    }
    const sums = stmt.op === "add" && memory.type === "f32";
    flow([...variablesOf(stmt.value), ...(sums ? [] : [held])], [held], unless(sums, REASONS.atomic));
    flow([held], stmt.results, unless(false, REASONS.order));
  }

  visitStmts(flat, (stmt) => {
    if (stmt.kind === "let" || stmt.kind === "assign") noteDefinition(stmt);
    else if ("index" in stmt) noteAccess(stmt);
    else if (stmt.kind === "shuffle")
      flow(variablesOf(stmt.value), stmt.results, { span: stmt.span, reason: REASONS.shuffle });
  });
  // Stores on both sides of a barrier may replace each other. Any other obstacle says more, so this comes last.
  someStmt(flat, ({ kind, span }) => {
    if (kind === "barrier")
      for (const held of stored) obstacles.push({ span, reason: REASONS.barrier, from: [held], to: [held] });
    return kind === "barrier";
  });
  return { sources, targets, obstacles };
}

/** All that lies on a way from a start to an end. It throws if such a way has no derivative. */
export function activeIn(flows: Flows, starts: Iterable<Carrier>, ends: Iterable<Carrier>): Set<Carrier> {
  const useful = reachable(ends, flows.sources);
  const active = new Set([...reachable(starts, flows.targets)].filter((carrier) => useful.has(carrier)));
  const meets = (carriers: readonly Carrier[]): boolean => carriers.some((carrier) => active.has(carrier));
  const obstacle = flows.obstacles.find(({ from, to }) => meets(from) && meets(to));
  if (obstacle) throw noDerivative(obstacle.span, obstacle.reason);
  return active;
}
