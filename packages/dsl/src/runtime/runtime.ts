// One device's state, and the path from a call to the driver.
import { TexelateError } from "../errors.js";
import type { Triple } from "../ir/nodes.js";
import { aliasingError } from "./aliasing.js";
import type { AnyCall, VirtualTexture } from "./calls.js";
import { KernelCompiler } from "./compile.js";
import { textureStateOf, type DeviceCore, type TextureState } from "./core.js";
import type { Driver, ImageDescription, Releasable } from "./driver.js";
import { FusionPlanner, virtualsOf, type PlanRequest } from "./fusion.js";
import { Lifetimes, Owned } from "./lifetimes.js";
import { ListCache, type BoundList } from "./lists.js";
import { Pool } from "./pool.js";
import { TunedSchedules } from "./profile.js";
import { Queue } from "./queue.js";
import { ReportChannel } from "./reports.js";
import { signatureOf, type HostSignature } from "./signatures.js";
import type { Call, DeviceOptions, TexelCall } from "./types.js";
import { Variant, type AnyLaunch, type LaunchContext } from "./variant.js";
import { VariantCache } from "./variant-cache.js";

/** Takes launches in place of the driver, while recording or tuning. */
export interface Interceptor {
  /** The variant's frame is still bound. */
  launch(variant: Variant, launch: AnyLaunch): void;
  list(list: BoundList): void;
  /** A texture that the launches need, to dispose of after them. */
  temporary(owned: Owned): void;
}

/** One kernel to run. A call becomes several where virtual textures are rendered first. */
export interface Stage {
  readonly call: AnyCall;
  readonly signature: HostSignature;
  /** What it renders. The last stage has none: it is the call itself. */
  readonly virtual?: VirtualTexture;
}

export function countOf({ extent }: TextureState): Triple {
  return [extent[0], extent[1], extent[2] * extent[3]];
}

export class Runtime implements DeviceCore, LaunchContext {
  readonly lifetimes = new Lifetimes();
  readonly variants = new VariantCache();
  readonly queue: Queue;
  readonly compiler: KernelCompiler;
  readonly checked: boolean;
  readonly maxGroups: Triple;
  /** Set by tests, to overrule the estimates. */
  forcedFusion: boolean | undefined;
  private interceptor: Interceptor | undefined;
  private readonly pool: Pool;
  private readonly lists: ListCache;
  private readonly reports: ReportChannel;
  private readonly planner: FusionPlanner;
  /** Drivers cache on views, so a pooled image keeps its own. */
  private readonly wholeViews = new WeakMap<Releasable, TextureState["views"]>();
  private disposal: Promise<void> | undefined;

  constructor(
    readonly driver: Driver,
    { checked = false, profile }: DeviceOptions,
  ) {
    this.checked = checked;
    this.maxGroups = driver.limits.groups;
    this.queue = new Queue(
      () => Promise.all([this.reports.flush(), driver.finish()]),
      () => this.pool.drain(),
    );
    this.pool = new Pool(driver, this.lifetimes, (bytes) => this.queue.countFreed(bytes));
    this.lists = new ListCache(driver);
    this.reports = new ReportChannel(driver, (error) => this.queue.report(error));
    this.compiler = new KernelCompiler(driver, new TunedSchedules(`${driver.backend}: ${driver.description}`, profile));
    this.planner = new FusionPlanner(this.compiler);
  }

  /** Throws unless work can go to the driver now. */
  checkLive(): void {
    this.queue.checkOpen();
    if (!this.interceptor) return;
    throw new TexelateError(
      "not-recordable",
      "Only run, render and generateMipmaps can be recorded.\nFix: create, write, read and wait outside record().",
    );
  }

  admit(bytes: number): void {
    this.checkLive();
    this.queue.admit(bytes);
  }

  admitLaunch(): void {
    if (this.interceptor) this.queue.checkOpen();
    else this.queue.admit(0);
  }

  settle<T>(read: Promise<T>): Promise<T> {
    return this.queue.settle(read, this.reports.flush());
  }

  createBuffer(bytes: number, overwritten: boolean): Owned {
    return this.pool.buffer(bytes, overwritten);
  }

  createImage(description: ImageDescription, overwritten: boolean): Owned {
    return this.pool.image(description, overwritten);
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

  render(target: object, call: TexelCall): void {
    this.queue.checkOpen();
    const state = textureStateOf(target)!;
    state.owned.use("This texture");
    this.submit(call as AnyCall, state, countOf(state), false);
  }

  submit(call: AnyCall, target: TextureState | undefined, count: Triple, checked: boolean): void {
    this.lists.trim();
    if (this.launchCached(call, target, count, checked)) return;
    const request = { call, target: target?.shape, count };
    const stages = this.stagesOf(request, checked);
    const conflict = this.launchStages(stages, target, count);
    if (!conflict) return;
    // A fused producer may read what its reader writes. Rendering it first gives the call its meaning.
    const fuses = stages.some(({ signature }) => signature.slots.some((slot) => slot.kind === "virtual"));
    const remaining = fuses ? this.launchStages(this.stagesOf(request, checked, false), target, count) : conflict;
    if (remaining) throw remaining;
  }

  /** The kernels that a call takes, in the order that they run. */
  stagesOf(request: PlanRequest, checked: boolean, fuse = this.forcedFusion): Stage[] {
    const { lifetimes } = this;
    const materialised = this.planner.plan(request, { lifetimes, checked }, fuse);
    const context = { lifetimes, checked, materialised };
    const stages: Stage[] = [];
    const seen = new Set<VirtualTexture>();
    const addProducers = (reader: AnyCall): void => {
      for (const virtual of virtualsOf(reader)) {
        if (seen.has(virtual)) continue;
        seen.add(virtual);
        const { call, shape } = virtual;
        addProducers(call);
        if (materialised.has(virtual)) stages.push({ call, virtual, signature: signatureOf(call, shape, context) });
      }
    };
    addProducers(request.call);
    return [...stages, { call: request.call, signature: signatureOf(request.call, request.target, context) }];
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

  list(members: readonly TextureState[]): BoundList {
    const list = this.lists.get(members);
    this.interceptor?.list(list);
    return list;
  }

  reportBuffer(): Releasable {
    return this.reports.handle;
  }

  launch(variant: Variant, launch: AnyLaunch): void {
    if (this.interceptor) return this.interceptor.launch(variant, launch);
    const { reports } = variant.program;
    if (reports.length > 0) this.reports.expect(reports);
    this.driver.launch(variant.pipeline.handle, launch);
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
      await this.settle(this.driver.finish());
    } catch (error) {
      if (!(error instanceof TexelateError && error.code === "device-lost")) throw error;
    } finally {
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
        if (variant.fuses && variant.fusedSizes !== frame.sizes) continue;
        if (aliasingError(variant.program, frame)) return false;
        this.variants.touch(variant);
        variant.dispatch(count, this);
        return true;
      } finally {
        frame.clear();
      }
    }
    return false;
  }

  private variantFor(signature: HostSignature): Variant {
    const cached = this.variants.get(signature.key);
    if (cached) return cached;
    const generated = this.compiler.generate(signature);
    return this.variants.add(new Variant(signature, generated, this.driver.createPipeline(generated), this.lifetimes));
  }

  private allocateFor({ description, shape, extent }: VirtualTexture): TextureState {
    const owned = this.createImage(description, true);
    const image = owned.handle;
    const views = this.wholeViews.get(image) ?? [{ image, baseLevel: 0, levels: 1 }];
    this.wholeViews.set(image, views);
    return { owned, description, shape, views, extent, writable: true };
  }

  /** Launches every stage, or none if one of them breaks the aliasing rules. */
  private launchStages(
    stages: readonly Stage[],
    target: TextureState | undefined,
    count: Triple,
  ): TexelateError | undefined {
    const rendered = new Map<VirtualTexture, TextureState>();
    const bound = <T>({ call, signature, virtual }: Stage, use: (variant: Variant, count: Triple) => T): T => {
      const variant = this.variantFor(signature);
      const stageCount = virtual?.size ?? count;
      try {
        if (!variant.frame.bind(call, virtual ? rendered.get(virtual) : target, stageCount, rendered))
          throw new TexelateError("invalid-argument", `An argument of ${variant.program.name} changed as it was read.`);
        return use(variant, stageCount);
      } finally {
        variant.frame.clear();
      }
    };
    try {
      for (const stage of stages) {
        const { virtual } = stage;
        if (virtual) rendered.set(virtual, this.allocateFor(virtual));
        const conflict = bound(stage, ({ program, frame }) => aliasingError(program, frame));
        if (conflict) return conflict;
      }
      for (const stage of stages) {
        bound(stage, (variant, stageCount) => {
          variant.fusedSizes = variant.frame.sizes;
          variant.dispatch(stageCount, this);
        });
      }
      return undefined;
    } finally {
      for (const { owned } of rendered.values()) {
        if (this.interceptor) this.interceptor.temporary(owned);
        else owned.dispose();
      }
    }
  }
}
