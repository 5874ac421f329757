// Texelate's time for each kernel of the corpus, with its default schedule and with the others.
import type { Device } from "@texelate/dsl";
import { probesOf } from "../data.js";
import { measure, type Timing } from "../measure.js";
import { messageOf, type Entry } from "../results.js";
import { attempt, isSoftware, withDevice } from "../suite.js";
import { checkOutput, type Prepared, type Problem } from "../workloads/workload.js";
import { sizeOf, type NaiveKernel } from "./naive.js";
import { entryFor, ours, type Run } from "./run.js";

/** Random probes seldom fall on an edge, so this many elements at each end are checked too. */
const ENDS = 128;
/** Milliseconds. A GPU cannot be interrupted, and one that needs this long at the small size would be held for minutes. */
const HOPELESS = 20;
/** Milliseconds. A run this long is timed once. */
const STEADY = 250;
/** Milliseconds. The CPU's threads start as the work grows, and are all running by then. */
const RAMP = 200;

export function check(problem: Problem, prepared: Prepared): Promise<void> {
  const { length } = problem;
  const first = Array.from({ length: Math.min(ENDS, length) }, (_, index) => index);
  return checkOutput(problem, prepared, [
    ...new Set([...probesOf(length), ...first, ...first.map((i) => length - 1 - i)]),
  ]);
}

/** Checks the first run, and times those after it. */
export async function checkAndTime(device: Device, problem: Problem, job: Prepared): Promise<Pick<Timing, "median">> {
  job.queue();
  await check(problem, job);
  const once = await device.time(job.queue);
  if (once > STEADY) return { median: once };
  const ramped = performance.now() + (device.backend === "cpu" ? RAMP : 0);
  while (performance.now() < ramped) await device.time(job.queue);
  return measure(device, job.queue);
}

async function trySmall(device: Device, kernel: NaiveKernel): Promise<void> {
  const problem = kernel.create(kernel.small);
  const job = problem.setUp(device);
  job.queue();
  await check(problem, job).catch((error: unknown) => {
    throw new Error(`At the small size, ${messageOf(error)}`);
  });
  if (isSoftware(device)) return;
  const milliseconds = Math.min(await device.time(job.queue), await device.time(job.queue));
  if (milliseconds > HOPELESS) throw new Error(`Not run: the small size takes ${milliseconds.toFixed(0)} ms.`);
}

async function tuned(device: Device, problem: Problem, usual: Entry): Promise<Entry[]> {
  const job = problem.setUp(device);
  const trials = (await job.tune?.()) ?? [];
  if (trials.length === 0) return [];
  const candidates = trials.map(({ schedule, milliseconds }) => ({
    ...usual,
    contender: ours(device.backend, "candidate"),
    variant: JSON.stringify(schedule),
    milliseconds,
  }));
  const { workload, shrink, variant } = candidates[0];
  const winner = { ...entryFor(workload, ours(device.backend, "tuned"), shrink), variant };
  return [...candidates, await attempt(winner, () => checkAndTime(device, problem, job))];
}

export async function timeKernels({ kernels, backends, shrink, results, record }: Run, tune: boolean): Promise<void> {
  for (const kernel of kernels) {
    const problem = kernel.create(sizeOf(kernel, shrink));
    for (const backend of backends) {
      const base = entryFor(kernel.id, ours(backend.name), shrink);
      await withDevice(backend, async (device) => {
        results.machine[backend.name] = device.description;
        await trySmall(device, kernel);
        const job = problem.setUp(device);
        const described = { ...base, variant: JSON.stringify(job.explain?.().schedule) };
        const entry = await attempt(described, () => checkAndTime(device, problem, job));
        record(entry);
        if (!tune || entry.fault || !job.tune) return;
        const failed = (error: unknown): Entry[] => [
          { ...base, contender: ours(backend.name, "tuned"), fault: messageOf(error) },
        ];
        record(...(await tuned(device, problem, entry).catch(failed)));
      }).catch((error: unknown) => record({ ...base, fault: messageOf(error) }));
    }
  }
}
