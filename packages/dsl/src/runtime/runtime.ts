// One device's state, and the path from a call to the driver.
import { TexelateError } from "../base/errors.js";
import type { Triple } from "../ir/nodes.js";
import { aliasingError } from "./launch/aliasing.js";
import { readsProduced, type AnyCall } from "../base/calls.js";
import { KernelCompiler } from "../compile/compiler.js";
import { textureStateOf, type DeviceCore, type TextureState } from "./core.js";
import type { Compiled, Driver, Generated, ImageDescription, Releasable } from "./driver.js";
import { Lifetimes, Owned } from "./resources/lifetimes.js";
import { ListCache, type BoundList } from "./resources/lists.js";
import { Pool } from "./resources/pool.js";
import { TunedSchedules } from "./profile.js";
import { withProduced } from "./launch/produced.js";
import { Queue } from "./launch/queue.js";
import { ReportChannel } from "./launch/reports.js";
import type { HostSignature } from "./launch/signatures.js";
import { Stager } from "./launch/stages.js";
import type { Call, Device, DeviceOptions, TexelCall } from "./types.js";
import { Variant, type AnyLaunch, type LaunchContext } from "./launch/variant.js";
import { VariantCache } from "./launch/variant-cache.js";
import { Warnings } from "./launch/warnings.js";

/** Takes launches in place of the driver, while recording, tuning or differentiating. */
export interface Interceptor {
  /** The variant's frame is still bound. */
  launch(variant: Variant, launch: AnyLaunch): void;
  list(list: BoundList): void;
  /** A texture that the launches need, to dispose of after them. */
  temporary(owned: Owned): void;
}

/** What `gradient` follows its forward calls with. */
export interface Follower extends Interceptor {
  readonly memory: Pick<Pool, "buffer" | "image">;
  /** Carries out `withGradient`. */
  withRule(inputs: readonly unknown[], forward: Function, backward: Function): unknown;
}

/** Calls that were made and not queued, and the temporaries that they use. */
export interface Collected {
  /** Whether writes from the host go ahead, less the kernels that they call. */
  readonly mayWrite: boolean;
  readonly calls: { call: AnyCall; target: TextureState | undefined; count: Triple; checked: boolean }[];
  readonly temporaries: Owned[];
}

export function countOf({ extent }: TextureState): Triple {
  return [extent[0], extent[1], extent[2] * extent[3]];
}

export class Runtime implements DeviceCore, LaunchContext {
  readonly lifetimes = new Lifetimes();
  readonly variants = new VariantCache();
  readonly queue: Queue;
  readonly compiler: KernelCompiler;
  readonly tuned: TunedSchedules;
  readonly checked: boolean;
  readonly maxGroups: Triple;
  readonly stager: Stager;
  /** The public face, for the functions of virtual textures. */
  device!: Device;
  /** The interceptor, if it is one. */
  follower: Follower | undefined;
  /** Resolves when the pictures that are being read for canvases have reached them. */
  painting: Promise<void> | undefined;
  private interceptor: Interceptor | undefined;
  private collected: Collected | undefined;
  readonly pool: Pool;
  private readonly lists: ListCache;
  private readonly reports: ReportChannel;
  private readonly warnings = new Warnings();
  private readonly tasks = new Set<Promise<unknown>>();
  private disposal: Promise<void> | undefined;

  constructor(
    readonly driver: Driver<Releasable, Releasable, Releasable, Generated, Compiled>,
    { checked = false, profile }: DeviceOptions,
  ) {
    this.checked = checked;
    this.maxGroups = driver.limits.groups;
    this.queue = new Queue(
      () => Promise.all([this.reports.flush(), driver.finish()]),
      () => this.pool.relieve(),
    );
    this.pool = new Pool(driver, this.lifetimes, (bytes) => this.queue.countFreed(bytes));
    this.lists = new ListCache(driver);
    this.reports = new ReportChannel(
      driver,
      (error) => this.queue.report(error),
      (warning) => this.warnings.give(warning),
    );
    this.tuned = new TunedSchedules(`${driver.backend}: ${driver.description}`, profile);
    this.compiler = new KernelCompiler(driver, (source) => this.tuned.get(source));
    this.stager = new Stager(this);
  }

  /** Throws unless work can go to the driver now. */
  checkLive(): void {
    this.queue.checkOpen();
    if (!this.interceptor && (this.collected?.mayWrite ?? true)) return;
    throw new TexelateError(
      "not-recordable",
      "Only run, render, copy, compute, fill and generateMipmaps can be recorded or differentiated.\nFix: create, write, read and wait outside record() and gradient().",
    );
  }

  admit(bytes: number, calls?: number): void {
    this.checkLive();
    this.queue.admit(bytes, calls);
  }

  admitLaunch(): void {
    if (this.interceptor || this.collected) this.queue.checkOpen();
    else this.queue.admit(0);
  }

  settle<T>(read: Promise<T>): Promise<T> {
    return this.queue.settle(read, this.reports.flush());
  }

  finish(): Promise<unknown> {
    return this.settle(Promise.all([this.driver.finish(), this.painting]));
  }

  createBuffer(bytes: number, overwritten: boolean): Owned {
    return (this.follower?.memory ?? this.pool).buffer(bytes, overwritten);
  }

  createImage(description: ImageDescription, overwritten: boolean): Owned {
    return (this.follower?.memory ?? this.pool).image(description, overwritten);
  }

  scratch(bytes: number): Owned {
    return this.pool.scratch(bytes);
  }

  adopt(handle: Releasable, identity?: unknown): Owned {
    return new Owned(this.lifetimes, handle, () => handle.release(), identity);
  }

  run(threads: Triple, call: Call): void {
    this.queue.checkOpen();
    this.submit(call as AnyCall, undefined, threads, false);
  }

  render(target: object, call: TexelCall, isUsers = false): void {
    this.queue.checkOpen();
    const state = textureStateOf(target)!;
    state.owned.use("This texture");
    this.submit(call as AnyCall, state, countOf(state), isUsers && this.checked);
  }

  submit(call: AnyCall, target: TextureState | undefined, count: Triple, checked: boolean): void {
    if (readsProduced(call.args))
      return withProduced(this, call, (plain) => this.submit(plain, target, count, checked));
    if (this.collected) return void this.collected.calls.push({ call, target, count, checked });
    this.lists.trim();
    if (!this.launchCached(call, target, count, checked)) this.stager.submit(call, target, count, checked);
  }

  variantFor(signature: HostSignature): Variant {
    const cached = this.variants.get(signature.key);
    if (cached) return cached;
    const compiled = this.compiler.now(this.compiler.compile(signature));
    return this.variants.add(new Variant(signature, compiled, this.driver.createPipeline(compiled), this.lifetimes));
  }

  disposeAfterLaunches(owned: Owned): void {
    if (this.collected) this.collected.temporaries.push(owned);
    else if (this.interceptor) this.interceptor.temporary(owned);
    else this.pool.takeBack(owned);
  }

  intercept(interceptor: Interceptor, queue: () => void): void {
    this.checkLive();
    this.interceptor = interceptor;
    try {
      queue();
    } finally {
      this.interceptor = undefined;
    }
  }

  /** Unlike `intercept`, it can be done inside a recording. */
  follow(follower: Follower, queue: () => void): void {
    if (this.collected) this.checkLive();
    const outer = this.interceptor;
    this.interceptor = this.follower = follower;
    try {
      queue();
    } finally {
      this.interceptor = outer;
      this.follower = undefined;
    }
  }

  /** Runs nothing. The caller disposes of the temporaries. */
  collect(queue: () => void, mayWrite = false): Collected {
    const outer = this.collected;
    const collected: Collected = (this.collected = { calls: [], temporaries: [], mayWrite });
    try {
      queue();
      return collected;
    } catch (error) {
      for (const owned of collected.temporaries) owned.dispose();
      throw error;
    } finally {
      this.collected = outer;
    }
  }

  unrecorded(queue: () => void): void {
    const { interceptor, follower, collected } = this;
    this.interceptor = this.follower = this.collected = undefined;
    try {
      queue();
    } finally {
      this.interceptor = interceptor;
      this.follower = follower;
      this.collected = collected;
    }
  }

  list(members: readonly TextureState[]): BoundList {
    const list = this.lists.get(members);
    this.interceptor?.list(list);
    return list;
  }

  reportBuffer(): Releasable {
    return this.reports.handle;
  }

  launch(variant: Variant, launch: AnyLaunch): void {
    const { reports, checked, warnings } = variant.program;
    if (checked || warnings) this.warnings.before(variant);
    if (this.interceptor) return this.interceptor.launch(variant, launch);
    if (reports.length > 0) this.reports.expect(reports);
    this.driver.launch(variant.pipeline.handle, launch);
  }

  /** Keeps the driver open until a task that comes back to it has ended. */
  outlast<T>(task: Promise<T>): Promise<T> {
    this.tasks.add(task);
    return task.finally(() => this.tasks.delete(task));
  }

  async dispose(): Promise<void> {
    if (this.interceptor) this.checkLive();
    // A fault in the last work is reported once.
    if (this.disposal) return this.disposal.catch(() => {});
    return (this.disposal = this.shutDown());
  }

  private async shutDown(): Promise<void> {
    this.queue.close();
    try {
      await this.finish();
    } catch (error) {
      if (!(error instanceof TexelateError && error.code === "device-lost")) throw error;
    } finally {
      await Promise.allSettled(this.tasks);
      this.lifetimes.close();
      this.pool.drain();
      this.lists.trim(0);
      this.variants.clear();
      this.reports.release();
      await this.driver.dispose();
    }
  }

  private launchCached(call: AnyCall, target: TextureState | undefined, count: Triple, checked: boolean): boolean {
    const recent = this.variants.recentFor(call.definition);
    if (!recent) return false;
    for (let i = 0; i < recent.length; i++) {
      const variant = recent[i];
      const { frame } = variant;
      try {
        if (frame.signature.checked !== checked || !frame.bind(call, target, count)) continue;
        if (variant.fuses && (this.follower || variant.fusedSizes !== frame.sizes)) continue;
        if (aliasingError(variant.program, frame, this.driver.target.textures)) return false;
        this.variants.touch(variant);
        variant.dispatch(count, this);
        return true;
      } finally {
        frame.clear();
      }
    }
    return false;
  }
}
