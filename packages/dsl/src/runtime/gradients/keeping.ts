// A backward step must find what it reads as it was. So what a step overwrites is copied first, and put back on the way
// home. Past a budget, only the start of each stretch of steps is kept, and the stretch is run again when its turn comes.
import { sameItems } from "../../base/scalars.js";
import { resolveSampler } from "../../base/textures/sampler.js";
import { levelSize } from "../../base/textures/description.js";
import type { Texture } from "../../front/types/textures.js";
import type { ImageDescription } from "../driver.js";
import { tight } from "../resources/arrays.js";
import { layoutOfType } from "../resources/elements.js";
import type { Owned } from "../resources/lifetimes.js";
import { copyElements } from "../resources/move.js";
import { roundUp } from "../resources/rows.js";
import { copyTexels } from "../resources/textures/copy.js";
import { HostTexture } from "../resources/textures/host.js";
import { inImage } from "../resources/textures/in-images.js";
import type { Runtime } from "../runtime.js";
import { bytesIn, PartSet, type Box, type Part } from "./parts.js";
import type { Scratch } from "./scratch.js";
import { writtenBy, type Step } from "./tape.js";

/** The values that a step's reverse reads. */
export interface Needs {
  readonly before: readonly Part[];
  readonly after?: readonly Part[];
}

/** What is copied before a step. It is put back before the step's reverse if that reads it, and otherwise after. */
export interface Saves {
  readonly early: readonly Part[];
  readonly late: readonly Part[];
}

export interface Stretch {
  readonly start: number;
  /** One for each of its steps. */
  readonly saves: readonly Saves[];
  /** All that it writes, if it is to run twice. */
  readonly checkpoint?: readonly Part[];
}

export interface Keeping {
  readonly stretches: readonly Stretch[];
  /** What the way back changes, and must then be as the last step left it. */
  readonly disturbed: readonly Part[];
  /** The most that all these copies take at once. */
  readonly bytes: number;
  /** The step that kept it from staying within the budget. */
  readonly obstacle?: Step;
}

const total = (parts: readonly Part[]): number => parts.reduce((sum, part) => sum + bytesIn(part), 0);
const savedBy = (saves: readonly Saves[]): Part[] => saves.flatMap(({ early, late }) => [...early, ...late]);
const distinct = (parts: readonly Part[]): Part[] => new PartSet(parts).all;

function savesFor(steps: readonly Step[], needs: readonly (Needs | undefined)[]): Saves[] {
  const awaited = new PartSet();
  return steps.map((step, at) => {
    const { before = [], after = [] } = needs[at] ?? {};
    awaited.add(before);
    const saved = distinct(writtenBy(step)).filter((part) => awaited.meets([part]));
    awaited.remove(saved);
    awaited.add(after);
    const own = new PartSet(before);
    return { early: saved.filter((part) => own.meets([part])), late: saved.filter((part) => !own.meets([part])) };
  });
}

/** `isRepeatable` says whether running a step again gives the same. */
export function planKeeping(
  steps: readonly Step[],
  needs: readonly (Needs | undefined)[],
  budget: number,
  isRepeatable: (step: Step) => boolean,
): Keeping {
  const saves = savesFor(steps, needs);
  const all = total(savedBy(saves));
  const disturbed = distinct(savedBy(saves));
  const whole = { stretches: [{ start: 0, saves }], disturbed, bytes: all + total(disturbed) };
  if (all <= budget) return whole;

  // Checkpoints and the copies of one stretch then take the same room.
  const share = Math.sqrt(all * total(disturbed));
  const starts = [0];
  let filled = 0;
  saves.forEach((own, at) => {
    if (filled >= share) {
      starts.push(at);
      filled = 0;
    }
    filled += total(savedBy([own]));
  });
  const stretches = starts.map((start, i) => {
    const own = steps.slice(start, starts[i + 1]);
    return {
      start,
      saves: savesFor(own, needs.slice(start, starts[i + 1])),
      checkpoint: distinct(own.flatMap(writtenBy)),
    };
  });
  const written = distinct(stretches.flatMap(({ checkpoint }) => checkpoint));
  const largest = Math.max(...stretches.map((stretch) => total(savedBy(stretch.saves))));
  const bytes = total(written) + total(stretches.flatMap(({ checkpoint }) => checkpoint)) + largest;
  if (bytes >= whole.bytes) return whole;
  const obstacle = steps.find((step) => !isRepeatable(step));
  return obstacle ? { ...whole, obstacle } : { stretches, disturbed: written, bytes };
}

/** The values that some parts had. */
export class Copies {
  private readonly copies: Owned[];

  constructor(
    private readonly runtime: Runtime,
    private readonly scratch: Scratch,
    private readonly parts: readonly Part[],
  ) {
    this.copies = parts.map((part) => {
      const copy = "image" in part ? scratch.image(imageFor(part)) : scratch.buffer(roundUp(bytesIn(part), 4));
      this.move(part, copy, "out");
      return copy;
    });
  }

  putBack(): this {
    this.parts.forEach((part, i) => this.move(part, this.copies[i], "back"));
    return this;
  }

  drop(): void {
    for (const copy of this.copies) this.scratch.giveBack(copy);
  }

  private move(part: Part, copy: Owned, way: "out" | "back"): void {
    const { runtime } = this;
    if ("image" in part) {
      const image = imageFor(part);
      const isLevel = sameItems(part.size, levelSize(part.image, part.level));
      const box = isLevel ? undefined : { kind: image.kind, origin: part.origin, size: part.size };
      const [own, kept] = [this.texture(part.owned, part.image, part.level, box), this.texture(copy, image, 0)];
      return way === "out" ? copyTexels(runtime, kept, own) : copyTexels(runtime, own, kept);
    }
    const { layout, shape } = part.elements;
    const kept = tight(layoutOfType(layout.type), shape, () => copy);
    return way === "out" ? copyElements(runtime, kept, part.elements) : copyElements(runtime, part.elements, kept);
  }

  private texture(owned: Owned, image: ImageDescription, level: number, box?: Parameters<typeof inImage>[3]): Texture {
    const texels = inImage({ core: this.runtime, owned, image, format: image.format }, level, 1, box);
    return new HostTexture(texels, resolveSampler({}, texels.description.kind));
  }
}

function imageFor({ image: { kind, format }, size }: Box): ImageDescription {
  return { kind: kind === "cube" ? "2d-array" : kind, format, size, levels: 1 };
}
