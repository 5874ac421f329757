// `device.copy` and `device.compute`: checks what they are given, and sees both ends as the same kind of thing.
import { ProducedTexture, VirtualTexture } from "../base/calls.js";
import { TexelateError } from "../base/errors.js";
import { sameItems } from "../base/scalars.js";
import { formatInfo } from "../base/textures/formats.js";
import { resolveSampler } from "../base/textures/sampler.js";
import { AXES, isLayered } from "../base/textures/shape.js";
import { invalid } from "../base/validate.js";
import type { Texture } from "../front/types/textures.js";
import { textureStateOf } from "./core.js";
import { describeTexels, texelsOverlap } from "./launch/aliasing.js";
import { copyProduced } from "./launch/produced.js";
import { checkOwned } from "./launch/signatures.js";
import { copyElements } from "./resources/move.js";
import {
  countOf,
  describeGeometry,
  describeShape,
  overlap,
  reshaped,
  stridedOf,
  type Strided,
} from "./resources/strided.js";
import { computeTexture, copyTexels, descriptionOf, textureLike, type Source } from "./resources/textures/copy.js";
import { HostTexture } from "./resources/textures/host.js";
import { formatsOf, inTensor, numbersOf } from "./resources/textures/in-tensors.js";
import type { Runtime } from "./runtime.js";

type End = Strided | Source | ProducedTexture;

const isElements = (end: End): end is Strided => "strides" in end;

function describe(end: End): string {
  if (isElements(end)) return `${end.layout.name} of shape ${describeShape(end.shape)}`;
  const { kind, format, size } = descriptionOf(end);
  return `a ${size.slice(0, isLayered(kind) ? 3 : AXES[kind]).join("×")} ${format} texture`;
}

function checkEnd(runtime: Runtime, what: string, value: unknown): End {
  if (value instanceof VirtualTexture || value instanceof ProducedTexture) return value;
  const held = stridedOf(value) ?? textureStateOf(value);
  if (!held) throw invalid(what, "a texture, a tensor or an array", value);
  checkOwned(what, held.owned, runtime.lifetimes);
  return stridedOf(value) ?? (value as Texture);
}

/** Elements as a texture of the other end's size. Where they can hold its format they have it, and so keep its bits. */
function seenLike(runtime: Runtime, view: Strided, other: Source): Texture | undefined {
  const { kind, format, size } = descriptionOf(other);
  const shape = [size[2], size[1], size[0], formatInfo(format).channels];
  const all = numbersOf(view);
  const significant = (sizes: readonly number[]): string => sizes.filter((length) => length !== 1).join();
  if (!all || countOf(all.shape) !== countOf(shape)) return undefined;
  if (view.shape.length > 1 && significant(all.shape) !== significant(shape)) return undefined;
  const numbers = reshaped(all, shape);
  if (!numbers) return undefined;
  const formats = formatsOf(numbers);
  const own = kind === "cube" ? "2d-array" : kind;
  const texels = inTensor(runtime, numbers, own, formats.includes(format) ? format : formats[0]);
  return new HostTexture(texels, resolveSampler({}, own));
}

export function copy(runtime: Runtime, givenTarget: unknown, givenSource: unknown): void {
  const target = checkEnd(runtime, "The target", givenTarget);
  const source = checkEnd(runtime, "The source", givenSource);
  const refusal = (code: string, reason: string): TexelateError =>
    new TexelateError(code, `copy() cannot take ${describe(source)} to ${describe(target)}: ${reason}`);
  const overlapping = (to: string, from: string): TexelateError =>
    refusal("aliasing", `the target, ${to}, overlaps the source, ${from}.\nFix: copy to something else first.`);

  if (isElements(target) && isElements(source)) {
    if (target.layout.name !== source.layout.name)
      throw refusal("type-mismatch", "their elements differ.\nFix: convert them with a kernel.");
    const [flat, other] = target.shape.length === 1 ? [target, source] : [source, target];
    const fits = flat.shape.length === 1 ? flat.shape[0] === countOf(other.shape) : sameItems(flat.shape, other.shape);
    if (!fits) throw refusal("data-size", "their sizes differ.");
    if (target.owned.identity === source.owned.identity && overlap(target, source))
      throw overlapping(describeGeometry(target), describeGeometry(source));
    return copyElements(runtime, reshaped(target, other.shape)!, reshaped(source, other.shape)!);
  }

  const to = isElements(target) ? seenLike(runtime, target, source as Source) : target;
  const from = isElements(source) ? seenLike(runtime, source, target as Source) : source;
  if (!to || !from)
    throw refusal(
      "data-size",
      "the elements must be the texels' channels, flat or in the shape [slices, height, width, channels].\nFix: for another order, copy with tensor.asTexture().",
    );
  const [written, read] = [textureStateOf(to), textureStateOf(from)];
  if (!written?.writable) throw refusal("not-writable", "the target is compressed or virtual.");
  if (!sameItems(descriptionOf(to).size, descriptionOf(from).size)) throw refusal("data-size", "their sizes differ.");
  if (read && texelsOverlap(written, read)) throw overlapping(describeTexels(written), describeTexels(read));
  if (from instanceof ProducedTexture) copyProduced(runtime, to as Texture, from);
  else copyTexels(runtime, to as Texture, from);
}

export function compute(runtime: Runtime, given: unknown): Texture {
  if (given instanceof ProducedTexture)
    return textureLike(runtime, given, (texture) => copyProduced(runtime, texture, given));
  if (!(given instanceof VirtualTexture || textureStateOf(given)))
    throw invalid("The source", "a texture, or the result of asTexture()", given);
  return computeTexture(runtime, checkEnd(runtime, "The source", given) as Source);
}
