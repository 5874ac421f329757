// `device.explain` and `device.prepare`: compiling a call without running it.
import { nextTurn } from "../compile/compiler.js";
import { withAnyTarget } from "../compile/offline.js";
import { readsProduced } from "../base/calls.js";
import type { Generated } from "./driver.js";
import { mayFitUnfused, virtualsOf, type PlanRequest } from "./launch/fusion.js";
import type { Owned } from "./resources/lifetimes.js";
import { withProduced } from "./launch/produced.js";
import type { Runtime } from "./runtime.js";
import type { Explanation } from "./types.js";
import { Variant } from "./launch/variant.js";

export function explanationOf(
  { program, language, source, schedule }: Generated,
  materialised: Explanation[],
): Explanation {
  const { name: kernel, notes, decisions = [] } = program;
  const lines = [
    ...materialised.map((first) => `Rendered first: ${first}\n`),
    `${program.name} (${language})`,
    ...(schedule ? [`  blocks of ${schedule.block.join("×")}, ${schedule.perThread.join("×")} for each thread`] : []),
    ...decisions.map((sentence) => `  ${sentence}`),
    ...program.notes.map(
      ({ subject, operation, native, reason }) =>
        `  ${subject}.${operation}: ${native ? "native" : "emulated"}${reason ? ` (${reason})` : ""}`,
    ),
    "",
    source,
  ];
  const explanation = { kernel, language, source, schedule, decisions, notes, materialised };
  return Object.defineProperty(explanation, "toString", { value: () => lines.join("\n") });
}

interface Requests {
  readonly requests: PlanRequest[];
  readonly temporaries: Owned[];
}

/** The calls that a function makes, none of which runs. */
export function requestsIn(runtime: Runtime, queue: () => void, mayWrite = false): Requests {
  const { calls, temporaries } = runtime.collect(queue, mayWrite);
  const requests = calls.map(({ call, target, count }) => ({ call, target: target?.shape, count, into: target }));
  return { requests, temporaries };
}

/** The calls that the functions of a call's virtual textures make, and then the call itself. */
function requestsFor(runtime: Runtime, request: PlanRequest): Requests {
  let { call } = request;
  if (!readsProduced(call.args)) return { requests: [request], temporaries: [] };
  const { requests, temporaries } = requestsIn(runtime, () => withProduced(runtime, call, (plain) => (call = plain)));
  return { requests: [...requests, { ...request, call }], temporaries };
}

export function explain(runtime: Runtime, request: PlanRequest): Explanation {
  runtime.queue.checkOpen();
  if (request.call.kind === "texels" && !request.target)
    return withAnyTarget((target) => explain(runtime, { ...request, target }));
  const { requests, temporaries } = requestsFor(runtime, request);
  try {
    const kernels = requests.flatMap((one) => generateCall(runtime, one));
    const last = kernels.pop()!;
    return explanationOf(
      last,
      kernels.map((kernel) => explanationOf(kernel, [])),
    );
  } finally {
    for (const owned of temporaries) owned.dispose();
  }
}

function generateCall(runtime: Runtime, request: PlanRequest): Generated[] {
  try {
    return generateStages(runtime, request);
  } catch (error) {
    if (!mayFitUnfused(request.call, error)) throw error;
    return generateStages(runtime, request, false);
  }
}

function generateStages(runtime: Runtime, request: PlanRequest, fuse?: boolean): Generated[] {
  const { compiler, stager, checked } = runtime;
  return compiler.now(stager.stagesOf(request, checked, fuse)).map(({ signature }) => compiler.generate(signature));
}

export async function prepare(runtime: Runtime, request: PlanRequest): Promise<void> {
  runtime.queue.checkOpen();
  await prepareAll(runtime, requestsFor(runtime, request));
}

export async function prepareAll(runtime: Runtime, { requests, temporaries }: Requests): Promise<void> {
  try {
    for (const one of requests) await prepareCall(runtime, one);
  } finally {
    for (const owned of temporaries) owned.dispose();
  }
}

async function prepareCall(runtime: Runtime, request: PlanRequest): Promise<void> {
  try {
    await prepareStages(runtime, request);
  } catch (error) {
    if (!mayFitUnfused(request.call, error)) throw error;
    await prepareStages(runtime, request, false);
  }
}

async function prepareStages(runtime: Runtime, request: PlanRequest, fuse?: boolean): Promise<void> {
  const { compiler, driver, lifetimes, queue, variants } = runtime;
  queue.checkOpen();
  const stages = await compiler.aside(runtime.stager.stagesOf(request, runtime.checked, fuse));
  queue.checkOpen();
  const missing = stages.filter(({ signature }) => !variants.get(signature.key));
  const isChain = virtualsOf(request.call).length > 0;
  const prepared = missing.map(async ({ signature }, index) => {
    // Each kernel of a chain is checked in a turn of its own.
    for (let turn = 0; isChain && turn <= index; turn++) await nextTurn();
    queue.checkOpen();
    const compiled = await compiler.aside(compiler.compile(signature));
    queue.checkOpen();
    const pipeline = await driver.preparePipeline(compiled);
    if (queue.isOpen && !variants.get(signature.key))
      variants.add(new Variant(signature, compiled, pipeline, lifetimes));
    else pipeline.release();
    queue.checkOpen();
  });
  await Promise.all(prepared.map((task) => runtime.outlast(task)));
}
