// Workers that start with the first large job, stay for the next, and take tiles as they become free.
import { TexelateError } from "@texelate/dsl";
import type { Executable } from "../engine.js";
import { BOX_WORDS, MAX_TILES } from "../tiles.js";
import { startThread, type Thread } from "./threads.js";
import { CONTROL, WORKER_SOURCE } from "./worker-source.js";

export interface Pool {
  readonly threads: number;
  /** One job at a time. Resolves with the milliseconds that the workers spent on it, added up. */
  run(executable: Executable, args: unknown, boxes: readonly number[]): Promise<number>;
  forget(executable: Executable): void;
  close(): Promise<void>;
}

export function createPool(threads: number): Pool {
  const control = new Int32Array(new SharedArrayBuffer((CONTROL.boxes + MAX_TILES * BOX_WORDS) * 4));
  /** The first `holders` workers have the code. */
  const loaded = new WeakMap<Executable, { readonly kernel: number; holders: number }>();
  const workers: Thread[] = [];
  let nextKernel = 0;
  let pending: { resolve(milliseconds: number): void; reject(error: TexelateError): void } | undefined;
  let failure: TexelateError | undefined;

  function finishJob(): void {
    if (failure) return;
    for (const worker of workers) worker.setBusy(false);
    pending?.resolve((Atomics.load(control, CONTROL.microseconds) >>> 0) / 1000);
    pending = undefined;
  }

  async function close(): Promise<void> {
    await Promise.all(workers.splice(0).map((worker) => worker.stop()));
  }

  function fail(cause: unknown): void {
    const message = `A worker thread of the CPU device died: ${String(cause)}. Open a new device; \`threads: 1\` needs no workers.`;
    failure ??= new TexelateError("device-lost", message, { cause });
    pending?.reject(failure);
    void close();
  }

  /** A job with few tiles starts few workers. */
  function startWorkers(wanted: number): void {
    try {
      for (let index = workers.length; index < wanted; index++) {
        workers.push(startThread(WORKER_SOURCE, { message: finishJob, death: fail }));
        workers[index].send({ kind: "start", control, index, threads });
      }
    } catch (cause) {
      fail(cause);
    }
  }

  function load(executable: Executable, wanted: number): number {
    if (!loaded.has(executable)) loaded.set(executable, { kernel: nextKernel++, holders: 0 });
    const entry = loaded.get(executable)!;
    for (; entry.holders < wanted; entry.holders++) {
      workers[entry.holders].send({ kind: "load", kernel: entry.kernel, code: executable.code });
    }
    return entry.kernel;
  }

  function run(executable: Executable, args: unknown, boxes: readonly number[]): Promise<number> {
    const tiles = boxes.length / BOX_WORDS;
    const wanted = Math.min(tiles, threads);
    if (!failure) startWorkers(wanted);
    if (failure) return Promise.reject(failure);
    const kernel = load(executable, wanted);
    control.set(boxes, CONTROL.boxes);
    Atomics.store(control, CONTROL.finished, 0);
    Atomics.store(control, CONTROL.microseconds, 0);
    const job = { kind: "run", kernel, args, firstTicket: Atomics.load(control, CONTROL.ticket), tiles };
    for (const worker of workers.slice(0, wanted)) {
      worker.send(job);
      worker.setBusy(true);
    }
    return new Promise((resolve, reject) => (pending = { resolve, reject }));
  }

  function forget(executable: Executable): void {
    const { kernel, holders = 0 } = loaded.get(executable) ?? {};
    for (const worker of workers.slice(0, holders)) worker.send({ kind: "forget", kernel });
  }

  return { threads, run, forget, close };
}
