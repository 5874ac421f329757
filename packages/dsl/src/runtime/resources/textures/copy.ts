// Copies between textures, by a kernel, so that they convert, fuse and can be recorded.
import { ProducedTexture, VirtualTexture } from "../../../base/calls.js";
import { checkLimits } from "../../../base/textures/description.js";
import { formatInfo, type Format } from "../../../base/textures/formats.js";
import type { SamplerState } from "../../../base/textures/shape.js";
import { copyTexelsKernel, type CopyTexels, type Texels } from "../../../front/library/move.js";
import { channelScalar } from "../../../front/textures/codec.js";
import type { TexelCall } from "../../../front/types/calls.js";
import type { Texture } from "../../../front/types/textures.js";
import { textureStateOf, type DeviceCore } from "../../core.js";
import type { ImageDescription } from "../../driver.js";
import { stridedOf } from "../strided.js";
import { decodedFormat } from "./compressed.js";
import { HostTexture } from "./host.js";
import { inImage } from "./in-images.js";

export type Source = Texture | VirtualTexture;

const copiers: Record<string, CopyTexels> = {};

function texelsOf(format: Format): Texels {
  const info = formatInfo(format);
  return { channels: info.channels, scalar: channelScalar(info) };
}

export function descriptionOf(source: Source | ProducedTexture): ImageDescription {
  if (source instanceof VirtualTexture || source instanceof ProducedTexture) return source.description;
  const { kind, format, width, height, depth, layers, levels } = source;
  return { kind, format, size: [width, height, depth * layers], levels };
}

/** Whether a producer can render straight to the target. One that is given the target's memory must finish first. */
function rendersTo(target: Texture, { call, shape }: VirtualTexture): boolean {
  const { identity } = textureStateOf(target)!.owned;
  const isTarget = (arg: unknown): boolean => (textureStateOf(arg) ?? stridedOf(arg))?.owned.identity === identity;
  const holdsTarget = (arg: unknown): boolean => (Array.isArray(arg) ? arg.some(isTarget) : isTarget(arg));
  return shape.kind === target.kind && shape.format === target.format && !call.args.some(holdsTarget);
}

/** Copies the levels that both have, between equal sizes. */
export function copyTexels(core: DeviceCore, target: Texture, source: Source): void {
  const { kind, format, levels } = descriptionOf(source);
  const isVirtual = source instanceof VirtualTexture;
  if (isVirtual && rendersTo(target, source)) return core.render(target, source.call as TexelCall, true);
  const [from, to] = [texelsOf(format), texelsOf(target.format)];
  const key = `${kind} ${from.channels} ${from.scalar} ${to.channels} ${to.scalar}`;
  const copy = (copiers[key] ??= copyTexelsKernel(kind, from, to));
  if (isVirtual || levels === 1) return core.render(target, copy(source), isVirtual);
  // Slices halve with each level, and layers do not.
  const shared = (kind === "3d") === (target.kind === "3d") ? Math.min(levels, target.levels) : 1;
  for (let level = 0; level < shared; level++) core.render(target.level(level), copy(source.level(level)));
}

/** From the pool, with any contents. */
export function pooledTexture(core: DeviceCore, image: ImageDescription, sampler: SamplerState): Texture {
  checkLimits(image, core.driver.limits);
  return new HostTexture(inImage({ core, owned: core.createImage(image, true), image, format: image.format }), sampler);
}

/** A new texture with the source's sampler, and the texels that `fill` gives it. */
export function textureLike(
  core: DeviceCore,
  source: Source | ProducedTexture,
  fill: (texture: Texture) => void,
): Texture {
  const asked = descriptionOf(source);
  const format = formatInfo(asked.format).blockBytes ? decodedFormat(asked.format) : asked.format;
  const texture = pooledTexture(core, { ...asked, format }, source.sampler as SamplerState);
  try {
    fill(texture);
  } catch (error) {
    texture.dispose();
    throw error;
  }
  return texture;
}

export function computeTexture(core: DeviceCore, source: Source): Texture {
  return textureLike(core, source, (texture) => copyTexels(core, texture, source));
}
