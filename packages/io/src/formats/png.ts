// PNG in browsers, whose own decoders give only 8-bit RGBA, and round colour wherever it is translucent.
import { decode } from "fast-png";
import { bytesOf, checkShape, corrupt, plainFormat, type Image, type Limits } from "../image.js";

const HEADER_BYTES = 33;

/** The library misreads interlaced files of under 8 bits. */
export function canDecodePng(bytes: Uint8Array): boolean {
  return !(bytes[24] < 8 && bytes[28] === 1);
}

export function decodePng(bytes: Uint8Array, limits: Limits): Image {
  if (bytes.length < HEADER_BYTES) throw corrupt("it is truncated");
  const header = new DataView(bytes.buffer, bytes.byteOffset);
  const size = [header.getUint32(16), header.getUint32(20)];
  checkShape({ format: plainFormat(4, header.getUint8(24) === 16 ? 16 : 8, "unorm"), size }, limits);

  const { data, depth, channels: stored, palette: listed, transparency } = decode(bytes, { checkCrc: true });
  // A colour image may carry a palette too, as a mere suggestion.
  const palette = stored === 1 ? listed : undefined;
  const [width, height] = size;
  const channels = palette ? palette[0].length : stored + (transparency ? 1 : 0);
  const shape = { format: plainFormat(channels, Math.max(depth, 8), "unorm"), size };
  if (channels === stored && depth >= 8) return { ...shape, levels: [bytesOf(data)] };

  const largest = 2 ** depth - 1;
  const rowBytes = Math.ceil((width * depth) / 8);
  const sampleAt = (x: number, y: number, channel: number): number =>
    depth >= 8
      ? data[(y * width + x) * stored + channel]
      : (data[y * rowBytes + ((x * depth) >> 3)] >> (8 - depth - ((x * depth) & 7))) & largest;
  const count = width * height * channels;
  const [samples, white] = depth === 16 ? [new Uint16Array(count), 0xffff] : [new Uint8Array(count), 0xff];
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0; x < width; x++, to += channels) {
      if (palette) samples.set(palette[sampleAt(x, y, 0)], to);
      else for (let c = 0; c < stored; c++) samples[to + c] = (sampleAt(x, y, c) * white) / largest;
      if (transparency) samples[to + stored] = transparency.every((key, c) => key === sampleAt(x, y, c)) ? 0 : white;
    }
  }
  return { ...shape, levels: [bytesOf(samples)] };
}
