// The worker's program. It is text, so that bundlers, minifiers and coverage tools leave it as it is.
import { BOX_WORDS, MAX_TILES } from "../tiles.js";

/**
 * Words of the control block that the pool and its workers share. Each tile has a ticket, and tickets count on from
 * job to job. The pool writes `endTicket` last, so a worker that wins a ticket has read the job that it belongs to.
 */
export const CONTROL = {
  ticket: 0,
  finished: 16,
  microseconds: 17,
  firstTicket: 32,
  endTicket: 33,
  kernel: 34,
  /** How many workers take part. */
  crew: 35,
  /** How many may do so before the job ends. */
  fullCrew: 36,
  boxes: 48,
  workers: 48 + MAX_TILES * BOX_WORDS,
} as const;

/** Each worker's own words. It sleeps on `bell`, and returns to its event loop only while `mail` counts more messages. */
export const WORKER = { bell: 0, mail: 1, words: 16 } as const;

export const WORKER_SOURCE = `(reply) => {
  const kernels = new Map();
  let control, index, own;
  let received = 0;
  const read = (word) => Atomics.load(control, word);

  const copy = ({ to, from, rowBytes, pieceBytes }) => (x0, x1, y0, y1, z0, z1) => {
    const length = Math.min(x1 * pieceBytes, rowBytes) - x0 * pieceBytes;
    for (let z = z0; z < z1; z++) {
      for (let y = y0; y < y1; y++) {
        const start = (end) => end.offset + x0 * pieceBytes + y * end.rowPitch + z * end.slicePitch;
        to.bytes.set(from.bytes.subarray(start(from), start(from) + length), start(to));
      }
    }
  };

  function load(code) {
    if (code === undefined) return copy;
    if (typeof code === "string") return (0, eval)(code);
    const imports = { Math, host: { memory: code.memory, rem: (a, b) => a % b } };
    const { run } = new WebAssembly.Instance(code.module, imports).exports;
    return ({ table, scratch, scratchBytes }) => run.bind(null, table, scratch + index * scratchBytes);
  }

  function runTiles(ticket, count) {
    const start = performance.now();
    const { run } = kernels.get(read(${CONTROL.kernel}));
    const firstTicket = read(${CONTROL.firstTicket});
    const tiles = (read(${CONTROL.endTicket}) - firstTicket) | 0;
    let at = ${CONTROL.boxes} + ((ticket - firstTicket) | 0) * ${BOX_WORDS};
    for (let tile = 0; tile < count; tile++, at += ${BOX_WORDS}) {
      run(control[at], control[at + 1], control[at + 2], control[at + 3], control[at + 4], control[at + 5]);
    }
    Atomics.add(control, ${CONTROL.microseconds}, Math.ceil((performance.now() - start) * 1000));
    if (Atomics.add(control, ${CONTROL.finished}, count) + count === tiles) reply("done");
  }

  function workUntilMail() {
    for (;;) {
      const bell = read(own + ${WORKER.bell});
      const ticket = read(${CONTROL.ticket});
      const left = (read(${CONTROL.endTicket}) - ticket) | 0;
      const crew = read(${CONTROL.crew});
      if (read(own + ${WORKER.mail}) !== received) return;
      if (left <= 0 || index >= crew) {
        Atomics.wait(control, own + ${WORKER.bell}, bell);
        continue;
      }
      // Long stretches at first keep neighbouring tiles on one core; single tiles at the end even out the finish.
      const count = Math.ceil(left / (read(${CONTROL.fullCrew}) * 4));
      if (Atomics.compareExchange(control, ${CONTROL.ticket}, ticket, ticket + count) === ticket) runTiles(ticket, count);
    }
  }

  return (message) => {
    const { kind, kernel } = message;
    if (kind === "start") ({ control, index, own } = message);
    else if (kind === "load") kernels.set(kernel, { start: load(message.code) });
    else if (kind === "bind") kernels.get(kernel).run = kernels.get(kernel).start(message.args);
    else kernels.delete(kernel);
    received = (received + 1) | 0;
    workUntilMail();
  };
}`;
