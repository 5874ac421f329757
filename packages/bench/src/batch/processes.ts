// Starts the contenders, and reads their use of the machine from Linux's /proc.
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const built = (name: string): string => fileURLToPath(new URL(`../../dist/batch/${name}`, import.meta.url));
export const COMMAND = fileURLToPath(new URL("../../../../dist/cli/main.js", import.meta.url));

const MS_PER_TICK = 10;

export interface Started {
  readonly child: ChildProcess;
  /** Rejects unless it succeeds. */
  readonly ended: Promise<void>;
}

/** `cores` are the only ones that it and its children may use. */
export function startNode(args: readonly string[], env = {}, cores?: readonly number[]): Started {
  const [program, ...rest] = [...(cores ? ["taskset", "-c", cores.join()] : []), process.execPath, ...args];
  const child = spawn(program, rest, { env: { ...process.env, ...env } });
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (printed += text));
  const ended = once(child, "close").then(([code]) => {
    if (code !== 0) throw new Error(`${args[0]} failed:\n${printed}`);
  });
  return { child, ended };
}

const statusOf = (pid: number | "self"): string => readFileSync(`/proc/${pid}/status`, "utf8");

/** The processor time of this process's children that have ended, and of theirs. */
export function childrenMilliseconds(): number {
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ");
  return MS_PER_TICK * (Number(fields[13]) + Number(fields[14]));
}

/** Of a process and its children. One that has just ended counts as nothing. */
export function residentMiB(pid: number): number {
  try {
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
    const own = Number(/VmRSS:\s*(\d+)/.exec(statusOf(pid))?.[1] ?? 0) / 1024;
    return children.reduce((sum, child) => sum + residentMiB(Number(child)), own);
  } catch {
    return 0;
  }
}

/** The lowest-numbered thread of the same physical core. */
function physicalCoreOf(core: number): number {
  const siblings = `/sys/devices/system/cpu/cpu${core}/topology/thread_siblings_list`;
  return existsSync(siblings) ? parseInt(readFileSync(siblings, "utf8")) : core;
}

/** The threads of a physical core come together, so that a quarter of the list is a quarter of the machine. */
export function allowedCores(): number[] {
  const ranges = /Cpus_allowed_list:\s*(\S+)/.exec(statusOf("self"))![1].split(",");
  const cores = ranges.flatMap((range) => {
    const [first, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
  return cores.sort((a, b) => physicalCoreOf(a) - physicalCoreOf(b));
}
