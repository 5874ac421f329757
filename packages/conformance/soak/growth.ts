// How compile time and memory grow with a kernel's size.
import assert from "node:assert/strict";
import { compile } from "@texelate/compiler";
import { u32, type Call, type Device, type HostArray } from "@texelate/dsl";
import type { Scenario } from "./loads.js";
import { collect, MIB } from "./memory.js";
import { OVERGROWN, REFUSAL } from "./overgrown.js";

type Kernel = (out: HostArray<u32>) => Call;

async function load(helpers: string, body: string): Promise<Kernel> {
  const source = `import { fn, kernel, type DeviceArray, type Thread, type u32 } from "@texelate/dsl";
${helpers}
export default kernel((thread: Thread, out: DeviceArray<u32>) => {
let x = out[0];
${body}
out[0] = x;
});`;
  const code = compile(source, "growth.ts").code.replace("@texelate/dsl", import.meta.resolve("@texelate/dsl"));
  return (await import(`data:text/javascript,${encodeURIComponent(code)}`)).default;
}

/** Processor time, of all threads, which other programs on the machine do not disturb. */
async function timed<T>(work: () => T): Promise<[Awaited<T>, string]> {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  return [result, `${Math.round((user + system) / 1000)} ms`];
}

/** Loads the compiler and the checker, which a program pays for once. Gives the process's memory after that. */
async function warmUp(device: Device, out: HostArray<u32>): Promise<number> {
  device.explain((await load("", ""))(out));
  await collect();
  return process.memoryUsage.rss();
}

function peakAbove(bytes: number): string {
  return `peak +${Math.round(Math.max(0, process.resourceUsage().maxRSS * 1024 - bytes) / MIB)} MiB`;
}

/** With `expected`, the back end's own compiler gets the source too, and the kernel runs. */
async function measure(device: Device, helpers: string, body: string, expected?: number): Promise<string> {
  const out = device.array(u32, [1]);
  const before = await warmUp(device, out);
  const [kernel, extraction] = await timed(() => load(helpers, body));
  const [{ source }, generation] = await timed(() => device.explain(kernel(out)));
  const summary = `extract ${extraction}, check and generate ${generation} (${source.length} characters), ${peakAbove(before)}`;
  if (expected === undefined) return summary;
  const [result, firstRun] = await timed(() => {
    device.run(1, kernel(out));
    return out.read();
  });
  assert.equal(result[0], expected);
  return `${summary}, first run ${firstRun}`;
}

function lines(count: number): Scenario {
  const steps = Array.from({ length: count }, (_, i) => i);
  const body = steps.map((i) => `x = (x ^ (x >>> ${1 + (i % 13)})) * 3 + ${i};`).join("\n");
  const expected = steps.reduce((x, i) => (Math.imul(x ^ (x >>> (1 + (i % 13))), 3) + i) >>> 0, 1);
  return (device) => measure(device, "", body, expected);
}

/** The last helper stands for 2³⁰ calls of the first, so it is compiled and never run. */
function helperChain(device: Device): Promise<string> {
  const chain = Array.from({ length: 30 }, (_, i) => `const h${i + 1} = fn((x: u32): u32 => h${i}(h${i}(x)) + 1);`);
  return measure(device, ["const h0 = fn((x: u32): u32 => x * 3 + (x >>> 1));", ...chain].join("\n"), "x = h30(x);");
}

async function refusals(device: Device): Promise<string> {
  const out = device.array(u32, 1);
  const before = await warmUp(device, out);
  const times: string[] = [];
  for (const [name, { helpers = "", body }] of Object.entries(OVERGROWN)) {
    const attempt = async (): Promise<unknown> => device.explain((await load(helpers, body))(out));
    times.push(`${name} ${(await timed(() => assert.rejects(attempt, REFUSAL)))[1]}`);
  }
  return `${times.join(", ")}; ${peakAbove(before)}`;
}

export const GROWTH: Record<string, Scenario> = {
  "lines-200": lines(200),
  "lines-2k": lines(2000),
  helpers: helperChain,
  refusals,
  "lines-20k": lines(20_000),
};
