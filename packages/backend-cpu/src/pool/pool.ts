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
  const loaded = new WeakMap<Executable, number>();
  const workers: Thread[] = [];
  let nextKernel = 0;
  let pending: { resolve(milliseconds: number): void; reject(error: TexelateError): void } | undefined;
  let failure: TexelateError | undefined;

  function broadcast(message: unknown): void {
    for (const worker of workers) worker.send(message);
  }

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

  function startWorkers(): void {
    try {
      for (let index = 0; index < threads; index++) {
        workers.push(startThread(WORKER_SOURCE, { message: finishJob, death: fail }));
        workers[index].send({ kind: "start", control, index, threads });
      }
    } catch (cause) {
      fail(cause);
    }
  }

  function load(executable: Executable): number {
    if (!loaded.has(executable)) {
      broadcast({ kind: "load", kernel: nextKernel, code: executable.code });
      loaded.set(executable, nextKernel++);
    }
    return loaded.get(executable)!;
  }

  function run(executable: Executable, args: unknown, boxes: readonly number[]): Promise<number> {
    if (!failure && workers.length === 0) startWorkers();
    if (failure) return Promise.reject(failure);
    const kernel = load(executable);
    const tiles = boxes.length / BOX_WORDS;
    control.set(boxes, CONTROL.boxes);
    Atomics.store(control, CONTROL.finished, 0);
    Atomics.store(control, CONTROL.microseconds, 0);
    const job = { kind: "run", kernel, args, firstTicket: Atomics.load(control, CONTROL.ticket), tiles };
    for (const worker of workers.slice(0, tiles)) worker.send(job);
    for (const worker of workers) worker.setBusy(true);
    return new Promise((resolve, reject) => (pending = { resolve, reject }));
  }

  function forget(executable: Executable): void {
    if (loaded.has(executable)) broadcast({ kind: "forget", kernel: loaded.get(executable) });
  }

  return { threads, run, forget, close };
}
