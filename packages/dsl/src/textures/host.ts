// Textures as the host sees them.
import { TexelateError } from "../errors.js";
import { downsampleKernel, type Downsample } from "../library/downsample.js";
import { TEXTURE_STATE, type DeviceCore, type TextureState } from "../runtime/core.js";
import type { ImageDescription, ImageRegion } from "../runtime/driver.js";
import { DISPOSE, type Owned } from "../runtime/lifetimes.js";
import { checkChoice, checkInteger, checkOptions, invalid } from "../runtime/validate.js";
import { BlockStore, decodeBlocks, storedFormat, tightBlocks } from "./compressed.js";
import { checkLimits, describeImage, levelSize, viewExtent, viewShape } from "./description.js";
import { formatInfo, isInteger, type Format } from "./formats.js";
import {
  allocateBytes,
  arrayTypeOf,
  checkData,
  checkLayout,
  checkRegion,
  rowCount,
  type HostLayout,
} from "./layout.js";
import { resolveSampler } from "./sampler.js";
import { AXES, type SamplerState, type TextureKind } from "./shape.js";
import { download, downloadStored, upload, type Transfer } from "./transfer.js";
import type { Data, Sampler, Texture, TextureDescription, TextureRegion } from "./types.js";

const DESCRIPTION_KEYS = ["size", "format", "layers", "cube", "levels", "data", "layout", "sampler"];
const REGION_KEYS = ["level", "layer", "origin", "size", "layout"];

/** What all views of a texture share. */
interface Texels {
  readonly core: DeviceCore;
  readonly owned: Owned;
  /** As the device stores it. */
  readonly image: ImageDescription;
  /** As the user asked for it. */
  readonly format: Format;
  /** For a BC texture that is stored decoded. */
  readonly blocks?: BlockStore;
}

const downsamplers: Partial<Record<TextureKind, Downsample>> = {};

class HostTexture implements Texture {
  readonly kind: TextureKind;
  readonly format: Format;
  readonly width: number;
  readonly height: number;
  readonly depth: number;
  readonly layers: number;
  readonly levels: number;
  readonly channels: number;
  readonly size: readonly number[];
  readonly sampler: SamplerState;
  declare readonly [TEXTURE_STATE]: TextureState;
  declare [Symbol.dispose]: () => void;

  readonly #texels: Texels;
  readonly #baseLevel: number;
  /** Just the levels of this view, in the user's format. */
  readonly #view: ImageDescription;
  /** Drivers cache on views, so `level` gives the same one each time. */
  readonly #levelViews: HostTexture[] = [];

  constructor(texels: Texels, sampler: SamplerState, baseLevel = 0, levels = texels.image.levels) {
    const { owned, image, format } = texels;
    const extent = viewExtent(image, baseLevel, levels);
    this.#texels = texels;
    this.#baseLevel = baseLevel;
    this.#view = { kind: image.kind, format, size: levelSize(image, baseLevel), levels };
    this.kind = image.kind;
    this.format = format;
    this.channels = formatInfo(format).channels;
    [this.width, this.height, this.depth, this.layers, this.levels] = extent;
    this.size = Object.freeze(this.sizeAt(0));
    this.sampler = sampler;
    const state: TextureState = {
      owned,
      description: image,
      shape: { ...viewShape(image, sampler, levels), ...(texels.blocks && { decodedFrom: format }) },
      views: [{ image: owned.handle, baseLevel, levels }],
      extent,
      writable: !formatInfo(format).blockBytes,
    };
    Object.defineProperty(this, TEXTURE_STATE, { value: state });
    Object.freeze(this);
  }

  sizeAt(level: number): number[] {
    if (!Number.isInteger(level)) throw invalid("The level", "a whole number", level);
    return levelSize(this.#view, Math.min(Math.max(level, 0), this.levels - 1)).slice(0, AXES[this.kind]);
  }

  withSampler(sampler: Sampler): Texture {
    this.#use();
    const resolved = resolveSampler(sampler, this.kind, this.sampler);
    return new HostTexture(this.#texels, resolved, this.#baseLevel, this.levels);
  }

  level(index: number): Texture {
    this.#use();
    checkInteger("The level", index, 0, this.levels - 1);
    return (this.#levelViews[index] ??= new HostTexture(this.#texels, this.sampler, this.#baseLevel + index, 1));
  }

  generateMipmaps(): void {
    this.#use();
    if (this.levels === 1) return;
    const info = formatInfo(this.format);
    if (info.blockBytes || isInteger(info)) {
      const reason = info.blockBytes ? "compressed formats are not encoded" : "integer formats are never filtered";
      throw new TexelateError(
        "invalid-argument",
        `generateMipmaps() cannot average ${this.format}: ${reason}. Write each level instead.`,
      );
    }
    const { core } = this.#texels;
    core.admitLaunch();
    const downsample = (downsamplers[this.kind] ??= downsampleKernel(this.kind));
    const clamped = new HostTexture(this.#texels, resolveSampler({}, this.kind), this.#baseLevel, this.levels);
    for (let level = 1; level < this.levels; level++)
      core.render(clamped.level(level), downsample(clamped.level(level - 1), levelSize(this.#view, level - 1)));
  }

  write(data: Data, where?: TextureRegion): void {
    this.#use();
    const options = checkOptions("the region to write", where, REGION_KEYS);
    const region = this.#region(options);
    const { bytes, layout } = checkData(this.format, region.size, data, options.layout);
    this.#texels.core.admit(bytes.length);
    writeRegion(this.#texels, region, layout, bytes);
  }

  read(where?: TextureRegion & { as?: "float32" }): Promise<Data> {
    this.#use();
    const options = checkOptions("the region to read", where, [...REGION_KEYS, "as"]);
    const asFloat32 = options.as !== undefined && checkChoice("as", options.as, ["float32"]) === "float32";
    const TypedArray = arrayTypeOf(this.format, asFloat32);
    if (asFloat32 && TypedArray !== Float32Array)
      throw invalid("as", `left out for ${this.format}, which is no plain float format`, options.as);
    const region = this.#region(options);
    const layout = checkLayout(this.format, region.size, options.layout, asFloat32);
    const { core } = this.#texels;
    core.admit(rowCount(layout) * layout.rowBytes);
    return core.settle(readRegion(this.#texels, region, layout)).then((buffer) => new TypedArray(buffer));
  }

  dispose(): void {
    this.#texels.owned.dispose();
    this.#texels.blocks?.release();
  }

  [DISPOSE as symbol](): void {
    this.dispose();
  }

  #use(): void {
    this.#texels.owned.use("This texture");
  }

  /** In the levels of the whole image. */
  #region(where: TextureRegion): ImageRegion {
    const region = checkRegion(this.#view, where);
    return { ...region, level: region.level + this.#baseLevel };
  }
}

function transferOf({ core, owned, image }: Texels, region: ImageRegion, layout: HostLayout): Transfer {
  const storedChannels = core.driver.target.textures.storage(image.format, image.kind)!.channels;
  return { core, image: owned.handle, storedChannels, region, layout };
}

function writeRegion(texels: Texels, region: ImageRegion, layout: HostLayout, bytes: Uint8Array): void {
  const { core, owned, image, format, blocks } = texels;
  if (!formatInfo(format).blockBytes) return upload(transferOf(texels, region, layout), bytes);
  const tight = tightBlocks(layout, bytes);
  if (!blocks) return core.driver.writeImage(owned.handle, region, tight);
  const decoded = new HostTexture({ core, owned, image, format: image.format }, resolveSampler({}, image.kind));
  decodeBlocks(core, decoded.level(region.level), region, layout, tight);
  blocks.write(region, layout, tight);
}

function readRegion(texels: Texels, region: ImageRegion, layout: HostLayout): Promise<ArrayBuffer> {
  if (texels.blocks) return Promise.resolve(texels.blocks.read(region, layout));
  const transfer = transferOf(texels, region, layout);
  return formatInfo(texels.format).blockBytes ? downloadStored(transfer) : download(transfer);
}

/** A block of zeros is opaque black in BC1, so its decoded levels cannot be left as zeros. */
function decodeZeros(texels: Texels, firstLevel: number): void {
  for (let level = firstLevel; level < texels.image.levels; level++) {
    const region = checkRegion(texels.image, { level });
    const layout = checkLayout(texels.format, region.size, undefined);
    writeRegion(texels, region, layout, allocateBytes(rowCount(layout) * layout.rowBytes));
  }
}

export function createTexture(core: DeviceCore, given: TextureDescription): Texture {
  if (given === undefined) throw invalid("The description of a texture", "an object", given);
  const description = checkOptions("the description of a texture", given, DESCRIPTION_KEYS);
  const asked = describeImage(description);
  const { kind, format, size } = asked;
  checkLimits(asked, core.driver.limits);
  const sampler = resolveSampler(description.sampler, kind);
  const { data, layout } = description;
  if (data === undefined && layout !== undefined)
    throw invalid("layout", "left out when there is no data, and given to write() or read() instead", layout);
  const content = data === undefined ? undefined : checkData(format, size, data, layout);

  core.admit(content?.bytes.length ?? 0);
  const image = { ...asked, format: storedFormat(asked, core.driver.target.textures) };
  const owned = core.createImage(image, content !== undefined && image.levels === 1);
  const texels = { core, owned, image, format, ...(image.format !== format && { blocks: new BlockStore(asked) }) };
  try {
    if (content) writeRegion(texels, { level: 0, origin: [0, 0, 0], size }, content.layout, content.bytes);
    if (texels.blocks && format.startsWith("bc1")) decodeZeros(texels, content ? 1 : 0);
  } catch (error) {
    owned.dispose();
    throw error;
  }
  return new HostTexture(texels, sampler);
}

/** A texture over an image that exists already. */
export function wrapImage(core: DeviceCore, owned: Owned, image: ImageDescription, sampler?: Sampler): Texture {
  return new HostTexture({ core, owned, image, format: image.format }, resolveSampler(sampler, image.kind));
}
