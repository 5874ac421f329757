// A kernel, a signature and a target in; a compiled kernel out.
import { BUILD } from "../base/build.js";
import { TexelateError } from "../base/errors.js";
import { volume } from "../base/scalars.js";
import { pastLimit } from "../base/validate.js";
import { check, type CheckOptions } from "../front/check/index.js";
import type { Program, Signature } from "../ir/program.js";
import type { Schedule } from "../ir/schedule.js";
import { sameSchedule } from "../passes/choose-schedule.js";
import { build, type Builder } from "./build.js";
import type { CacheEntry } from "./cache-entry.js";
import { estimateOf, type Estimate } from "./estimate.js";
import { fitTo } from "./fit.js";
import type { Built, Compiled, Generated, Job, KernelLimits } from "./target.js";

/**
 * Work that hands out its slow parts, so that the caller decides where they run: see `now` and `aside`.
 * Checking needs the calling thread, so between checks it hands out nothing, and the caller may pause.
 */
export type Compiling<T> = Generator<Job | undefined, T, Built>;

/** One immediate may come in this same round of the event loop, before any timer or socket. */
export function nextTurn(): Promise<void> {
  const later = (globalThis as { setImmediate?(then: () => void): unknown }).setImmediate ?? setTimeout;
  return new Promise((resolve) => later(() => later(resolve)));
}

export interface Platform extends Builder {
  readonly limits: KernelLimits;
}

/** Set by tests. */
export interface ForcedChoices extends Omit<CheckOptions, "sharedBytes" | "firstFault" | "tracer"> {
  /** It wins over the profile. */
  readonly schedule?: (program: Program) => Schedule | undefined;
}

/** A kernel that is made from another. All that `derive` depends on must be in the signature, for the cache's key. */
export interface Derived extends Signature {
  /** Not enumerable. It stands in for the checker. */
  readonly derive?: typeof check;
}

/** One signature. It is checked only if the cache lacks something that is asked for. */
interface Subject {
  readonly entry?: CacheEntry;
  program(firstFault?: boolean): Program;
}

export function rethrowUnlessRefusal(error: unknown): void {
  if (!(error instanceof TexelateError)) throw error;
}

export interface ScheduledCost {
  /** The scheduler's estimate for each id, or infinity if it gives none. */
  readonly slots: number;
  /** Whether neighbouring ids share work. */
  readonly shares: boolean;
}

export class KernelCompiler {
  forced: ForcedChoices = {};
  readonly limits: KernelLimits;

  constructor(
    private readonly platform: Platform,
    /** The tuned schedule of the kernel whose default schedule gives this source. */
    private readonly tuned: (source: string) => Schedule | undefined,
  ) {
    const { sharedBytes, workgroupSize, workgroupThreads } = platform.limits;
    this.limits = { sharedBytes, workgroupSize, workgroupThreads };
  }

  check(signature: Signature, firstFault = false): Program {
    const { sharedBytes, workgroupSize, workgroupThreads } = this.limits;
    const { workgroup } = signature.definition;
    if (workgroup?.some((length, axis) => length > workgroupSize[axis]))
      throw pastLimit("The workgroup", workgroup.join("×"), workgroupSize.join("×"));
    const threads = workgroup ? volume(workgroup) : 1;
    if (threads > workgroupThreads) throw pastLimit("The workgroup", `${threads} threads`, workgroupThreads);
    const { target } = this.platform;
    const { derive = check } = signature as Derived;
    return fitTo(target, derive(signature, target.textures, { ...this.forced, sharedBytes, firstFault }));
  }

  /** What the driver makes a pipeline from. */
  compile(signature: Signature): Compiling<Compiled> {
    return this.scheduled(this.subjectOf(signature), false);
  }

  /** The same kernel with all that the target generated, for people to read. It is never cached. */
  generate(signature: Signature): Generated {
    return this.now(this.scheduled(this.subjectOf(signature, false), true)) as Generated;
  }

  /** Undefined for a signature that does not compile. */
  estimate(signature: Signature): Estimate | undefined {
    const { entry, program } = this.subjectOf(signature);
    const kept = entry?.get<{ estimate?: Estimate }>("estimate");
    if (kept) return kept.estimate;
    let estimate: Estimate | undefined;
    try {
      estimate = estimateOf(program(true));
    } catch (error) {
      rethrowUnlessRefusal(error);
    }
    entry?.set("estimate", { estimate });
    return estimate;
  }

  /** It takes as long to find as the kernel takes to compile. */
  *scheduledCost(signature: Signature): Compiling<ScheduledCost> {
    try {
      const { program, schedule } = (yield* this.built(this.subjectOf(signature), {})).kernel;
      const shares = Boolean(schedule?.adjacent || schedule?.staged || program.sharesInnerWindow);
      return { slots: program.cost ?? Infinity, shares };
    } catch (error) {
      rethrowUnlessRefusal(error);
      return { slots: Infinity, shares: false };
    }
  }

  /** Does all of the work on this thread. */
  now<T>(work: Compiling<T>): T {
    let step = work.next();
    while (!step.done) {
      let built: Built | undefined;
      try {
        built = step.value && build(this.platform, step.value);
      } catch (error) {
        step = work.throw(error);
        continue;
      }
      step = work.next(built!);
    }
    return step.value;
  }

  /** Does the slow parts on another thread, where the back end has one. */
  async aside<T>(work: Compiling<T>): Promise<T> {
    const { platform } = this;
    const run = async (job: Job): Promise<Built> => (await platform.packer?.buildAside?.(job)) ?? build(platform, job);
    let step = work.next();
    while (!step.done) {
      step = await (step.value ? run(step.value) : nextTurn()).then(
        (built) => work.next(built!),
        (error) => work.throw(error),
      );
    }
    return step.value;
  }

  private *scheduled(subject: Subject, unpacked: boolean): Compiling<Compiled> {
    const forced = this.forced.schedule?.(subject.program());
    const { kernel } = yield* this.built(subject, { schedule: forced, unpacked });
    const tuned = !forced && kernel.schedule && kernel.source !== undefined && this.tuned(kernel.source);
    if (!tuned || sameSchedule(tuned, kernel.schedule!)) return kernel;
    return (yield* this.built(subject, { schedule: tuned, within: this.limits, unpacked })).kernel;
  }

  private *built({ entry, program }: Subject, job: Omit<Job, "program">): Compiling<Built> {
    const name = `kernel ${JSON.stringify(job.schedule)}`;
    const kept = entry?.get<Built>(name);
    if (kept) return kept;
    const built = yield { ...job, program: program() };
    entry?.set(name, built);
    return built;
  }

  private subjectOf(signature: Signature, cached = true): Subject {
    const { build: backEnd, options, cache } = this.platform.packer ?? {};
    const isForced = Object.values(this.forced).some((choice) => choice !== undefined);
    const entry =
      cached && cache && BUILD && backEnd && !isForced
        ? cache([BUILD, backEnd, options, this.limits], signature)
        : undefined;
    let checked: Program | undefined;
    const program = (firstFault?: boolean): Program => {
      const checkNow = (): Program => this.check(signature, firstFault);
      return (checked ??= entry ? entry.watch(checkNow) : checkNow());
    };
    return { entry, program };
  }
}
