// A call that no recent variant takes: it is planned, compiled and launched here. It becomes several
// kernels where virtual textures are rendered first.
import type { Definition } from "../../base/definitions.js";
import { TexelateError } from "../../base/errors.js";
import type { Triple } from "../../ir/nodes.js";
import { LIMITS } from "../../base/limits.js";
import { sameItems } from "../../base/scalars.js";
import { aliasingError, SharedImage } from "./aliasing.js";
import type { AnyCall, VirtualTexture } from "../../base/calls.js";
import type { Compiling } from "../../compile/compiler.js";
import type { Texture } from "../../front/types/textures.js";
import { textureStateOf, type TextureState } from "../core.js";
import { viewsOf } from "../resources/textures/contents.js";
import { computeTexture, copyTexels } from "../resources/textures/copy.js";
import { FusionPlanner, mayFitUnfused, virtualsOf, type PlanRequest } from "./fusion.js";
import type { Runtime } from "../runtime.js";
import { signatureOf, type HostSignature } from "./signatures.js";
import { pastLimit } from "../../base/validate.js";
import type { Variant } from "./variant.js";

/** One kernel to run. */
export interface Stage {
  readonly signature: HostSignature;
  /** Which of `virtualsUnder(call)` it renders. The last stage has none: it is the call itself. */
  readonly renders?: number;
}

interface Submission {
  readonly call: AnyCall;
  readonly target: TextureState | undefined;
  readonly count: Triple;
  readonly virtuals: readonly VirtualTexture[];
}

/** Every virtual texture that a call depends on, each once, and after those that it reads. */
function virtualsUnder(call: AnyCall): VirtualTexture[] {
  const found = new Set<VirtualTexture>();
  const search = (reader: AnyCall, depth: number): void => {
    if (depth > LIMITS.virtualDepth) throw pastLimit("The depth of asTexture", depth, LIMITS.virtualDepth);
    for (const virtual of virtualsOf(reader)) {
      if (found.has(virtual)) continue;
      search(virtual.call, depth + 1);
      found.add(virtual);
    }
  };
  search(call, 0);
  return [...found];
}

export class Stager {
  private forcedFusion: boolean | undefined;
  private readonly planner: FusionPlanner;
  /** Each kernel's latest plan of several stages, with the sizes that it was chosen for. */
  private plans = new WeakMap<Definition, { readonly sizes: readonly unknown[]; readonly stages: readonly Stage[] }>();

  constructor(private readonly runtime: Runtime) {
    this.planner = new FusionPlanner(runtime.compiler, runtime.driver);
  }

  /** For tests: overrules the estimates. */
  forceFusion(fuse: boolean | undefined): void {
    this.forcedFusion = fuse;
    this.plans = new WeakMap();
  }

  /** The kernels that a call takes, in the order that they run. */
  *stagesOf(request: PlanRequest, checked: boolean, fuse = this.forcedFusion): Compiling<Stage[]> {
    const { lifetimes } = this.runtime;
    const virtuals = virtualsUnder(request.call);
    const materialised = yield* this.planner.plan(
      { ...request, alone: Boolean(this.runtime.follower) },
      { lifetimes, checked },
      fuse,
    );
    const context = { lifetimes, checked, materialised };
    const producers = virtuals.flatMap((virtual, renders) =>
      materialised.has(virtual)
        ? [{ renders, signature: signatureOf(virtual.call, virtual.shape, virtual.description.size, context) }]
        : [],
    );
    return [
      ...producers,
      { signature: signatureOf(request.call, request.target, request.count, context, request.into) },
    ];
  }

  submit(call: AnyCall, target: TextureState | undefined, count: Triple, checked: boolean): void {
    const virtuals = virtualsUnder(call);
    const submission = { call, target, count, virtuals };
    const sizes: unknown[] = [checked, !this.runtime.follower, count[0], count[1], count[2]];
    for (const { description } of virtuals) sizes.push(description.kind, ...description.size);
    const earlier = this.plans.get(call.definition);
    // Fused or not, a call means the same, so any plan whose kernels accept the arguments is right.
    if (earlier && sameItems(earlier.sizes, sizes) && !this.launch(earlier.stages, submission)) return;

    const request = { call, target: target?.shape, count, into: target };
    const { compiler } = this.runtime;
    let stages = compiler.now(this.stagesOf(request, checked));
    let refusal = this.launch(stages, submission);
    if (refusal && stages.length <= virtuals.length) {
      // A fused producer may read what its reader writes, or take the kernel past a limit. Rendered first, it does not.
      stages = compiler.now(this.stagesOf(request, checked, false));
      refusal = this.launch(stages, submission);
    }
    if (refusal instanceof SharedImage) return this.submitWithCopy(submission, stages, refusal, checked);
    if (refusal) throw refusal;
    if (stages.length > 1) this.plans.set(call.definition, { sizes, stages });
  }

  /** Gives the kernel a copy of the view that shares an image with what it writes. */
  private submitWithCopy(
    { call, target, count }: Submission,
    stages: readonly Stage[],
    shared: SharedImage,
    checked: boolean,
  ): void {
    const { runtime } = this;
    const position = stages.at(-1)!.signature.args.indexOf(shared.slot);
    const view = call.args[position] as Texture;
    if (shared.signature.key !== stages.at(-1)!.signature.key || !textureStateOf(view)) throw shared;
    const copy = computeTexture(runtime, view);
    try {
      runtime.submit({ ...call, args: call.args.with(position, copy) } as AnyCall, target, count, checked);
      if (shared.written) copyTexels(runtime, view.level(0), copy);
    } finally {
      runtime.disposeAfterLaunches(textureStateOf(copy)!.owned);
    }
  }

  private allocateFor({ description, shape, extent }: VirtualTexture): TextureState {
    const owned = this.runtime.createImage(description, true);
    return { owned, description, shape, views: viewsOf(owned.handle, 0, 1), extent, writable: false };
  }

  /** Launches every stage, or none, and then says why. */
  private launch(stages: readonly Stage[], submission: Submission): TexelateError | undefined {
    const { runtime } = this;
    const rendered = new Map<VirtualTexture, TextureState>();
    const whileBound = (
      { signature, renders }: Stage,
      use: (variant: Variant, count: Triple) => TexelateError | void,
    ): TexelateError | void => {
      const virtual = renders === undefined ? undefined : submission.virtuals[renders];
      if (virtual && !rendered.has(virtual)) rendered.set(virtual, this.allocateFor(virtual));
      const { call, target, count } = virtual
        ? { call: virtual.call, target: { ...rendered.get(virtual)!, writable: true }, count: virtual.description.size }
        : submission;
      const variant = runtime.variantFor(signature);
      try {
        if (call.definition === signature.definition && variant.frame.bind(call, target, count, rendered))
          return use(variant, count);
        return new TexelateError("invalid-argument", `An argument of ${variant.program.name} changed as it was read.`);
      } finally {
        variant.frame.clear();
      }
    };
    const refusalOf = (stage: Stage): TexelateError | void => {
      try {
        return whileBound(stage, ({ program, frame }) => aliasingError(program, frame, runtime.driver.target.textures));
      } catch (error) {
        if (mayFitUnfused(submission.call, error)) return error;
        throw error;
      }
    };
    try {
      for (const stage of stages) {
        const refusal = refusalOf(stage);
        if (refusal) return refusal;
      }
      for (const stage of stages) {
        const refusal = whileBound(stage, (variant, count) => {
          variant.fusedSizes = variant.frame.sizes;
          variant.dispatch(count, runtime);
        });
        if (refusal) throw refusal;
      }
      return undefined;
    } finally {
      for (const { owned } of rendered.values()) runtime.disposeAfterLaunches(owned);
    }
  }
}
