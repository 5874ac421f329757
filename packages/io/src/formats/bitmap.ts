// Pictures in browsers, by the browser's own decoders. A header tells which of their four channels the file has.
import {
  bytesOf,
  checkShape,
  corrupt,
  pickChannels,
  plainFormat,
  rgbaChannels,
  textOf,
  type Image,
  type Limits,
} from "../image.js";

interface Header {
  readonly channels: number;
  /** Before any EXIF rotation. */
  readonly size?: readonly number[];
}

function jpegHeader(bytes: Uint8Array): Header {
  const word = (at: number): number => bytes[at] * 256 + bytes[at + 1];
  let header: Header | undefined;
  for (let at = 2; at + 9 < bytes.length; at += bytes[at + 1] === 0xff ? 1 : 2 + word(at + 2)) {
    const marker = bytes[at + 1];
    // The start of a baseline, extended or progressive frame.
    if (marker >= 0xc0 && marker <= 0xc2)
      header = { channels: bytes[at + 9] === 1 ? 1 : 3, size: [word(at + 7), word(at + 5)] };
    // Browsers paint what they have of a truncated scan, so look for the marker that ends the image.
    if (marker === 0xda && header && bytes.subarray(at).some((_, i) => word(at + i) === 0xffd9)) return header;
    if (marker === 0xda) break;
  }
  throw corrupt("it is truncated");
}

function webpHeader(bytes: Uint8Array): Header {
  const chunk = textOf(bytes.subarray(12, 16));
  const flags = chunk === "VP8X" ? bytes[20] : chunk === "VP8L" ? bytes[24] : 0;
  return { channels: flags & 0x10 ? 4 : 3 };
}

/** Only for grey and palette files. */
function pngHeader(bytes: Uint8Array): Header {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  let channels = bytes[25] === 0 ? 1 : 3;
  for (let at = 8; at + 12 <= bytes.length; at += 12 + view.getUint32(at)) {
    const chunk = textOf(bytes.subarray(at + 4, at + 8));
    if (chunk === "tRNS") channels++;
    if (chunk === "IEND") return { channels, size: [view.getUint32(16), view.getUint32(20)] };
  }
  throw corrupt("it is truncated");
}

const HEADERS = { jpeg: jpegHeader, webp: webpHeader, png: pngHeader };

export async function decodeWithBrowser(bytes: Uint8Array, type: keyof typeof HEADERS, limits: Limits): Promise<Image> {
  const { channels, size: claimed } = HEADERS[type](bytes);
  const format = plainFormat(channels, 8, "unorm");
  if (claimed) checkShape({ format, size: claimed }, limits);
  const bitmap = await createImageBitmap(new Blob([bytes.slice()]), { colorSpaceConversion: "none" });
  try {
    const { width, height } = bitmap;
    checkShape({ format, size: [width, height] }, limits);
    const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })!;
    context.drawImage(bitmap, 0, 0);
    const rgba = bytesOf(context.getImageData(0, 0, width, height).data);
    return { format, size: [width, height], levels: [pickChannels(rgba, 1, 4, rgbaChannels(channels))] };
  } finally {
    bitmap.close();
  }
}
