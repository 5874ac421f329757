// Pieces of memory, as calls read and write them.
import { sameItems, type Triple } from "../../base/scalars.js";
import { levelSize } from "../../base/textures/description.js";
import { formatInfo } from "../../base/textures/formats.js";
import { textureStateOf, type TextureState } from "../core.js";
import type { ImageDescription } from "../driver.js";
import type { Owned } from "../resources/lifetimes.js";
import { axesInMemory, coalesced, countOf, overlap, stridedOf, withAxes, type Strided } from "../resources/strided.js";

interface Common {
  readonly owned: Owned;
  /** Equal for the same bytes of one allocation. */
  readonly key: string;
  /** It is all of its allocation. */
  readonly whole: boolean;
}

export interface Elements extends Common {
  readonly elements: Strided;
  /** From its first byte to past its last. */
  readonly span: readonly [number, number];
  /** For texels that lie in a tensor: how their bytes are read. */
  readonly encoding?: string;
}

/** A box in one level of an image. */
export interface Box extends Common {
  readonly image: ImageDescription;
  readonly level: number;
  readonly origin: Triple;
  readonly size: Triple;
}

export type Part = Elements | Box;

export function elementsPart(given: Strided, encoding?: string): Elements {
  const elements = given.typed ?? given;
  const { owned, layout, offset, shape, strides, ownEnd, bufferBytes } = elements;
  const start = offset * layout.stride;
  const bytes = {
    offset: start,
    shape: [...shape, layout.bytes],
    strides: [...strides.map((step) => step * layout.stride), 1],
  };
  const [runs] = coalesced([withAxes(bytes, axesInMemory(bytes))]);
  const span = [
    start,
    runs.shape.reduce((end, size, axis) => end + (size - 1) * runs.strides[axis], start + 1),
  ] as const;
  const whole = countOf(runs.shape) === (ownEnd ?? bufferBytes);
  return { owned, elements, span, whole, encoding, key: `${start} ${runs.shape} ${runs.strides}` };
}

export function boxPart(owned: Owned, image: ImageDescription, level: number, origin: Triple, size: Triple): Box {
  const whole = image.levels === 1 && sameItems(size, image.size);
  return { owned, image, level, origin, size, whole, key: `${level} ${origin} ${size}` };
}

/** One for each level of a view. */
export function texelParts({ owned, description, shape, views, extent, place, numbers }: TextureState): Part[] {
  if (numbers) {
    const { encoding, srgb } = formatInfo(shape.format);
    return [elementsPart(numbers, encoding.endsWith("norm") ? (srgb ? "sRGB" : "linear") : undefined)];
  }
  const [{ baseLevel, levels }] = views;
  const [x, y, z] = place ?? [0, 0, 0];
  const view = { ...description, kind: shape.kind, size: [extent[0], extent[1], extent[2] * extent[3]] as Triple };
  return Array.from({ length: levels }, (_, level) =>
    boxPart(owned, description, baseLevel + level, [x, y, z], levelSize(view, level)),
  );
}

/** Of an array, a tensor or a texture that has memory. */
export function partsOf(resource: unknown): Part[] {
  const view = stridedOf(resource);
  return view ? [elementsPart(view)] : texelParts(textureStateOf(resource)!);
}

export function bytesIn(part: Part): number {
  if ("elements" in part) return countOf(part.elements.shape) * part.elements.layout.bytes;
  const { channels, bits } = formatInfo(part.image.format);
  return (countOf(part.size) * channels * bits) / 8;
}

/** For two parts of one allocation, as `covers` is. */
function meets(a: Part, b: Part): boolean {
  if ("elements" in a && "elements" in b)
    return (
      a.span[0] < b.span[1] &&
      b.span[0] < a.span[1] &&
      (a.whole || b.whole || a.key === b.key || overlap(a.elements, b.elements))
    );
  const [one, other] = [a as Box, b as Box];
  const meetAlong = (axis: number): boolean =>
    one.origin[axis] < other.origin[axis] + other.size[axis] && other.origin[axis] < one.origin[axis] + one.size[axis];
  return one.level === other.level && [0, 1, 2].every(meetAlong);
}

/** False where that is not plain to see. */
function covers(a: Part, b: Part): boolean {
  if (a.whole || a.key === b.key) return true;
  if ("elements" in a && "elements" in b) {
    const hasNoGaps = bytesIn(a) === a.span[1] - a.span[0];
    return hasNoGaps && a.span[0] <= b.span[0] && b.span[1] <= a.span[1];
  }
  const [outer, inner] = [a as Box, b as Box];
  const holds = (axis: number): boolean =>
    outer.origin[axis] <= inner.origin[axis] &&
    inner.origin[axis] + inner.size[axis] <= outer.origin[axis] + outer.size[axis];
  return outer.level === inner.level && [0, 1, 2].every(holds);
}

/** Whether two parts have the same numbers in the same order. */
export function isSame(a: Part, b: Part): boolean {
  const order = (part: Part): string => ("elements" in part ? `${part.elements.shape} ${part.elements.strides}` : "");
  return a.owned.identity === b.owned.identity && a.key === b.key && order(a) === order(b);
}

/** It may hold more than was added and not removed, and never less. */
export class PartSet {
  private readonly byAllocation = new Map<unknown, Part[]>();

  constructor(parts: readonly Part[] = []) {
    this.add(parts);
  }

  get all(): Part[] {
    return [...this.byAllocation.values()].flat();
  }

  add(parts: readonly Part[]): void {
    for (const part of parts) {
      if (this.covers([part])) continue;
      this.remove([part]);
      this.near(part).push(part);
    }
  }

  remove(parts: readonly Part[]): void {
    for (const part of parts) {
      const others = this.near(part).filter((held) => !covers(part, held));
      this.byAllocation.set(part.owned.identity, others);
    }
  }

  covers(parts: readonly Part[]): boolean {
    return parts.every((part) => this.near(part).some((held) => covers(held, part)));
  }

  meets(parts: readonly Part[]): boolean {
    return parts.some((part) => this.near(part).some((held) => meets(held, part)));
  }

  private near({ owned }: Part): Part[] {
    return this.byAllocation.get(owned.identity) ?? [];
  }
}
