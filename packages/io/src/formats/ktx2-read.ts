import { unzlibSync } from "fflate";
import { Decompress } from "fzstd";
import { KHR_SUPERCOMPRESSION_NONE, KHR_SUPERCOMPRESSION_ZLIB, KHR_SUPERCOMPRESSION_ZSTD, read } from "ktx-parse";
import type { KTX2Container } from "ktx-parse";
import { checkShape, corrupt, levelBytes, unsupported, type Image, type ImageShape, type Limits } from "../image.js";
import { VK_FORMATS, vkName } from "./ktx2-formats.js";

export function decodeKtx2(bytes: Uint8Array, limits: Limits): Image {
  const file = parse(bytes);
  if (file.vkFormat === 0)
    throw unsupported("it holds Basis Universal data, which needs a transcoder such as `ktx transcode`");
  const stored = VK_FORMATS.get(file.vkFormat);
  if (!stored) throw unsupported(`KTX2 format ${vkName(file.vkFormat)} is not supported`);
  const shape = { ...stored, ...extentOf(file) };
  checkShape(shape, limits, file.levels.length);

  const levels = file.levels.map(({ levelData }, level) => {
    const expected = levelBytes(shape, level);
    const data = decompress(file.supercompressionScheme, levelData, expected);
    if (data.length !== expected) throw corrupt(`level ${level} has ${data.length} bytes, and should have ${expected}`);
    return data;
  });
  // The usual orientation is "rdi": right, down, in.
  const orientation = file.keyValue.KTXorientation;
  const flipped = [..."luo"].map((reversed, axis) => typeof orientation === "string" && orientation[axis] === reversed);
  return { ...shape, levels, flipped, redGreen: true };
}

function parse(bytes: Uint8Array): KTX2Container {
  try {
    // The parser reads the underlying buffer, which must therefore end where the file does.
    return read(bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes));
  } catch (error) {
    throw error instanceof RangeError ? corrupt("it is truncated, or its index points outside it") : error;
  }
}

function extentOf(file: KTX2Container): Omit<ImageShape, "format"> {
  const { pixelWidth: width, pixelHeight: height, pixelDepth: depth, layerCount: layers, faceCount: faces } = file;
  if (faces !== 1 && faces !== 6) throw corrupt(`it has ${faces} faces`);
  if (layers > 0 && (faces === 6 || depth > 0)) throw unsupported("arrays of cubes or volumes are not supported");
  if (layers > 0) return { size: [width, height || 1], layers };
  return { size: depth > 0 ? [width, height, depth] : height > 0 ? [width, height] : [width], cube: faces === 6 };
}

/** Never produces much more than `expected` bytes, whatever the stream holds. */
function decompress(scheme: number, data: Uint8Array, expected: number): Uint8Array {
  if (scheme === KHR_SUPERCOMPRESSION_NONE) return data;
  const out = new Uint8Array(expected + 1);
  if (scheme === KHR_SUPERCOMPRESSION_ZLIB) return unzlibSync(data, { out });
  if (scheme !== KHR_SUPERCOMPRESSION_ZSTD)
    throw unsupported(`KTX2 supercompression scheme ${scheme} is not supported`);
  let length = 0;
  new Decompress((chunk) => {
    if (length + chunk.length > expected) throw corrupt(`a level unpacks to more than its ${expected} bytes`);
    out.set(chunk, length);
    length += chunk.length;
  }).push(data, true);
  return out.subarray(0, length);
}
