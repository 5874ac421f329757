// The public face of a device. Everything that a user passes is checked here or in what this calls.
import { shared } from "../base/copies.js";
import { TexelateError } from "../base/errors.js";
import type { Triple } from "../ir/nodes.js";
import { LIMITS } from "../base/limits.js";
import type { Texture, TextureDescription } from "../front/types/textures.js";
import { createArray } from "./resources/arrays.js";
import { KernelCall, ProducedTexture, TexelKernelCall, VirtualTexture, type AnyCall } from "../base/calls.js";
import { compute, copy } from "./copy.js";
import { textureStateOf, type TextureState } from "./core.js";
import type { Compiled, Driver, Generated, Releasable } from "./driver.js";
import { explain, prepare, prepareAll, requestsIn } from "./explain.js";
import type { PlanRequest } from "./launch/fusion.js";
import { ASYNC_DISPOSE } from "./resources/lifetimes.js";
import { createTensor, RuntimeTensor } from "./resources/tensors.js";
import { createTexture } from "./resources/textures/host.js";
import { noteOpened } from "./owner.js";
import { renderToCanvas } from "./page/canvas.js";
import { copyImage, textureFrom } from "./page/images.js";
import { parseProfile } from "./profile.js";
import { callQueueing, record } from "./launch/recording.js";
import { countOf, Runtime } from "./runtime.js";
import { AS_TEXTURE, checkOwned } from "./launch/signatures.js";
import { tune } from "./tune.js";
import type { Device, DeviceOptions } from "./types.js";
import {
  checkChoice,
  checkNoExtra,
  checkOptions,
  checkSize,
  invalid,
  pastLimit,
  takeMemory,
} from "../base/validate.js";

/** What `explain` and `prepare` assume when they are not told. It only bears on the choice to fuse. */
const TYPICAL_COUNT: Triple = [1024, 1024, 1];

const runtimes = shared("runtimes", new WeakMap<object, Runtime>());

export function runtimeOf(device: Device): Runtime {
  const runtime = runtimes.get(device);
  if (!runtime) throw invalid("The device", "one that a back end opened", device);
  return runtime;
}

/** Compiles ahead the kernels that a write needs. It calls `write`, and leaves the texels that it covers undefined. */
export async function prepareWrite(device: Device, write: () => void): Promise<void> {
  const runtime = runtimeOf(device);
  await prepareAll(runtime, requestsIn(runtime, write, true));
}

/** The same device under another object, which remembers what is made through it. `free` disposes of all that. */
export function scopeOf(device: Device): { device: Device; free(): void } {
  const made: { dispose(): void }[] = [];
  const scoped = { ...device };
  for (const name of ["texture", "array", "tensor", "compute", "record"] as const) {
    const make = device[name] as (...args: unknown[]) => { dispose(): void };
    Object.assign(scoped, { [name]: (...args: unknown[]) => made[made.push(make(...args)) - 1] });
  }
  runtimes.set(scoped, runtimeOf(device));
  return { device: scoped, free: () => made.splice(0).forEach((resource) => resource.dispose()) };
}

/** Checks a back end's options, so call it before opening anything. `own` names those that the back end adds. */
export function checkOpenOptions<T extends DeviceOptions>(
  backend: string,
  options: T | undefined,
  own: readonly string[],
): T {
  const given = checkOptions(`the options of ${backend}.open()`, options, ["checked", "profile", ...own]);
  if (given.checked !== undefined) checkChoice("checked", given.checked, [true, false]);
  return given.profile === undefined ? given : { ...given, profile: parseProfile(given.profile) };
}

function checkCall(method: string, call: unknown, kind?: AnyCall["kind"]): AnyCall {
  if (!(call instanceof KernelCall || call instanceof TexelKernelCall)) {
    const error = invalid(`The call given to ${method}()`, "a kernel with its arguments, as in blur(image)", call);
    if ((call as AnyCall | undefined)?.definition?.extracted)
      error.message += "\nFix: it comes from another release of @texelate/dsl. Upgrade that and texelate alike.";
    throw error;
  }
  if (!kind || call.kind === kind) return call;
  const fix = kind === "texels" ? "run(threads, call) for a kernel" : "render(target, call) for a texelKernel";
  throw new TexelateError("invalid-argument", `${method}() got the wrong kind of kernel.\nFix: use device.${fix}.`);
}

function checkThreads(threads: unknown): Triple {
  const count = checkSize("The thread count", threads, 0);
  const longest = Math.max(count[0], count[1], count[2]);
  if (longest > LIMITS.threadsPerAxis) throw pastLimit("The thread count on one axis", longest, LIMITS.threadsPerAxis);
  if (count[0] * count[1] * count[2] > LIMITS.threads)
    throw pastLimit("The thread count", count.join("×"), LIMITS.threads);
  return count;
}

function checkTarget(runtime: Runtime, target: unknown): TextureState {
  const state = textureStateOf(target);
  if (!state) {
    const error = invalid("The target", "a texture from this device", target);
    if (target instanceof RuntimeTensor) error.message += AS_TEXTURE;
    throw error;
  }
  checkOwned("The target", state.owned, runtime.lifetimes);
  if (!state.writable)
    throw new TexelateError("not-writable", "The target has a compressed format, which kernels cannot write.");
  return state;
}

/** `where` is the target of a texel kernel, or the thread count of another. */
function checkPlace(runtime: Runtime, call: AnyCall, where: unknown): [TextureState | undefined, Triple] {
  if (call.kind === "threads") return [undefined, checkThreads(where)];
  const target = checkTarget(runtime, where);
  return [target, countOf(target)];
}

function requestFor(runtime: Runtime, call: AnyCall, where: unknown): PlanRequest {
  const [target, count] = where === undefined ? [undefined, TYPICAL_COUNT] : checkPlace(runtime, call, where);
  return { call, target: target?.shape, count, into: target };
}

async function prepareSource(runtime: Runtime, source: VirtualTexture | ProducedTexture): Promise<void> {
  runtime.queue.checkOpen();
  const queue = (): void => runtime.disposeAfterLaunches(textureStateOf(compute(runtime, source))!.owned);
  await prepareAll(runtime, requestsIn(runtime, queue));
}

async function time(runtime: Runtime, queue: () => void): Promise<number> {
  if (typeof queue !== "function") throw invalid("The argument of time()", "a function", queue);
  runtime.checkLive();
  // The driver never sees the user's exception, so it has no timer to unwind.
  const thrown: unknown[] = [];
  const timed = runtime.driver.time(() => {
    try {
      callQueueing("time()", queue);
    } catch (error) {
      thrown.push(error);
    }
  });
  const milliseconds = await runtime.settle(timed);
  if (thrown.length > 0) throw thrown[0];
  return milliseconds;
}

/** Builds a device on a driver, which it then owns. `options` have been through `checkOpenOptions`. */
export function createDevice<C extends Compiled = Generated>(
  driver: Driver<Releasable, Releasable, Releasable, Generated, C>,
  options: DeviceOptions = {},
): Device {
  const runtime = new Runtime(driver, options);
  const { groups: _, ...hardware } = driver.limits;
  const device: Device = {
    backend: driver.backend,
    description: driver.description,
    limits: Object.freeze({ ...LIMITS, ...structuredClone(hardware) }),
    texture<T>(description: TextureDescription) {
      checkNoExtra("device.texture(description)", arguments[1]);
      return createTexture(runtime, description) as Texture<T>;
    },
    array(element, lengthOrData) {
      checkNoExtra("device.array(element, lengthOrData)", arguments[2]);
      return createArray(runtime, element, lengthOrData);
    },
    tensor(element, shape, data) {
      checkNoExtra("device.tensor(element, shape, data)", arguments[3]);
      return createTensor(runtime, element, shape, data);
    },
    copy(target, source) {
      checkNoExtra("device.copy(target, source)", arguments[2]);
      runtime.admitLaunch();
      copy(runtime, target, source);
    },
    compute<T>(source: unknown) {
      checkNoExtra("device.compute(source)", arguments[1]);
      runtime.admitLaunch();
      return compute(runtime, source) as Texture<T>;
    },
    render(target, call) {
      checkNoExtra("device.render(target, call)", arguments[2]);
      runtime.admitLaunch();
      const state = checkTarget(runtime, target);
      runtime.submit(checkCall("render", call, "texels"), state, countOf(state), runtime.checked);
    },
    run(threads, call) {
      checkNoExtra("device.run(threads, call)", arguments[2]);
      runtime.admitLaunch();
      runtime.submit(checkCall("run", call, "threads"), undefined, checkThreads(threads), runtime.checked);
    },
    textureFrom(image, given) {
      checkNoExtra("textureFrom(image, options)", arguments[2]);
      return textureFrom(runtime, image, given) as never;
    },
    copyImage(target, image, given) {
      checkNoExtra("copyImage(target, image, options)", arguments[3]);
      copyImage(runtime, target, image, given);
    },
    renderToCanvas(canvas, call, given) {
      checkNoExtra("renderToCanvas(canvas, call, options)", arguments[3]);
      checkCall("renderToCanvas", call, "texels");
      renderToCanvas(runtime, canvas, call, given);
    },
    async finish() {
      runtime.checkLive();
      await runtime.finish();
    },
    ready: () => runtime.queue.ready(),
    recycle(data) {
      runtime.checkLive();
      const memory = takeMemory("The data to recycle", data);
      driver.recycle?.(memory);
    },
    async time(queue) {
      checkNoExtra("device.time(queue)", arguments[1]);
      return time(runtime, queue);
    },
    record(queue) {
      checkNoExtra("device.record(queue)", arguments[1]);
      return record(runtime, queue);
    },
    async prepare(given: unknown, where?: unknown) {
      checkNoExtra("device.prepare(call, where)", arguments[2]);
      if (given instanceof VirtualTexture || given instanceof ProducedTexture) {
        checkNoExtra("device.prepare(source)", where);
        return prepareSource(runtime, given);
      }
      // An operator with nothing to do gives back its source.
      if (textureStateOf(given) && where === undefined) return runtime.queue.checkOpen();
      const call = checkCall("prepare", given);
      if (call.kind === "texels") checkTarget(runtime, where);
      await prepare(runtime, requestFor(runtime, call, where));
    },
    async tune(where: unknown, given: unknown) {
      checkNoExtra("device.tune(where, call)", arguments[2]);
      const call = checkCall("tune", given);
      return tune(runtime, call, ...checkPlace(runtime, call, where));
    },
    profile: () => runtime.tuned.toProfile(),
    explain(call: unknown, where?: unknown) {
      checkNoExtra("device.explain(call, where)", arguments[2]);
      return explain(runtime, requestFor(runtime, checkCall("explain", call), where));
    },
    dispose: () => runtime.dispose(),
    [ASYNC_DISPOSE]: () => runtime.dispose(),
  };
  runtimes.set(device, runtime);
  runtime.device = device;
  noteOpened(runtime);
  return device;
}
