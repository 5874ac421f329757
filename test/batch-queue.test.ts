import { Queue, QueueEvents } from "bullmq";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { runBatch, runWorker } from "../dist/batch/index.js";
import { eventually, filesIn, INVERT, numbered, put, ROOT, texelate, workplace } from "./support/batches.js";
import { has } from "./support/needs.js";
import { freePort, startValkey, VALKEY_ABSENCE } from "./support/valkey.js";

const PASSWORD = "s3cr/et#99";

async function queued(names: readonly string[], settings: string[] = []) {
  const place = workplace(names);
  const server = await startValkey(place.folder, settings);
  onTestFinished(server.kill);
  const { input, output } = place;
  const queue = server.url;
  return {
    ...place,
    server,
    queue,
    workerProcess: (...flags: string[]) =>
      texelate(["worker", INVERT, input, output, "--queue", queue, "--lease", "2", "--cores", "1", ...flags]),
    /** In this process, with its runners outside it. */
    async worker(job: string, options = {}, folders = [input, output]) {
      const stop = new AbortController();
      let running: Promise<void>;
      const { version } = await new Promise<{ version: string }>((onReady, reject) => {
        running = runWorker(job, folders[0], folders[1], { queue, cores: 1, signal: stop.signal, onReady, ...options });
        running.catch(reject);
      });
      const close = () => (stop.abort(), running.catch(() => {}));
      onTestFinished(close);
      return { version, running, close };
    },
  };
}

describe.runIf(has("valkey", VALKEY_ABSENCE))("with a server", () => {
  test("every output is made, though a worker and the batch are killed and the server restarts", async () => {
    const names = [...numbered("a", 10), ...numbered("b/gated", 10), ...numbered("c", 30)];
    const place = await queued(names, ["--appendonly", "yes", "--appendfsync", "always"]);
    const { input, output, queue, server, calls } = place;
    put(join(input, "bad.pgm"), "P5 4 4 255 cut");
    const [victim, survivor] = [place.workerProcess(), place.workerProcess()];
    const args = ["batch", INVERT, input, output, "--type", "png", "--queue", queue];
    const first = texelate(args);
    // Each worker holds three files, which wait at the gate.
    await eventually(() => expect(calls().filter(({ name }) => name.includes("gated"))).toHaveLength(6));
    victim.child.kill("SIGKILL");
    first.child.kill("SIGKILL");
    await victim.ended;

    await server.kill();
    await eventually(() => expect(survivor.stderr).toContain(`Lost the queue at ${queue}.`));
    place.openGate();
    await server.start();
    const second = texelate(args);
    expect(await second.ended).toBe(1);
    expect(second.stderr).toMatch(/Failed:\n {2}bad\.pgm\n {4}[^\n]*\n$/);
    await place.expectInverted(names);
    // Only the three that the killed worker held were begun twice.
    expect(calls().filter(({ name }) => name !== "bad.pgm")).toHaveLength(names.length + 3);

    survivor.child.kill("SIGTERM");
    expect(await survivor.ended).toBe(0);
  });

  test("a batch outlives a server that forgets everything, and leaves no task in it", async () => {
    const names = [...numbered("a", 5), ...numbered("gated", 15)];
    const { input, output, queue, server, worker, calls, openGate, expectInverted } = await queued(names);
    const { version } = await worker(INVERT);
    const notices: string[] = [];
    const batch = runBatch(INVERT, input, output, { type: "png", queue, onNotice: (text) => notices.push(text) });
    await eventually(() => expect(calls().filter(({ name }) => name.includes("gated"))).toHaveLength(3));
    await server.kill();
    openGate();
    await eventually(() => expect(notices).toContain(`Lost the queue at ${queue}. Waiting for it to come back.`));
    await server.start();

    expect(await batch).toMatchObject({ total: 20, done: 20, failures: [] });
    await expectInverted(names);
    expect(calls()).toHaveLength(names.length);
    const tasks = new Queue(`texelate-default-${version}`, { connection: { url: queue } });
    await eventually(async () => expect(await tasks.getJobCountByTypes()).toBe(0));
    await tasks.close();
  });

  test("a file that has failed is not begun again when the batch is slow to hear of it", async () => {
    const { input, output, queue, worker, triesOf } = await queued([]);
    put(join(input, "bad.pgm"), "P5 4 4 255 cut");
    const batch = texelate(["batch", INVERT, input, output, "--queue", queue]);
    await eventually(() => expect(batch.stderr).toContain("Waiting for a worker"));
    batch.child.kill("SIGSTOP");
    const { version } = await worker(INVERT);
    const tasks = new Queue(`texelate-default-${version}`, { connection: { url: queue } });
    const drained = () => eventually(async () => expect(await tasks.getJobCountByTypes()).toBe(0));
    await drained();
    // Its next look for lost tasks is then overdue, and comes before the news.
    await setTimeout(1000);
    batch.child.kill("SIGCONT");
    expect(await batch.ended).toBe(1);
    await drained();
    await tasks.close();
    expect(triesOf("bad.pgm")).toBe(1);
  });

  test("a batch can be stopped while its server is away", async () => {
    const { input, output, queue, server } = await queued(["a.pgm"]);
    const stop = new AbortController();
    const onNotice = (text: string) => (text.startsWith("Waiting for a worker") ? server.kill() : stop.abort());
    expect(await runBatch(INVERT, input, output, { queue, onNotice, signal: stop.signal })).toMatchObject({ done: 0 });
  });

  test("a job that holds its thread for over two leases is not stalled, and a lost device costs a retry", async () => {
    const { input, output, queue, worker, triesOf, expectInverted } = await queued(["blocking.pgm", "losing.pgm"]);
    const { version } = await worker(INVERT, { lease: 2, concurrency: 1 });
    const events = new QueueEvents(`texelate-default-${version}`, { connection: { url: queue }, lastEventId: "0" });
    const seen: string[] = [];
    for (const kind of ["stalled", "completed"] as const) events.on(kind, () => seen.push(kind));
    expect(await runBatch(INVERT, input, output, { type: "png", queue })).toMatchObject({ done: 2 });
    await eventually(() => expect(seen).toContain("completed"));
    await events.close();
    expect(seen).not.toContain("stalled");
    expect(["blocking.pgm", "losing.pgm"].map(triesOf)).toEqual([1, 2]);
    await expectInverted(["blocking.pgm", "losing.pgm"]);
  });

  test("a file that kills whole workers is set aside, and those beside it are done", async () => {
    const sound = numbered("gated", 2);
    const place = await queued([...sound, "ruinous.pgm"]);
    const batch = runBatch(INVERT, place.input, place.output, { type: "png", queue: place.queue });
    expect(await place.workerProcess("--tries", "2").ended).toBe("SIGKILL");
    place.openGate();
    expect(await place.workerProcess("--tries", "2").ended).toBe("SIGKILL");
    place.workerProcess("--tries", "2");
    const message = "Set aside after 2 tries: its worker stopped answering";
    expect((await batch).failures).toEqual([{ name: "ruinous.pgm", code: "set-aside", message }]);
    expect(place.triesOf("ruinous.pgm")).toBe(2);
    await place.expectInverted(sound);
  });

  test("a worker takes work only for its own version of the job, wherever its files lie", async () => {
    const { folder, input, output, queue, worker } = await queued(["a.txt"]);
    const job = (copy: string): string => join(folder, copy, "job.mjs");
    put(job("ours"), 'import { word } from "./word.mjs";\nexport default () => word;\n');
    put(join(folder, "ours/word.mjs"), 'export const word = "ours";\n');
    for (const copy of ["other", "windows"]) cpSync(join(folder, "ours"), join(folder, copy), { recursive: true });
    put(join(folder, "other/word.mjs"), 'export const word = "other";\n');
    put(join(folder, "windows/word.mjs"), 'export const word = "ours";\r\n');

    await worker(job("other"), { options: { a: 1, b: 2 } });
    await worker(job("ours"), { options: { a: 1, b: 3 } });
    const notices: string[] = [];
    const onNotice = (text: string) => notices.push(text);
    const batch = runBatch(job("ours"), input, output, { queue, options: { a: 1, b: 2 }, onNotice });
    await eventually(() => expect(notices).toHaveLength(1));
    expect(existsSync(output)).toBe(false);

    const { version } = await worker(job("windows"), { options: { b: 2, a: 1 } });
    expect(notices[0]).toContain(`Waiting for a worker with version ${version}`);
    expect(await batch).toMatchObject({ done: 1 });
    expect(readFileSync(join(output, "a.txt"), "utf8")).toBe("ours");
  });

  test("a worker whose job was edited stops, rather than run the new code", async () => {
    const { folder, input, output, queue, worker } = await queued(["a.txt"]);
    const job = join(folder, "job.mjs");
    const edit = `writeFileSync(import.meta.filename, "export default () => 'edited';")`;
    put(job, `import { writeFileSync } from "node:fs"; export default () => (${edit}, process.exit(1));`);
    const { running } = await worker(job);
    const stop = new AbortController();
    const batch = runBatch(job, input, output, { queue, signal: stop.signal });
    await expect(running).rejects.toThrow("has changed since this worker started");
    stop.abort();
    expect(await batch).toMatchObject({ total: 1, done: 0, failures: [] });
    expect(existsSync(output)).toBe(false);
  });

  test("a worker stays inside its folders, and one that was given the wrong ones is found out", async () => {
    const { folder, input, output, queue, worker } = await queued(["a.txt"]);
    const [job, outside] = [join(folder, "job.mjs"), join(folder, "outside")];
    put(job, 'export default () => "made";');
    put(join(outside, "b.txt"), "private");
    mkdirSync(output);
    for (const root of [input, output]) symlinkSync(outside, join(root, "link"));
    symlinkSync(join(outside, "new.txt"), join(output, "dangling.txt"));
    const { version, close } = await worker(job);

    const [name, connection] = [`texelate-default-${version}`, { url: queue }];
    const [tasks, events] = [new Queue(name, { connection }), new QueueEvents(name, { connection, lastEventId: "0" })];
    const outcomes = [];
    events.on("completed", ({ returnvalue }) => outcomes.push(returnvalue));
    const bytes = readFileSync(join(input, "a.txt")).length;
    const strays = [
      { input: "../outside/b.txt", output: "x", bytes: 7 },
      { input: "link/b.txt", output: "x", bytes: 7 },
      ...["../x", "link/sub/x", "dangling.txt", "."].map((to) => ({ input: "a.txt", output: to, bytes })),
    ];
    await tasks.addBulk(strays.map((data) => ({ name: "file", data })));
    await eventually(() => expect(outcomes).toHaveLength(strays.length));
    await Promise.all([tasks.close(), events.close(), close()]);
    expect(outcomes.map(({ code }) => code)).toEqual(strays.map(() => "file-access"));
    expect([filesIn(outside), existsSync(join(output, "x")), existsSync(join(folder, "x"))]).toEqual([
      ["b.txt"],
      false,
      false,
    ]);

    put(join(input, "b.txt"), "another file");
    cpSync(join(input, "a.txt"), join(outside, "a.txt"));
    await worker(job, {}, [outside, join(folder, "elsewhere")]);
    const { failures } = await runBatch(job, input, output, { queue, files: ["a.txt", "b.txt"] });
    expect(failures.map(({ message }) => message)).toEqual([
      expect.stringContaining("Give the workers the batch's own output folder"),
      expect.stringContaining("Give the workers the batch's own input folder"),
    ]);
  });

  test("a password works, and is never printed", async () => {
    const { input, output, server } = await queued(["a.pgm"], ["--requirepass", PASSWORD]);
    const urlWith = (password: string, port = server.port) => `redis://:${password}@127.0.0.1:${port}`;
    const encoded = encodeURIComponent(PASSWORD);
    const printed: string[] = [];
    for (const [flags, message] of [
      [["--queue", urlWith(`${encoded}x`)], `Cannot use the queue at ${server.url}: WRONGPASS`],
      [["--queue", urlWith(encoded, await freePort())], "ECONNREFUSED"],
      [["--queue", urlWith(PASSWORD)], "Percent-encode"],
      [[urlWith(encoded)], "goes after --queue"],
    ] as const) {
      const run = texelate(["batch", INVERT, input, output, ...flags]);
      expect(await run.ended).toBeGreaterThan(0);
      expect(run.stderr).toContain(message);
      printed.push(run.stdout, run.stderr);
    }

    const args = [INVERT, input, output, "--queue"];
    const worker = texelate(["worker", ...args, urlWith(encoded)]);
    const batch = texelate(["batch", ...args, server.url, "--type", "png"], { TEXELATE_QUEUE_PASSWORD: PASSWORD });
    expect(await batch.ended).toBe(0);
    await server.kill();
    await eventually(() => expect(worker.stderr).toContain("Lost the queue"));
    worker.child.kill("SIGTERM");
    expect(await worker.ended).toBe(0);
    expect([...printed, worker.stdout, worker.stderr, batch.stdout, batch.stderr].join()).not.toContain("s3cr");
  });
});

test("without BullMQ, a local batch works and a queue says what to install", async () => {
  const { folder, input, output } = workplace(["a.txt"]);
  put(join(folder, "job.mjs"), 'export default () => "made";');
  const hide = `export const resolve = (name, context, next) => next(name.replace(/^(bullmq|ioredis)$/, "absent-$1"));`;
  put(join(folder, "hide.mjs"), hide);
  const script = `import { register } from "node:module";
    register(${JSON.stringify(pathToFileURL(join(folder, "hide.mjs")))});
    const { runBatch } = await import("texelate/batch");
    const places = process.argv.slice(1, 4);
    console.log((await runBatch(...places)).done);
    await runBatch(...places, { queue: process.argv[4] }).catch((error) => console.log(error.code, error.message));`;
  const places = [join(folder, "job.mjs"), input, output, `redis://127.0.0.1:${await freePort()}`];
  const options = { cwd: ROOT, encoding: "utf8", timeout: 100_000 } as const;
  const { stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", script, ...places], options);
  expect(stdout).toMatch(/^1\nunavailable .*`npm install bullmq ioredis`/);
});
