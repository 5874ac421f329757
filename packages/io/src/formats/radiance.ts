// Radiance HDR: three mantissas and a shared exponent for each texel, usually run-length encoded.
import { bytesOf, checkShape, corrupt, textOf, unsupported, type Image, type Limits } from "../image.js";

const LONGEST_HEADER = 1 << 16;
const HEADER = /^([^]*?)\r?\n\r?\n([-+])([XY]) +(\d+) +([-+])(?!\3)[XY] +(\d+) *\r?\n/;

export function decodeRadiance(bytes: Uint8Array, limits: Limits): Image {
  const match = HEADER.exec(textOf(bytes.subarray(0, LONGEST_HEADER)));
  if (!match) throw corrupt("its header is truncated, or gives no size");
  const [header, variables, lineSign, lineAxis, lines, texelSign, length] = match;
  const encoding = /^FORMAT=\s*(\S+)/m.exec(variables)?.[1] ?? "32-bit_rle_rgbe";
  if (encoding !== "32-bit_rle_rgbe") throw unsupported(`its encoding is ${encoding}, and only RGBE is supported`);

  const byRows = lineAxis === "Y";
  const size = (byRows ? [length, lines] : [lines, length]).map(Number);
  const [signX, signY] = byRows ? [texelSign, lineSign] : [lineSign, texelSign];
  checkShape({ format: "rgb32float", size }, limits);

  let at = header.length;
  function next(): number {
    if (at >= bytes.length) throw corrupt("it is truncated");
    return bytes[at++];
  }
  const scanlines = Array.from({ length: Number(lines) }, () => readScanline(next, Number(length)));

  const texels = new Float32Array(size[0] * size[1] * 3);
  scanlines.forEach((scanline, line) => {
    for (let i = 0; i < scanline.length / 4; i++) {
      const exponent = scanline[i * 4 + 3];
      const scale = exponent === 0 ? 0 : 2 ** (exponent - 136);
      const texel = byRows ? line * size[0] + i : i * size[0] + line;
      for (let channel = 0; channel < 3; channel++) texels[texel * 3 + channel] = scanline[i * 4 + channel] * scale;
    }
  });
  // Radiance's Y points up.
  return { format: "rgb32float", size, levels: [bytesOf(texels)], flipped: [signX === "-", signY === "+"] };
}

function readScanline(next: () => number, length: number): Uint8Array {
  const scanline = new Uint8Array(length * 4);
  const first = [next(), next(), next(), next()];
  const isByChannel = length >= 8 && length < 0x8000 && first[0] === 2 && first[1] === 2 && first[2] < 0x80;
  if (!isByChannel) readTexels(next, first, scanline);
  else if (first[2] * 256 + first[3] !== length) throw corrupt("a scanline has the wrong length");
  else for (let channel = 0; channel < 4; channel++) readChannel(next, scanline, channel);
  return scanline;
}

function readChannel(next: () => number, scanline: Uint8Array, channel: number): void {
  for (let to = channel; to < scanline.length;) {
    const code = next();
    const count = code > 128 ? code - 128 : code;
    if (count === 0 || to + (count - 1) * 4 >= scanline.length) throw corrupt("a run does not fit its scanline");
    const repeated = code > 128 ? next() : undefined;
    for (let i = 0; i < count; i++, to += 4) scanline[to] = repeated ?? next();
  }
}

/** The older encoding: whole texels, where (1, 1, 1, n) repeats the last one, and a further such adds a higher byte. */
function readTexels(next: () => number, first: readonly number[], scanline: Uint8Array): void {
  scanline.set(first);
  for (let to = 4, unit = 1; to < scanline.length;) {
    const texel = [next(), next(), next(), next()];
    if (texel[0] === 1 && texel[1] === 1 && texel[2] === 1) {
      const end = to + 4 * texel[3] * unit;
      if (!(end <= scanline.length)) throw corrupt("a run does not fit its scanline");
      for (; to < end; to += 4) scanline.copyWithin(to, to - 4, to);
      unit *= 256;
    } else {
      scanline.set(texel, to);
      to += 4;
      unit = 1;
    }
  }
}
