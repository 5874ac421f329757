// Checking needs the calling thread, and a chain of virtual textures takes many checks. `prepare` spaces them out.
import { KernelCompiler, type Compiling } from "../compile/compiler.js";
import type { Estimate } from "../compile/estimate.js";
import type { Signature } from "../ir/program.js";

const SLICE_MS = 2;
const OUT_OF_TIME = Symbol("out of time");

const host = globalThis as { setImmediate?(then: () => void): unknown };

export class PacedCompiler extends KernelCompiler {
  /** Milliseconds of checking since the last turn of the event loop that was waited for. */
  private spent = 0;
  private isPaced = false;

  override estimate(signature: Signature): Estimate | undefined {
    if (!this.isPaced) return super.estimate(signature);
    if (this.spent > SLICE_MS) throw OUT_OF_TIME;
    const start = performance.now();
    const estimate = super.estimate(signature);
    this.spent += performance.now() - start;
    return estimate;
  }

  async turn(): Promise<void> {
    const later = host.setImmediate ?? setTimeout;
    // One immediate may come in this same round of the loop, before any timer or socket.
    await new Promise<void>((resolve) => later(() => later(resolve)));
    this.spent = 0;
  }

  /** As `aside`, but it starts afresh after each turn. So the work must keep the estimates that it has been given. */
  async inTurns<T>(begin: () => Compiling<T>): Promise<T> {
    for (;;) {
      try {
        return await this.aside(this.paced(begin()));
      } catch (error) {
        if (error !== OUT_OF_TIME) throw error;
      }
      await this.turn();
    }
  }

  /** Launches go on between the steps, and those must not be cut short. */
  private paced<T>(work: Compiling<T>): Compiling<T> {
    const step = <R>(take: () => R): R => {
      this.isPaced = true;
      try {
        return take();
      } finally {
        this.isPaced = false;
      }
    };
    const steps: Pick<Compiling<T>, "next" | "throw"> = {
      next: (...given) => step(() => work.next(...given)),
      throw: (error) => step(() => work.throw(error)),
    };
    return steps as Compiling<T>;
  }
}
