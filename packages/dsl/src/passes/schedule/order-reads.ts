// When a thread's texels share reads, running them in lockstep keeps rows of texels waiting in registers.
// This pass sweeps over the reads once instead, and uses each as soon as it can. It takes flattened code.
import type { Body, Stmt, Variable } from "../../ir/nodes.js";
import type { Program } from "../../ir/program.js";
import { declaredBy, mapBodies, operandsOf } from "../../ir/walk.js";
import { append, isStableRead, visitVariables } from "../analysis.js";

/** Fewer results than this fit in registers in any order. */
const FEWEST_RESULTS = 64;

interface Task {
  readonly stmt: Stmt;
  readonly position: number;
  readonly operands: Task[];
  /** The one read that its value comes from, "several", or undefined for none. A read is its own origin. */
  origin?: Task | "several";
  lastUse: number;
  done: boolean;
}

function createTasks(run: Body): Task[] {
  const byVariable = new Map<Variable, Task>();
  return run.map((stmt, position) => {
    const task: Task = { stmt, position, operands: [], lastUse: position, done: false };
    for (const operand of operandsOf(stmt)) {
      visitVariables(operand, (variable) => byVariable.has(variable) && task.operands.push(byVariable.get(variable)!));
    }
    for (const { origin } of task.operands) {
      if (!origin) continue;
      if (origin !== "several") origin.lastUse = position;
      task.origin = task.origin && task.origin !== origin ? "several" : origin;
    }
    if (stmt.kind !== "let") task.origin = task;
    for (const variable of declaredBy(stmt)) byVariable.set(variable, task);
    return task;
  });
}

function orderRun(run: Body): Body {
  if (run.flatMap((stmt) => ("results" in stmt ? stmt.results : [])).length < FEWEST_RESULTS) return run;
  const tasks = createTasks(run);
  const users = new Map<Task, Task[]>();
  for (const task of tasks) for (const operand of task.operands) if (operand.origin) append(users, operand, task);
  const out: Stmt[] = [];
  const finished: Task[] = [];

  function emit(goal: Task): void {
    const stack = [goal];
    for (let task = stack.pop(); task; task = stack.pop()) {
      const missing = task.operands.find((operand) => !operand.done);
      if (missing) stack.push(task, missing);
      else if (!task.done) {
        task.done = true;
        out.push(task.stmt);
        finished.push(task);
      }
    }
  }

  const isReady = (task: Task): boolean =>
    task.stmt.kind === "let" && task.operands.every((operand) => operand.done || !operand.origin);

  // In lockstep a filter's first and last rows are all used at once. The midpoint of a read's uses tells them apart.
  const midpoint = (task: Task): number => task.position + task.lastUse;
  for (const read of tasks.filter((task) => task.origin === task).sort((a, b) => midpoint(a) - midpoint(b))) {
    emit(read);
    for (const task of finished) for (const user of users.get(task) ?? []) if (isReady(user)) emit(user);
    finished.length = 0;
  }
  tasks.forEach(emit);
  return out;
}

export function orderReads(flat: Body, program: Program): Body {
  const runs: Body[] = [];
  let run: Stmt[] = [];
  for (const stmt of flat) {
    if (stmt.kind === "let" || isStableRead(stmt, program)) {
      run.push(stmt);
      continue;
    }
    runs.push(orderRun(run), [mapBodies(stmt, (body) => orderReads(body, program))]);
    run = [];
  }
  return [...runs, orderRun(run)].flat();
}
