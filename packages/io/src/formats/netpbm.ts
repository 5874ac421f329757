// PGM and PPM, both binary and plain.
import { bytesOf, checkShape, corrupt, plainFormat, truncated, type Image, type Limits } from "../image.js";

const [HASH, ZERO, SPACE, LINE_FEED, RETURN] = [..."#0 \n\r"].map((character) => character.charCodeAt(0));

export function decodeNetpbm(bytes: Uint8Array, limits: Limits): Image {
  let at = 2;
  const isDigit = (): boolean => bytes[at] >= ZERO && bytes[at] < ZERO + 10;

  function skipComment(): void {
    if (bytes[at] === HASH) while (at < bytes.length && bytes[at] !== LINE_FEED && bytes[at] !== RETURN) at++;
  }

  function readNumber(): number {
    for (skipComment(); bytes[at] <= SPACE; skipComment()) at++;
    if (!isDigit()) throw corrupt(at < bytes.length ? `byte ${at} should start a number` : "it is truncated");
    let value = 0;
    while (isDigit()) value = value * 10 + bytes[at++] - ZERO;
    return value;
  }

  const variant = bytes[1] - ZERO;
  const channels = variant % 3 === 0 ? 3 : 1;
  const size = [readNumber(), readNumber()];
  const white = readNumber();
  if (white < 1 || white > 65535) throw corrupt(`its largest value is ${white}, and must be from 1 to 65535`);
  const isWide = white > 255;
  const format = plainFormat(channels, isWide ? 16 : 8, "unorm");
  checkShape({ format, size }, limits);
  skipComment();

  const isPlain = variant < 5;
  const count = size[0] * size[1] * channels;
  const needed = count * (isPlain || isWide ? 2 : 1) + (isPlain ? 0 : 1);
  if (bytes.length - at < needed) throw truncated(at + needed, bytes.length);
  // One white-space byte ends the header. Windows programs write two, which shows in the length.
  if (!isPlain) at += bytes[at] === RETURN && bytes[at + 1] === LINE_FEED && bytes.length - at > needed ? 2 : 1;

  const samples = isWide ? new Uint16Array(count) : new Uint8Array(count);
  const scale = (isWide ? 65535 : 255) / white;
  for (let i = 0; i < count; i++) {
    const value = isPlain ? readNumber() : isWide ? bytes[at++] * 256 + bytes[at++] : bytes[at++];
    if (value > white) throw corrupt(`sample ${i} is ${value}, above the largest value of ${white}`);
    samples[i] = Math.round(value * scale);
  }
  return { format, size, levels: [bytesOf(samples)] };
}
