import { platform } from "#platform";
import type { Device, Element, f32, Format, Tensor, Texture } from "@texelate/dsl";
import { checkNoExtra, checkOptions, invalid, numbersIn } from "@texelate/dsl/backend";
import { isByteArray, readerOf, type Reader } from "./bytes.js";
import { decode, headerOf, profileOf, typeOf } from "./decode.js";
import { corrupt, fail } from "./errors.js";
import { gammaOf } from "./formats/icc.js";
import { decodeTensor } from "./formats/npy-tensor.js";
import { levelExtent, type FileType } from "./image.js";
import { checkDevice, checkLoadOptions, type LoadOptions } from "./options.js";
import { linearFormat, upload } from "./upload.js";

/** A string is a path in Node.js, and a URL in a browser. */
export type FileSource = string | URL | Uint8Array;

/** What a file's header says. */
export interface ImageInfo {
  type: FileType;
  /** Upright, as `loadTexture` gives it. */
  size: number[];
  format: Format;
  /** Pages, frames, layers, faces or slices. */
  pages: number;
  /** Whether the last channel is alpha, and no colour or measurement. */
  alpha: boolean;
  /** Whether its compression discards detail. */
  lossy: boolean;
  /** The embedded ICC profile, or one that says what the file says of its colour in another way. */
  profile?: Uint8Array;
  /** The power that takes stored colour to light, if the profile's curve is not that of sRGB. */
  gamma?: number;
  /** Red, green, blue and alpha of each entry. */
  palette?: Uint8Array;
}

/** Checks a source, and names it for errors. */
function nameOf(entry: string, source: FileSource): string {
  if (isByteArray(source)) return `the ${source.length} bytes given`;
  if (typeof source === "string" || source instanceof URL) return String(source).replace(/^(data:.{20}).+/s, "$1…");
  throw invalid(`The source of ${entry}`, "a path, a URL or a Uint8Array", source);
}

/** Bytes are copied, since decoding takes a while and the caller may reuse them. */
async function readWhole(source: FileSource): Promise<Uint8Array> {
  if (!isByteArray(source)) return platform.read(source);
  if (source.length === 0) throw corrupt("it is empty, or its buffer was detached");
  return new Uint8Array(source);
}

/** Unless told otherwise, keeps the file's channels, bit depth, levels and layers. Its content decides its type. */
export async function loadTexture<T = unknown>(
  device: Device,
  source: FileSource,
  options?: LoadOptions,
): Promise<Texture<T>> {
  checkNoExtra("loadTexture(device, source, options)", arguments[3]);
  checkDevice("The first argument of loadTexture()", device);
  const action = `load ${nameOf("loadTexture()", source)}`;
  const checked = checkLoadOptions(options);
  const bytes = await readWhole(source).catch(fail(action, "file-access"));
  const texture = await decode(bytes, device.limits, checked)
    .then((image) => upload(device, image, checked) as Promise<Texture<T>>)
    .catch(fail(action, "corrupt-file"));
  platform.release?.(bytes);
  return texture;
}

/** Reads a .npy file. With an `element`, the numbers are converted to its kind, and a vector takes the last axis. */
export async function loadTensor<T = f32>(
  device: Device,
  source: FileSource,
  options?: { element?: Element<T> },
): Promise<Tensor<T>> {
  checkNoExtra("loadTensor(device, source, options)", arguments[3]);
  checkDevice("The first argument of loadTensor()", device);
  const action = `load ${nameOf("loadTensor()", source)}`;
  const { element } = checkOptions("the options of loadTensor()", options, ["element"]);
  if (element !== undefined) numbersIn(element);
  const bytes = await readWhole(source).catch(fail(action, "file-access"));
  return (decodeTensor(device, bytes, element) as Promise<Tensor<T>>).catch(fail(action, "corrupt-file"));
}

async function describe(read: Reader): Promise<ImageInfo> {
  const type = await typeOf(read);
  const header = await headerOf(read, type, true);
  const { format, size, alpha, lossy = false, palette } = header;
  const profile = await profileOf(header);
  const gamma = profile && gammaOf(profile);
  return {
    type,
    size: [...size],
    format: header.srgb ? linearFormat(format) : format,
    pages: header.pages ?? levelExtent(header, 0)[2],
    alpha,
    lossy,
    ...(profile && { profile }),
    ...(gamma && { gamma }),
    ...(palette && { palette }),
  };
}

/** Reads only the header, and decodes nothing. Bytes are not copied, so leave them alone until it is done. */
export async function probeImage(source: FileSource): Promise<ImageInfo> {
  checkNoExtra("probeImage(source)", arguments[1]);
  const action = `probe ${nameOf("probeImage()", source)}`;
  const opening = isByteArray(source)
    ? Promise.resolve({ read: readerOf(source), close: async () => {} })
    : platform.open(source);
  const { read, close } = await opening.catch(fail(action, "file-access"));
  return describe(read).catch(fail(action, "corrupt-file")).finally(close);
}
