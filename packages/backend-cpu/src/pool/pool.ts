// Workers that start as the work grows, stay for the next job, and take tiles as they become free.
import { TexelateError } from "@texelate/dsl";
import type { Executable } from "../engine.js";
import { BOX_WORDS } from "../tiles.js";
import { startThread, type Thread } from "./threads.js";
import { CONTROL, WORKER, WORKER_SOURCE } from "./worker-source.js";

/** A worker takes tens of milliseconds and several MiB to start, so their number doubles only with this many shares of work. */
const SHARES_TO_DOUBLE = 80;
/** Idle time cancels work at this rate, so short jobs with long gaps never add up to another worker. */
const FORGETTING = 1 / 4;

/** A kernel, or with no code, a copy. */
export interface Program {
  readonly code?: Executable["code"];
}

export interface Pool {
  readonly threads: number;
  /** How many workers a job of this length is worth. None, if it is better run on the calling thread. */
  crewFor(milliseconds: number): number;
  /**
   * One job at a time, on at most `crew` workers. `expected` is infinite if nothing is known of its length. Resolves with
   * the milliseconds that they spent on it, added up.
   */
  run(program: Program, args: unknown, boxes: readonly number[], crew: number, expected: number): Promise<number>;
  forget(program: Program): void;
  close(): Promise<void>;
}

/** A worker is started or woken only for at least `leastShare` milliseconds of a job. */
export function createPool(threads: number, leastShare: number): Pool {
  const control = new Int32Array(new SharedArrayBuffer((CONTROL.workers + threads * WORKER.words) * 4));
  /** With the arguments that each worker was last sent, for those that have the code. */
  const loaded = new WeakMap<Program, { readonly kernel: number; readonly bound: unknown[] }>();
  const workers: Thread[] = [];
  let nextKernel = 0;
  let pending: { resolve(milliseconds: number): void; reject(error: TexelateError): void } | undefined;
  let failure: TexelateError | undefined;
  const doubling = SHARES_TO_DOUBLE * leastShare;
  let [recentWork, idleSince] = [0, 0];
  let growing: ReturnType<typeof setInterval> | undefined;

  function finishJob(): void {
    if (failure) return;
    clearInterval(growing);
    for (const worker of workers) worker.setBusy(false);
    const milliseconds = (Atomics.load(control, CONTROL.microseconds) >>> 0) / 1000;
    recentWork += milliseconds;
    idleSince = performance.now();
    pending?.resolve(milliseconds);
    pending = undefined;
  }

  async function close(): Promise<void> {
    clearInterval(growing);
    await Promise.all(workers.splice(0).map((worker) => worker.stop()));
  }

  function fail(cause: unknown): void {
    const message = `A worker thread of the CPU device died: ${String(cause)}. Open a new device; \`threads: 1\` needs no workers.`;
    failure ??= new TexelateError("device-lost", message, { cause });
    pending?.reject(failure);
    void close();
  }

  const wordsOf = (index: number): number => CONTROL.workers + index * WORKER.words;

  function ring(index: number): void {
    Atomics.add(control, wordsOf(index) + WORKER.bell, 1);
    Atomics.notify(control, wordsOf(index) + WORKER.bell);
  }

  /** The worker reads it when it is next rung, before it takes a tile. */
  function send(index: number, message: object): void {
    Atomics.add(control, wordsOf(index) + WORKER.mail, 1);
    workers[index].send(message);
  }

  function startWorkers(crew: number): void {
    try {
      for (let index = workers.length; index < crew; index++) {
        workers.push(startThread(WORKER_SOURCE, { message: finishJob, death: fail }));
        send(index, { kind: "start", control, index, own: wordsOf(index) });
      }
    } catch (cause) {
      fail(cause);
    }
  }

  /** Messages are slow, so a worker is sent only what it lacks. */
  function brief(program: Program, args: unknown, crew: number): number {
    if (!loaded.has(program)) loaded.set(program, { kernel: nextKernel++, bound: [] });
    const { kernel, bound } = loaded.get(program)!;
    for (let index = 0; index < crew; index++) {
      if (index === bound.length) send(index, { kind: "load", kernel, code: program.code });
      if (bound[index] !== args) send(index, { kind: "bind", kernel, args });
      bound[index] = args;
    }
    return kernel;
  }

  function crewFor(milliseconds: number): number {
    const shares = Math.floor(milliseconds / leastShare);
    return shares >= 2 ? Math.min(shares, threads) : 0;
  }

  /** Starts as many of `most` workers as the work has earned, with `more` milliseconds of it, and says how many there are. */
  function hire(most: number, more: number): number {
    const earned = doubling > 0 ? 2 ** Math.floor((recentWork + more) / doubling) : most;
    if (!failure) startWorkers(Math.min(most, earned));
    return Math.min(most, workers.length);
  }

  function wake(crew: number): void {
    for (let index = 0; index < crew; index++) ring(index);
    for (const worker of workers.slice(0, crew)) worker.setBusy(true);
  }

  /** Adds workers to a job for as long as it lasts. The time until the first one has started does not count. */
  function grow(program: Program, args: unknown, most: number, length: number): void {
    growing = setInterval(() => {
      const ticket = Atomics.load(control, CONTROL.ticket);
      if (ticket === control[CONTROL.firstTicket] || ticket === control[CONTROL.endTicket]) return;
      const crew = hire(most, (length += doubling));
      brief(program, args, crew);
      Atomics.store(control, CONTROL.crew, crew);
      wake(crew);
      if (crew === most) clearInterval(growing);
    }, doubling);
  }

  function run(
    program: Program,
    args: unknown,
    boxes: readonly number[],
    most: number,
    expected: number,
  ): Promise<number> {
    const tiles = boxes.length / BOX_WORDS;
    const fullCrew = Math.min(tiles, most);
    const known = expected < Infinity ? expected : 0;
    recentWork = Math.max(0, recentWork - FORGETTING * (performance.now() - idleSince));
    const crew = hire(fullCrew, known);
    if (failure) return Promise.reject(failure);
    const firstTicket = Atomics.load(control, CONTROL.ticket);
    control.set(boxes, CONTROL.boxes);
    control[CONTROL.finished] = control[CONTROL.microseconds] = 0;
    control[CONTROL.firstTicket] = firstTicket;
    control[CONTROL.kernel] = brief(program, args, crew);
    control[CONTROL.crew] = crew;
    control[CONTROL.fullCrew] = fullCrew;
    Atomics.store(control, CONTROL.endTicket, firstTicket + tiles);
    wake(crew);
    if (crew < fullCrew) grow(program, args, fullCrew, known);
    return new Promise((resolve, reject) => (pending = { resolve, reject }));
  }

  function forget(program: Program): void {
    const { kernel, bound = [] } = loaded.get(program) ?? {};
    for (let index = 0; index < Math.min(bound.length, workers.length); index++) {
      send(index, { kind: "forget", kernel });
      ring(index);
    }
  }

  return { threads, crewFor, run, forget, close };
}
