// Threads in Node.js and in browsers. Nothing here is imported from Node.js, so bundlers need no shims.
import { CAN_SHARE_MEMORY } from "../memory/linear-heap.js";

export interface Thread {
  send(message: unknown): void;
  /** Whether it keeps the process alive. */
  setBusy(busy: boolean): void;
  stop(): Promise<unknown>;
}

export interface ThreadEvents {
  message(message: unknown): void;
  death(cause: unknown): void;
}

const workerThreads = globalThis.process?.getBuiltinModule?.("node:worker_threads");

export const CAN_START_THREADS = CAN_SHARE_MEMORY && (workerThreads !== undefined || typeof Worker === "function");

export function coreCount(): number {
  return workerThreads ? process.getBuiltinModule("node:os").availableParallelism() : navigator.hardwareConcurrency;
}

function startNodeThread(source: string, events: ThreadEvents): Thread {
  const script = `const port = require("node:worker_threads").parentPort;
    port.on("message", (${source})((reply) => port.postMessage(reply)));`;
  // The application's loaders and preloads would only slow the start.
  const worker = new workerThreads.Worker(script, { eval: true, execArgv: [], env: {} });
  worker.on("message", events.message);
  worker.on("error", events.death);
  worker.on("exit", (code) => events.death(`it exited with code ${code}`));
  return {
    send: (message) => worker.postMessage(message),
    setBusy: (busy) => (busy ? worker.ref() : worker.unref()),
    stop: () => worker.terminate(),
  };
}

function startWebThread(source: string, events: ThreadEvents): Thread {
  const script = `const handle = (${source})((reply) => postMessage(reply));
    onmessage = (event) => handle(event.data);
    onmessageerror = () => { throw new Error("a message could not be received"); };`;
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const worker = new Worker(url);
  URL.revokeObjectURL(url);
  worker.onmessage = (event) => events.message(event.data);
  worker.onerror = (event) => events.death(event.message ?? "it did not start; the page must allow `worker-src blob:`");
  return { send: (message) => worker.postMessage(message), setBusy() {}, stop: async () => worker.terminate() };
}

/** `source` is a function that takes a way to reply, and returns the handler of messages. */
export function startThread(source: string, events: ThreadEvents): Thread {
  return workerThreads ? startNodeThread(source, events) : startWebThread(source, events);
}
