// Decides which virtual textures are computed where they are read, and which are rendered first.
//
// Producers are decided before their readers. One is fused if that is estimated to take fewer instructions:
//   fused:        reader's invocations × cost of the reader with the producer inside it
//   materialised: reader's invocations × cost of the reader + texels × (cost of the producer + trip through memory) + a launch
// On a GPU, neighbours can share a fused producer's texels. So where that count is no clear yes, the scheduler's estimates decide.
// On a CPU, two windows fuse if the engine stages the inner one.
import { TexelateError } from "../../base/errors.js";
import type { Triple } from "../../ir/nodes.js";
import { LIMITS } from "../../base/limits.js";
import { volume } from "../../base/scalars.js";
import { formatInfo } from "../../base/textures/formats.js";
import type { TextureShape } from "../../base/textures/shape.js";
import { VirtualTexture, type AnyCall } from "../../base/calls.js";
import {
  rethrowUnlessRefusal,
  type Compiling,
  type KernelCompiler,
  type ScheduledCost,
} from "../../compile/compiler.js";
import type { Estimate } from "../../compile/estimate.js";
import type { TextureState } from "../core.js";
import type { Driver } from "../driver.js";
import { signatureOf, type HostSignature, type SignatureContext } from "./signatures.js";
import { pastLimit } from "../../base/validate.js";

/** In instructions: writing a byte and reading it back, and one more launch. */
const OVERHEADS = { cpu: { byte: 2, launch: 1e4 }, gpu: { byte: 16, launch: 1e8 } };

/** No schedule shares enough to make up for more. */
const COSTLIEST_SHARED = 20_000;

/** Repeating more of a producer than this gains little, and along a chain it multiplies the time to compile. */
const MOST_REPEATED = 4_000;

/** The virtual textures among a call's arguments, with those in lists. */
export function virtualsOf({ args }: AnyCall): VirtualTexture[] {
  const virtuals: VirtualTexture[] = [];
  for (const arg of args) {
    if (arg instanceof VirtualTexture) virtuals.push(arg);
    else if (Array.isArray(arg) && arg.length <= LIMITS.listLength && typeof arg[0] === "object")
      for (const member of arg) if (member instanceof VirtualTexture) virtuals.push(member);
  }
  return virtuals;
}

/** In how many places each virtual texture under a call is read. */
function countReaders(call: AnyCall, readers = new Map<VirtualTexture, number>()): Map<VirtualTexture, number> {
  for (const virtual of virtualsOf(call)) {
    const before = readers.get(virtual) ?? 0;
    readers.set(virtual, before + 1);
    if (before === 0) countReaders(virtual.call, readers);
  }
  return readers;
}

/** A back end may refuse a fused kernel for its size or its count of resources, and yet take the parts. */
export function mayFitUnfused(call: AnyCall, error: unknown): error is TexelateError {
  return error instanceof TexelateError && ["limit", "too-large"].includes(error.code) && virtualsOf(call).length > 0;
}

export interface PlanRequest {
  readonly call: AnyCall;
  readonly target: TextureShape | undefined;
  readonly count: Triple;
  /** The target itself, where there is one yet. Arguments may share its memory. */
  readonly into?: TextureState;
  /** Neighbours will share no texels, as in a backward kernel. */
  readonly alone?: boolean;
}

/** What is known of one signature. */
interface Option extends Estimate {
  readonly signature: HostSignature;
  scheduledCost?: ScheduledCost;
}

/** The state of one plan. */
interface Planning extends SignatureContext {
  readonly materialised: Set<VirtualTexture>;
  readonly readers: ReadonlyMap<VirtualTexture, number>;
  readonly producers: Map<VirtualTexture, Option | undefined>;
  readonly fuse: boolean | undefined;
  readonly shares: boolean;
}

export class FusionPlanner {
  /** Undefined for a signature that does not compile. */
  private readonly options = new Map<string, Option | undefined>();

  constructor(
    private readonly compiler: KernelCompiler,
    private readonly driver: Driver,
  ) {}

  /** The virtual textures to render first. `fuse` overrides the estimates, but never what is possible. */
  *plan(
    request: PlanRequest,
    base: Omit<SignatureContext, "materialised">,
    fuse?: boolean,
  ): Compiling<Set<VirtualTexture>> {
    const readers = countReaders(request.call);
    const materialised = new Set(readers.keys());
    const producers: Planning["producers"] = new Map();
    yield* this.decide(request, {
      ...base,
      materialised,
      readers,
      producers,
      fuse,
      shares: !request.alone,
    });
    // A fused producer runs late, so it would see what a producer that follows it has written.
    return [...producers.values()].some((producer) => producer?.writesMore) ? new Set(readers.keys()) : materialised;
  }

  private *decide({ call, target, count }: PlanRequest, planning: Planning): Compiling<void> {
    const { materialised, readers, producers, fuse } = planning;
    const virtuals = virtualsOf(call);
    if (virtuals.length === 0) return;
    for (const virtual of virtuals) {
      if (producers.has(virtual)) continue;
      this.checkSize(virtual);
      yield* this.decide({ call: virtual.call, target: virtual.shape, count: virtual.description.size }, planning);
      producers.set(
        virtual,
        yield* this.estimate(signatureOf(virtual.call, virtual.shape, virtual.description.size, planning)),
      );
    }
    // One that is read in two places, or through a list, stays materialised.
    const candidatesOf = (reader: AnyCall): VirtualTexture[] =>
      virtualsOf(reader).filter((virtual) => readers.get(virtual) === 1 && reader.args.includes(virtual));
    const renderedFor = (virtual: VirtualTexture): VirtualTexture[] =>
      candidatesOf(virtual.call).flatMap((inner) => (materialised.has(inner) ? [inner] : renderedFor(inner)));
    const candidates = candidatesOf(call);
    let current = yield* this.estimate(signatureOf(call, target, count, planning));
    for (const virtual of fuse === false ? [] : candidates) {
      const producer = producers.get(virtual);
      if (!current || !producer?.fusable) continue;
      materialised.delete(virtual);
      const fused = yield* this.tryEstimate(() => signatureOf(call, target, count, planning));
      if (!fused || !(fuse || (yield* this.pays(fused, current, producer, virtual, count, planning.shares)))) {
        materialised.add(virtual);
        continue;
      }
      current = fused;
      // Those were weighed against all of this one's texels, and a much smaller call may need few of them.
      if (volume(virtual.description.size) > 2 * volume(count)) candidates.push(...renderedFor(virtual));
    }
  }

  private *pays(
    fused: Option,
    reader: Option,
    producer: Option,
    virtual: VirtualTexture,
    count: Triple,
    shares: boolean,
  ): Compiling<boolean> {
    const rendering = this.renderingCost(virtual, producer) / volume(count);
    const isCheaper = fused.cost <= reader.cost + Math.min(rendering, producer.cost + MOST_REPEATED);
    // Neighbours share texels only where the reader steps through them one by one.
    const isRescaled = Math.abs(Math.log2(volume(virtual.description.size) / volume(count))) > 1;
    const isSettled = isCheaper ? !(reader.hasLoops && producer.hasLoops) : isRescaled;
    if (!shares || isSettled || fused.cost > COSTLIEST_SHARED) return isCheaper;
    if (!this.isGpu)
      return isCheaper || (reader.hasLoops && producer.hasLoops && (yield* this.scheduledCost(fused)).shares);
    const together = yield* this.scheduledCost(fused);
    if (together.slots === Infinity || !(isCheaper || together.shares)) return isCheaper;
    const first = (yield* this.scheduledCost(producer)).slots * volume(virtual.description.size) + OVERHEADS.gpu.launch;
    return together.slots <= (yield* this.scheduledCost(reader)).slots + first / volume(count);
  }

  private *scheduledCost(option: Option): Compiling<ScheduledCost> {
    return (option.scheduledCost ??= yield* this.compiler.scheduledCost(option.signature));
  }

  private get isGpu(): boolean {
    return this.driver.backend !== "cpu";
  }

  private renderingCost({ description: { format, size } }: VirtualTexture, producer: Estimate): number {
    const overheads = OVERHEADS[this.isGpu ? "gpu" : "cpu"];
    const { channels, bits } = formatInfo(format);
    return volume(size) * (producer.cost + (overheads.byte * channels * bits) / 8) + overheads.launch;
  }

  /** The same sizes are refused whichever way the choice goes. */
  private checkSize({ description: { size }, shape }: VirtualTexture): void {
    const limit = this.driver.limits.textureSize[shape.kind];
    if (size.some((length, axis) => length > limit[axis]))
      throw pastLimit("The size of asTexture", size.join("×"), limit.join("×"));
  }

  /** Fusing can pass a limit that the parts keep. A fault of the parts shows when they are compiled apart. */
  private *tryEstimate(signature: () => HostSignature): Compiling<Option | undefined> {
    try {
      return yield* this.estimate(signature());
    } catch (error) {
      rethrowUnlessRefusal(error);
      return undefined;
    }
  }

  private *estimate(signature: HostSignature): Compiling<Option | undefined> {
    const { options } = this;
    if (options.has(signature.key)) return options.get(signature.key);
    if (options.size >= 4 * LIMITS.cachedKernels) options.clear();
    const estimate = this.compiler.estimate(signature);
    const option = estimate && { ...estimate, signature };
    options.set(signature.key, option);
    yield;
    return option;
  }
}
