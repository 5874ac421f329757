// Which schedules suit a kernel, judged by its shape alone.
import type { Triple } from "../ir/nodes.js";
import type { Program } from "../ir/program.js";
import type { Schedule } from "../runtime/driver.js";

export function defaultSchedule(program: Program): Schedule {
  const single: Triple = [1, 1, 1];
  if (program.workgroup) return { block: program.workgroup, perThread: single };
  return { block: program.kind === "texels" ? [16, 16, 1] : [256, 1, 1], perThread: single };
}

export function candidateSchedules(program: Program): Schedule[] {
  return [defaultSchedule(program)];
}
