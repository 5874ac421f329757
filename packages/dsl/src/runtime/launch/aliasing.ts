// The rules on passing one resource twice, which let back ends assume that what they write overlaps nothing.
import { sameItems } from "../../base/scalars.js";
import { shareClass } from "../../base/copies.js";
import { TexelateError } from "../../base/errors.js";
import type { TextureCapabilities } from "../../base/textures/shape.js";
import type { Program } from "../../ir/program.js";
import type { TextureState } from "../core.js";
import { describeGeometry, overlap } from "../resources/strided.js";
import type { Frame } from "./frame.js";

type Bindings = Pick<Program, "buffers" | "textures" | "name">;

/** A launch that means something, but binds an image in a way that this back end cannot. A copy of `slot` serves. */
export class SharedImage extends TexelateError {
  constructor(
    kernel: string,
    readonly signature: Frame["signature"],
    readonly slot: number,
    readonly written: boolean,
  ) {
    super("aliasing", `${kernel} writes a texture that it is also given another view of.\nFix: give it a copy.`);
  }
}
shareClass("SharedImage", SharedImage);

function coversLevel(state: TextureState, level: number, written: boolean): boolean {
  const { baseLevel, levels } = state.views[0];
  return level >= baseLevel && level < baseLevel + (written ? 1 : levels);
}

const cornerOf = ({ place }: TextureState): readonly number[] => place?.slice(0, 3) ?? [0, 0, 0];
const sizeOf = ({ extent }: TextureState): number[] => [extent[0], extent[1], extent[2] * extent[3]];

/** For two views of one image, where `other` has the level that `written` starts at. */
function boxesMeet(written: TextureState, other: TextureState): boolean {
  const [a, b] = [cornerOf(written), cornerOf(other)];
  // A view with several levels is whole in each, so its first is at least as large as any.
  return sizeOf(written).every((size, axis) => a[axis] < b[axis] + sizeOf(other)[axis] && b[axis] < a[axis] + size);
}

export function texelsOverlap(written: TextureState, other: TextureState): boolean {
  if (written.owned.identity !== other.owned.identity) return false;
  if (written.numbers && other.numbers) return overlap(written.numbers, other.numbers);
  return coversLevel(other, written.views[0].baseLevel, false) && boxesMeet(written, other);
}

/** Whether each texel of the first level is the same texel in both. */
export function sameTexels(a: TextureState, b: TextureState): boolean {
  if (a === b) return true;
  if (a.owned !== b.owned || a.shape.kind !== b.shape.kind || a.views[0].baseLevel !== b.views[0].baseLevel)
    return false;
  if (!sameItems(sizeOf(a), sizeOf(b))) return false;
  const [own, other] = [a.numbers, b.numbers];
  if (!own || !other) return sameItems(cornerOf(a), cornerOf(b));
  // No step is taken along an axis of one element, so its stride says nothing.
  const agrees = (stride: number, axis: number): boolean =>
    stride === other.strides[axis] || own.shape[axis] === 1 || other.shape[axis] === 1;
  return own.offset === other.offset && own.strides.every(agrees);
}

export function describeTexels(state: TextureState): string {
  if (state.numbers) return `${sizeOf(state).join("×")} texels from number ${state.numbers.offset}`;
  return `${sizeOf(state).join("×")} texels from (${cornerOf(state).join(", ")})`;
}

/** Whether a slot is the target again, and the checker has seen that it loads nothing but each invocation's own texel. */
function isInPlace({ signature, textures }: Frame, writer: number, slot: number): boolean {
  const shape = signature.slots[slot];
  if (writer !== signature.target || shape.kind !== "texture" || !shape.inPlace) return false;
  return sameTexels(textures[slot][0], textures[writer][0]);
}

function bindingOf({ signature }: Frame, slot: number): number {
  return (signature.slots[slot] as { shares?: number }).shares ?? slot;
}

function writerConflict(frame: Frame, writer: number, name: string): string | undefined {
  const { views } = frame;
  const written = views[writer]!;
  for (let slot = 0; slot < views.length; slot++) {
    const other = views[slot];
    if (slot === writer || other?.owned.identity !== written.owned.identity) continue;
    if (bindingOf(frame, slot) !== bindingOf(frame, writer))
      return `writes the array ${name}, which is passed to it more than once`;
    if (!isInPlace(frame, writer, slot) && overlap(written, other!)) {
      const position = frame.signature.args.indexOf(slot) + 1;
      const rival = position ? `argument ${position}` : slot === frame.signature.target ? "the target" : "another view";
      return `writes ${name}, with ${describeGeometry(written)}, which overlaps ${rival}, with ${describeGeometry(other!)}`;
    }
  }
  return undefined;
}

function arrayConflict({ buffers }: Bindings, frame: Frame): string | undefined {
  for (const { name, source, written, viewed } of buffers) {
    if (!written || source.kind !== "array") continue;
    let conflict = viewed ? undefined : writerConflict(frame, source.slot, name);
    if (viewed) for (const writer of viewed.writers) conflict ??= writerConflict(frame, writer.slot, writer.name);
    if (conflict) return conflict;
  }
  return undefined;
}

function textureConflict(
  { textures, name }: Bindings,
  frame: Frame,
  mayShare: boolean,
): string | SharedImage | undefined {
  let shared: SharedImage | undefined;
  for (const writer of textures) {
    if (!writer.written) continue;
    const [state] = frame.textures[writer.slot];
    const level = state.views[0].baseLevel;
    for (const other of textures) {
      if (other === writer) continue;
      for (const member of frame.textures[other.slot]) {
        if (member.owned.identity !== state.owned.identity || !coversLevel(member, level, other.written)) continue;
        if (boxesMeet(state, member) && !isInPlace(frame, writer.slot, other.slot)) {
          const [own, rival] = [state, member].map((view) => (view.place ? ` (${describeTexels(view)})` : ""));
          return `writes level ${level} of a texture as ${writer.name}${own}, and also ${other.written ? "writes" : "reads"} that level as ${other.name}${rival}`;
        }
        if (!mayShare && other.slot !== frame.signature.target)
          shared ??= new SharedImage(name, frame.signature, other.slot, other.written);
      }
    }
  }
  return shared;
}

const isWritable = (state: TextureState): boolean => state.writable;

/** Why the resources in a bound frame may not be used as the program would. */
export function aliasingError(
  program: Bindings,
  frame: Frame,
  { sharesImages = false }: TextureCapabilities,
): TexelateError | undefined {
  for (const { name, slot, written } of program.textures) {
    if (written && !frame.textures[slot].every(isWritable))
      return new TexelateError("not-writable", `${program.name} writes ${name}, which is compressed or virtual.`);
  }
  const conflict = arrayConflict(program, frame) ?? textureConflict(program, frame, sharesImages);
  if (typeof conflict !== "string") return conflict;
  return new TexelateError(
    "aliasing",
    `${program.name} ${conflict}.\nFix: write to another resource or another level, and swap the two between calls.`,
  );
}
