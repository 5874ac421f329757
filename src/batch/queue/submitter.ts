// The batch's side of a queue: it adds tasks, and hears how they end.
import { TexelateError } from "@texelate/dsl";
import type { Queue, QueueEvents, QueueEventsListener, QueueEventsProducer } from "bullmq";
import { createHash, randomUUID } from "node:crypto";
import { opendir, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { RunnerProcess } from "../runner-process.js";
import type { Machine, Places } from "../settings.js";
import { failureOf, isSaved, stampOf, type Executor, type Outcome, type Task } from "../tasks.js";
import type { BatchOptions } from "../types.js";
import { connect, queueName, type Address, type Server } from "./server.js";

const GATHER_MS = 50;
const TASKS_AT_ONCE = 500;
const AUDIT_MS = 1000;
/** As many as BullMQ keeps. */
const KEPT_EVENTS = 10_000;

interface Listener extends QueueEventsListener {
  audited(event: { mark: string }): void;
}

interface Pending {
  readonly task: Task;
  resolve(outcome: Outcome): void;
  reject(error: unknown): void;
}

class Submitter implements Executor {
  readonly window = 10_000;
  private readonly queue: Queue<Task>;
  private readonly events: QueueEvents;
  private readonly marks: QueueEventsProducer;
  /** The tasks that the server lacked, by the mark that was then put among its events. */
  private readonly missing = new Map<string, string[]>();
  private readonly pending = new Map<string, Pending>();
  private readonly unsent = new Set<string>();
  private readonly auditing = setInterval(() => this.audit().catch(this.server.report), AUDIT_MS);
  private gathering: NodeJS.Timeout | undefined;
  private isClosed = false;
  private wasActive = true;
  private isWithoutWorkers = false;

  constructor(
    private readonly server: Server,
    private readonly places: Places,
    private readonly version: string,
    private readonly options: BatchOptions,
  ) {
    const { bullmq, connection, report } = server;
    const name = queueName(options.name, version);
    this.queue = new bullmq.Queue<Task>(name, { connection }).on("error", report);
    // BullMQ makes each read of events through this. After a pause, one read brings the news of many files.
    class PacedEvents extends bullmq.QueueEvents {
      protected override async checkConnectionError<T>(read: () => Promise<T>): Promise<T | undefined> {
        const news = await super.checkConnectionError(read);
        return new Promise((resolve) => setTimeout(resolve, GATHER_MS, news));
      }
    }
    this.events = new PacedEvents(name, { connection })
      .on("error", report)
      .on("completed", ({ jobId, returnvalue }) => this.settle(jobId, returnvalue as unknown as Outcome))
      .on("failed", ({ jobId, failedReason }) => this.settle(jobId, { code: "job", message: failedReason }))
      .on<Listener>("audited", ({ mark }: { mark: string }) => this.sendMissing(mark));
    this.marks = new bullmq.QueueEventsProducer(name, { connection }).on("error", report);
  }

  async open(): Promise<this> {
    await Promise.all([this.queue.waitUntilReady(), this.events.waitUntilReady()]);
    return this;
  }

  private settle(id: string, outcome: Outcome): void {
    this.wasActive = true;
    this.pending.get(id)?.resolve(outcome);
    this.pending.delete(id);
  }

  private send(ids: Iterable<string>): void {
    if (this.isClosed) return;
    for (const id of ids) this.unsent.add(id);
    this.gathering ??= setTimeout(() => {
      this.flush().catch((error: unknown) => {
        const refusal = new TexelateError("unavailable", `The queue took no work: ${this.server.describe(error)}`);
        for (const { reject } of this.pending.values()) reject(refusal);
      });
    }, GATHER_MS);
  }

  private async flush(): Promise<void> {
    while (this.unsent.size > 0) {
      const jobs = [];
      for (const jobId of this.unsent) {
        this.unsent.delete(jobId);
        const data = this.pending.get(jobId)?.task;
        if (data) jobs.push({ name: "file", data, opts: { jobId, removeOnComplete: true, removeOnFail: true } });
        if (jobs.length === TASKS_AT_ONCE) break;
      }
      await this.queue.addBulk(jobs);
    }
    this.gathering = undefined;
  }

  /**
   * A server that restarts may forget tasks, or the news of their end. Adding them again mends both, since a worker
   * passes over an output that is there.
   */
  private async audit(): Promise<void> {
    const isQuiet = !this.wasActive && !this.gathering && this.server.connection.status === "ready";
    this.wasActive = false;
    if (!isQuiet) return;
    if ((await this.queue.getJobCountByTypes("waiting", "active")) < this.pending.size) await this.markMissing();

    const isWithoutWorkers = (await this.queue.getWorkersCount()) === 0;
    if (isWithoutWorkers && !this.isWithoutWorkers) {
      const needs = "the same job files, options, name and release of Texelate";
      this.options.onNotice?.(`Waiting for a worker with version ${this.version} of the job. It needs ${needs}.`);
    }
    this.isWithoutWorkers = isWithoutWorkers;
  }

  /** A task that has just ended is missing too, and must not start afresh. Its news comes before the mark. */
  private async markMissing(): Promise<void> {
    const ids = [...this.pending.keys()].filter((id) => !this.unsent.has(id));
    const present = new Set(await this.queue.getRanges(["wait", "active"], 0, -1));
    const mark = randomUUID();
    this.missing.set(
      mark,
      ids.filter((id) => !present.has(id)),
    );
    await this.marks.publishEvent({ eventName: "audited", mark }, KEPT_EVENTS);
  }

  private sendMissing(mark: string): void {
    const ids = this.missing.get(mark);
    if (!ids) return;
    this.missing.clear();
    this.send(ids);
  }

  private async hasArrived(task: Task): Promise<boolean> {
    const path = join(this.places.output, task.output);
    const isThere = async (): Promise<boolean> => isSaved(task, await stampOf(path));
    if (await isThere()) return true;
    // A network file system remembers that a name was missing, until its folder is opened again.
    const folders = [];
    for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) folders.unshift(folder);
    for (const folder of folders) await (await opendir(folder).catch(() => undefined))?.close();
    return isThere();
  }

  async run(given: Task): Promise<Outcome> {
    let task: Task;
    try {
      task = { ...given, bytes: (await stat(join(this.places.input, given.input))).size };
    } catch (error) {
      return failureOf(error);
    }
    // A batch that is run again finds its tasks still in the queue, by these ids.
    const id = `f${createHash("sha256").update(JSON.stringify(task)).digest("base64url").slice(0, 22)}`;
    const outcome = await new Promise<Outcome>((resolve, reject) => {
      this.pending.set(id, { task, resolve, reject });
      this.send([id]);
    });
    if ("code" in outcome || (await this.hasArrived(task))) return outcome;
    const message = `A worker did it, but ${task.output} has not arrived. Give the workers the batch's own output folder.`;
    return { code: "file-access", message };
  }

  async close(): Promise<void> {
    clearInterval(this.auditing);
    clearTimeout(this.gathering);
    this.isClosed = true;
    this.unsent.clear();
    await Promise.allSettled([this.events.close(), this.marks.close(), this.queue.close()]);
    this.server.connection.disconnect();
  }
}

/** The job is loaded in a runner, as it is by a worker, so that both come to the same version. */
async function versionOf(places: Places, { options }: Machine): Promise<string> {
  const runner = new RunnerProcess({ ...places, options, queued: true }, 1);
  return (await runner.ready.finally(() => runner.close())).version!;
}

export async function openQueue(
  address: Address,
  places: Places,
  machine: Machine,
  options: BatchOptions,
): Promise<Executor> {
  const server = await connect(address, options.onNotice);
  try {
    return await new Submitter(server, places, await versionOf(places, machine), options).open();
  } catch (error) {
    server.connection.disconnect();
    throw error;
  }
}
