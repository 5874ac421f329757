// The worker's program. It is text, so that bundlers, minifiers and coverage tools leave it as it is.
import { BOX_WORDS } from "../tiles.js";

/**
 * Words of the control block that the pool and its workers share. Tickets count on from job to job,
 * so a worker that comes to a job late finds them gone and touches nothing.
 */
export const CONTROL = { ticket: 0, finished: 16, microseconds: 17, boxes: 32 } as const;

export const WORKER_SOURCE = `(reply) => {
  const kernels = new Map();
  let control, index, threads;

  function load(code) {
    if (typeof code === "string") return (0, eval)(code);
    const imports = { Math, host: { memory: code.memory, rem: (a, b) => a % b } };
    const { run } = new WebAssembly.Instance(code.module, imports).exports;
    return ({ table, scratch, scratchBytes }) => run.bind(null, table, scratch + index * scratchBytes);
  }

  function work({ kernel, args, firstTicket, tiles }) {
    let run;
    for (;;) {
      const ticket = Atomics.load(control, ${CONTROL.ticket});
      const first = (ticket - firstTicket) | 0;
      if (first >= tiles) return;
      // Long stretches at first keep neighbouring tiles on one core; single tiles at the end even out the finish.
      const count = Math.ceil((tiles - first) / (threads * 8));
      if (Atomics.compareExchange(control, ${CONTROL.ticket}, ticket, ticket + count) !== ticket) continue;
      const start = performance.now();
      run ??= kernels.get(kernel)(args);
      for (let tile = first; tile < first + count; tile++) {
        const at = ${CONTROL.boxes} + tile * ${BOX_WORDS};
        run(control[at], control[at + 1], control[at + 2], control[at + 3], control[at + 4], control[at + 5]);
      }
      Atomics.add(control, ${CONTROL.microseconds}, Math.ceil((performance.now() - start) * 1000));
      if (Atomics.add(control, ${CONTROL.finished}, count) + count === tiles) reply("done");
    }
  }

  return (message) => {
    if (message.kind === "start") ({ control, index, threads } = message);
    else if (message.kind === "load") kernels.set(message.kernel, load(message.code));
    else if (message.kind === "forget") kernels.delete(message.kernel);
    else work(message);
  };
}`;
