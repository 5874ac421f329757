// From a decoded file to a texture.
import type { Device, Format, Texture } from "@texelate/dsl";
import { formatInfo, FORMATS, prepareWrite } from "@texelate/dsl/backend";
import { arrangePages, orient } from "./arrange.js";
import { decompress, needsDecoding } from "./blocks.js";
import { convert } from "./convert.js";
import { unfit } from "./errors.js";
import { fullLevels, levelExtent, plainFormat, type Image } from "./image.js";
import type { Loading } from "./options.js";
import { inSlices, nextTurn } from "./slices.js";

/** About a millisecond or two of copying. */
const BAND_BYTES = 1 << 22;

function srgbTwin(format: Format): Format | undefined {
  const twin = `${format}-srgb` as Format;
  return FORMATS.has(twin) ? twin : undefined;
}

/** The format in which kernels see linear colour: an sRGB one where that exists, and floats otherwise. */
export function linearFormat(format: Format): Format {
  const { channels, encoding, blockBytes } = formatInfo(format);
  if (srgbTwin(format)) return srgbTwin(format)!;
  if (encoding !== "unorm" || blockBytes) throw unfit(`it holds ${format}, which cannot be sRGB. Leave out \`srgb\``);
  return plainFormat(channels, 32, "float");
}

function inFormat(image: Image, { format, srgb }: Loading): Promise<Image> | Image {
  if (!format && !(srgb ?? image.srgb)) return image;
  const wanted = format ? (srgb && srgbTwin(format)) || format : linearFormat(image.format);
  if (!formatInfo(wanted).blockBytes) {
    // Between unorm formats the codes stay, since light in few bits would lose the shadows.
    return convert(image, wanted, srgb ?? (image.srgb && (!format || formatInfo(format).encoding === "float")));
  }
  if (wanted.replace("-srgb", "") === image.format) return { ...image, format: wanted };
  throw unfit(`it gives ${image.format}, and nothing is compressed to ${wanted}`);
}

/** By a device's limits, since a batch shows one device under many objects. */
const repackings = new WeakMap<object, Map<string, Promise<void>>>();

/** RGB is padded and BGR reordered by a kernel. Compiling it in a write would hold the event loop. */
function prepareRepacking(device: Device, format: Format, layout?: { order: "bgr" }): Promise<void> {
  async function prepare(): Promise<void> {
    const { channels, bits } = formatInfo(format);
    using sample = device.texture({ format, size: [2, 2] });
    await prepareWrite(device, () => sample.write(new Uint8Array((4 * channels * bits) / 8), { layout }));
  }
  const known = repackings.get(device.limits) ?? new Map<string, Promise<void>>();
  const key = `${format} ${layout?.order}`;
  // A fault is left for the write itself to report.
  const prepared = known.get(key) ?? prepare().catch(() => {});
  repackings.set(device.limits, known.set(key, prepared));
  return prepared;
}

export async function upload(device: Device, decoded: Image, options: Loading): Promise<Texture> {
  let image = decoded;
  const wantsTexels = options.format !== undefined && !formatInfo(options.format).blockBytes;
  const planned = arrangePages(image, options.pages);
  const levels = options.levels === "full" ? fullLevels(planned.size) : (options.levels ?? planned.levels.length);
  const lacksLevels = levels > planned.levels.length;
  if (formatInfo(image.format).blockBytes && (wantsTexels || lacksLevels || needsDecoding(image))) {
    image = await decompress(device, image);
  }
  image = await inFormat(arrangePages(await orient(image), options.pages), options);

  const { format, size, layers, cube } = image;
  const layout = image.bgr ? ({ order: "bgr" } as const) : undefined;
  if (!formatInfo(format).blockBytes && (layout || formatInfo(format).channels === 3)) {
    await prepareRepacking(device, format, layout);
  }
  const isSmall = image.levels[0].length <= BAND_BYTES || formatInfo(format).blockBytes;
  const first = isSmall && { layout, data: image.levels[0] };
  // Taking over a large picture from its decoder is work enough for one turn, and so is clearing its texture.
  if (!isSmall) await nextTurn();
  const texture = device.texture({ format, size, layers, cube, levels, sampler: options.sampler, ...first });
  try {
    for (let level = first ? 1 : 0; level < Math.min(levels, image.levels.length); level++) {
      if (first) texture.write(image.levels[level], { level, layout });
      else await writeInBands(device, texture, image, level);
    }
    if (lacksLevels) await extendChain(device, texture, image.levels.length - 1);
    return texture;
  } catch (error) {
    texture.dispose();
    throw error;
  }
}

/** One write of a large picture would hold the event loop for as long as it takes to copy. */
async function writeInBands(device: Device, texture: Texture, image: Image, level: number): Promise<void> {
  const bytes = image.levels[level];
  const [width, height, slices] = levelExtent(image, level);
  const rowBytes = bytes.length / (height * slices);
  const rows = Math.ceil(BAND_BYTES / rowBytes);
  const bands = Math.ceil(height / rows);
  const axes = image.size.length;
  function write(band: number): void {
    const [z, y] = [Math.floor(band / bands), (band % bands) * rows];
    const size = [width, Math.min(rows, height - y), 1];
    const start = (z * height + y) * rowBytes;
    texture.write(bytes.subarray(start, start + size[1] * rowBytes), {
      level,
      layer: image.cube || image.layers ? z : undefined,
      origin: [0, y, z].slice(0, axes),
      size: size.slice(0, axes),
      layout: { order: image.bgr ? "bgr" : "rgb" },
    });
  }
  await inSlices(slices * bands, BAND_BYTES, (band) => {
    write(band);
    return device.ready();
  });
}

/** Generates the levels after `last` from that one. */
async function extendChain(device: Device, texture: Texture, last: number): Promise<void> {
  if (last === 0) return texture.generateMipmaps();
  const { format, kind } = texture;
  const layers = kind === "2d-array" ? texture.layers : undefined;
  const shape = { format, size: texture.sizeAt(last), layers, cube: kind === "cube", levels: texture.levels - last };
  using tail = device.texture({ ...shape, data: await texture.read({ level: last }) });
  tail.generateMipmaps();
  for (let level = 1; level < tail.levels; level++) texture.write(await tail.read({ level }), { level: last + level });
}
