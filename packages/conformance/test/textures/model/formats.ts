// What a format's name says about its bytes. This folder is a float64 model that shares no code with the product.
import type { Random } from "../../harness/random.js";

export type Encoding = "unorm" | "snorm" | "uint" | "sint" | "float";
export interface FormatModel {
  readonly channels: number;
  readonly bits: number;
  readonly encoding: Encoding;
  readonly srgb: boolean;
}

const COMPONENTS = "8unorm 8snorm 16unorm 16snorm 16float 32float 8uint 8sint 16uint 16sint 32uint 32sint".split(" ");
export const PLAIN_FORMATS = [
  ...["r", "rg", "rgb", "rgba"].flatMap((channels) => COMPONENTS.map((component) => channels + component)),
  "rgb8unorm-srgb",
  "rgba8unorm-srgb",
];
export const isInteger = (format: string): boolean => format.endsWith("int");
export const INTEGER_FORMATS = PLAIN_FORMATS.filter(isInteger);
export const FILTERED_FORMATS = PLAIN_FORMATS.filter((format) => !isInteger(format));

export function parseFormat(format: string): FormatModel {
  const [, channels, bits, encoding, srgb] = /^([rgba]+)(\d+)([a-z]+)(-srgb)?$/.exec(format)!;
  return { channels: channels.length, bits: Number(bits), encoding: encoding as Encoding, srgb: Boolean(srgb) };
}

export function arrayType(format: string) {
  const { bits, encoding } = parseFormat(format);
  if (encoding === "float" && bits === 32) return Float32Array;
  if (encoding.startsWith("s")) return bits === 8 ? Int8Array : bits === 16 ? Int16Array : Int32Array;
  return bits === 8 ? Uint8Array : bits === 16 ? Uint16Array : Uint32Array;
}

export const clamp = (x: number, low: number, high: number): number => Math.min(Math.max(x, low), high);
export const srgbToLinear = (x: number): number => (x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4);
const linearToSrgb = (x: number): number => (x <= 0.0031308 ? x * 12.92 : 1.055 * x ** (1 / 2.4) - 0.055);

export function halfValue(bits: number): number {
  const [exponent, fraction] = [Math.floor(bits / 1024) % 32, (bits % 1024) / 1024];
  const magnitude = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  return bits >= 0x8000 ? -magnitude : magnitude;
}

/** What a kernel sees of each stored number. */
export function decode(format: string, data: ArrayLike<number>): Float64Array {
  const { channels, bits, encoding, srgb } = parseFormat(format);
  return Float64Array.from(data, (stored, i) => {
    if (encoding === "snorm") return Math.max(stored / (2 ** (bits - 1) - 1), -1);
    if (encoding === "float") return bits === 16 ? halfValue(stored) : stored;
    if (encoding !== "unorm") return stored;
    const value = stored / (2 ** bits - 1);
    return srgb && i % channels < 3 ? srgbToLinear(value) : value;
  });
}

/** The least and greatest number that an integer or normalised format stores. */
export function storedRange(format: string): [number, number] {
  const { bits, encoding } = parseFormat(format);
  if (encoding.startsWith("u")) return [0, 2 ** bits - 1];
  return [(encoding === "snorm" ? 1 : 0) - 2 ** (bits - 1), 2 ** (bits - 1) - 1];
}

/** Where each value falls among the stored numbers, clamped but not yet rounded. Floats stay as they are. */
export function encodeUnrounded(format: string, values: ArrayLike<number>): Float64Array {
  const { channels, encoding, srgb } = parseFormat(format);
  if (encoding === "float") return Float64Array.from(values);
  const [low, high] = storedRange(format);
  return Float64Array.from(values, (value, i) => {
    if (isInteger(format)) return clamp(value, low, high);
    return clamp((srgb && i % channels < 3 ? linearToSrgb(value) : value) * high, low, high);
  });
}

/** Any bits for integer and normalised formats, and floats between -2 and 2. */
export function randomData(format: string, texels: number, random: Random) {
  const { channels, bits, encoding } = parseFormat(format);
  const randomHalf = (): number => random.whole(0x2c00, 0x3fff) + random.pick([0, 0x8000]);
  const draw = encoding !== "float" ? random.bits : bits === 16 ? randomHalf : () => random.between(-2, 2);
  const data = new (arrayType(format))(texels * channels);
  for (let i = 0; i < data.length; i++) data[i] = draw();
  return data;
}

/** The largest difference between two texels of `randomData`. */
export function spread(format: string): number {
  const { encoding } = parseFormat(format);
  return encoding === "float" ? 4 : encoding === "snorm" ? 2 : 1;
}
