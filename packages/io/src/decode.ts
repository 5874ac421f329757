import { platform } from "#platform";
import { decodeDds } from "./formats/dds.js";
import { decodeKtx2 } from "./formats/ktx2-read.js";
import { decodeNetpbm } from "./formats/netpbm.js";
import { decodeRadiance } from "./formats/radiance.js";
import { corrupt, unsupported, type Image, type Limits } from "./image.js";
import type { PictureType } from "./platform.js";

type Decoder = (bytes: Uint8Array, limits: Limits) => Image | Promise<Image>;

function picture(type: PictureType): Decoder {
  return (bytes, limits) => platform.decodePicture(bytes, type, limits);
}

/** By the first bytes of a file, each taken as the character of that number. */
const DECODERS: readonly [RegExp, Decoder][] = [
  [/^\x89PNG/, picture("png")],
  [/^\xff\xd8\xff/, picture("jpeg")],
  [/^RIFF....WEBP/s, picture("webp")],
  [/^(II[*+]|MM.[*+])/, picture("tiff")],
  [/^P[2356][\s#]/, decodeNetpbm],
  [/^#\?/, decodeRadiance],
  [/^\xabKTX 20\xbb/, decodeKtx2],
  [/^DDS /, decodeDds],
];

export async function decode(bytes: Uint8Array, limits: Limits): Promise<Image> {
  if (bytes.length === 0) throw corrupt("it is empty");
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  const decoder = DECODERS.find(([signature]) => signature.test(start))?.[1];
  if (!decoder) throw unsupported("it is not a PNG, JPEG, WebP, TIFF, PGM, PPM, Radiance HDR, KTX2 or DDS file");
  return decoder(bytes, limits);
}
