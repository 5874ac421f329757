// Waits, timers and releases, in the stream's order and off the event loop.
import { Kind, type Context } from "../addon.js";

/** Of the memory pool, kept for the next allocations and transfers. */
const SPARE_BYTES = 512 * 2 ** 20;
/** Releases are gathered for this long, because destroying an array or a module can stall the driver. */
const COLLECTION_DELAY_MS = 25;

export interface Timeline {
  /** Resolves when the work queued so far is done. */
  reached(): Promise<void>;
  time(queue: () => void): Promise<number>;
  /** Runs host work, such as compiling, with the timers paused. */
  untimed<T>(work: () => T): T;
  /** Frees a resource once queued work is done with it. Harmless after `close`. */
  release(kind: Kind, handle: number): void;
  /** Makes `close` wait for a promise. */
  track<T>(work: Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export function createTimeline(context: Context): Timeline {
  const idleEvents: number[] = [];
  const pending = new Set<Promise<unknown>>();
  /** For each running timer, events that alternately start and stop it. */
  const timers: number[][] = [];
  let lastWait: Promise<unknown> = Promise.resolve();
  let collection: NodeJS.Timeout | undefined;
  let closed = false;

  function track<T>(work: Promise<T>): Promise<T> {
    const settled: Promise<unknown> = work.catch(() => {}).then(() => pending.delete(settled));
    pending.add(settled);
    return work;
  }

  function mark(event: number): number {
    context.recordEvent(event);
    return event;
  }

  /** Waits take turns, so that a device uses one thread of the pool however many there are. */
  async function reached(): Promise<void> {
    const event = mark(idleEvents.pop() ?? context.createEvent(false));
    const wait = lastWait.then(async () => {
      while (!(await context.waitBriefly(event)));
      idleEvents.push(event);
    });
    lastWait = wait.catch(() => {});
    await track(wait);
  }

  async function collect(): Promise<void> {
    collection = undefined;
    const retired = context.retiredCount();
    await reached();
    await context.collect(retired, SPARE_BYTES);
  }

  function release(kind: Kind, handle: number): void {
    if (closed) return;
    context.release(kind, handle);
    // A failure here is a lost device, which the user's own next wait reports.
    collection ??= setTimeout(() => void track(collect()), COLLECTION_DELAY_MS).unref();
  }

  const toggle = (timer: number[]): void => void timer.push(mark(context.createEvent(true)));

  async function time(queue: () => void): Promise<number> {
    const timer: number[] = [];
    try {
      toggle(timer);
      timers.push(timer);
      try {
        queue();
      } finally {
        timers.pop();
      }
      toggle(timer);
      await reached();
      let total = 0;
      for (let i = 0; i < timer.length; i += 2) total += context.elapsed(timer[i], timer[i + 1]);
      return total;
    } finally {
      for (const event of timer) release(Kind.event, event);
    }
  }

  return {
    reached,
    release,
    track,
    time: (queue) => track(time(queue)),
    untimed(work) {
      timers.forEach(toggle);
      try {
        return work();
      } finally {
        timers.forEach(toggle);
      }
    },
    async close() {
      // From here on, closing the context is what frees resources.
      closed = true;
      clearTimeout(collection);
      await reached().catch(() => {});
      while (pending.size > 0) await Promise.all(pending);
      await context.close();
    },
  };
}
