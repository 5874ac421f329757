import type { Backend } from "@texelate/dsl";
import { checkChoice, checkInteger, checkOpenOptions, createDevice } from "@texelate/dsl/backend";
import { createDriver } from "./driver.js";
import { createJsEngine } from "./js/engine.js";
import { separateBuffers } from "./memory/heap.js";
import { createLinearHeap } from "./memory/linear-heap.js";
import { CAN_START_THREADS, coreCount } from "./pool/threads.js";
import { createQueue } from "./queue.js";
import { createSimdEngine } from "./simd/engine.js";

export interface CpuOptions {
  /** "simd" is the default. "js" is slower, works with debuggers, and is the default with `checked: true`. */
  readonly engine?: "js" | "simd";
  /** All cores by default for "simd", and one for "js". Always one where workers cannot share memory. */
  readonly threads?: number;
}

const MAX_THREADS = 256;

export const cpu: Backend<CpuOptions> = {
  name: "cpu",
  probe: async () => ({ available: true }),
  async open(given) {
    const options = checkOpenOptions("cpu", given, ["engine", "threads"]);
    const { engine = options.checked ? "js" : "simd" } = options;
    checkChoice("The CPU's `engine`", engine, ["simd", "js"]);
    const { threads: wanted = engine === "js" ? 1 : Math.min(coreCount(), MAX_THREADS) } = options;
    checkInteger("The CPU's `threads`", wanted, 1, MAX_THREADS);
    // The race detector must see every access.
    const threads = CAN_START_THREADS && !(options.checked && engine === "js") ? wanted : 1;

    const queue = createQueue();
    if (engine === "simd") {
      return createDevice(createDriver(createSimdEngine(createLinearHeap(), queue, threads), queue, threads), options);
    }
    const heap = threads > 1 ? createLinearHeap() : separateBuffers;
    return createDevice(createDriver(createJsEngine(heap, queue.report), queue, threads), options);
  },
};
