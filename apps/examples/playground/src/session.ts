// One worker that compiles and runs examples, one request at a time.
import { wrap, type Remote } from "comlink";
import { unwrap, type Engine, type Frame, type Language } from "./protocol.js";
import type { Compiler } from "./workers/compiler.js";
import type { Runner } from "./workers/runner.js";

const compiler = wrap<Compiler>(new Worker(new URL("./workers/compiler.ts", import.meta.url), { type: "module" }));

export interface Session {
  open(engine: Engine, image: ImageData | undefined): Promise<void>;
  load(source: string): Promise<void>;
  frame(seconds: number): Promise<Frame>;
  generate(language: Language): Promise<string>;
  /** Stops the worker at once. Requests in flight never settle, so whatever awaits them stops too. */
  end(): void;
}

export function startSession(): Session {
  const worker = new Worker(new URL("./workers/runner.ts", import.meta.url), { type: "module" });
  const runner: Remote<Runner> = wrap(worker);
  let ended = false;
  const unlessEnded = <T>(request: Promise<T>): Promise<T> =>
    new Promise((resolve, reject) => {
      worker.onerror = ({ message }) => reject(new Error(message ?? "The worker could not be started."));
      request.then((value) => ended || resolve(value), reject);
    });
  return {
    open: async (engine, image) => unwrap(await unlessEnded(runner.open(engine, image))),
    async load(source) {
      const code = unwrap(await unlessEnded(compiler.compile(source)));
      unwrap(await unlessEnded(runner.load(code)));
    },
    frame: async (seconds) => unwrap(await unlessEnded(runner.frame(seconds))),
    generate: async (language) => unwrap(await unlessEnded(runner.generate(language))),
    end() {
      ended = true;
      worker.terminate();
    },
  };
}
