import { TexelateError } from "@texelate/dsl";
import { join, type Reader } from "./bytes.js";
import { checkBytes } from "./errors.js";
import type { Header, Image, PictureType } from "./image.js";

export interface DecodeRequest {
  readonly type: PictureType;
  /** Upright. Smaller than the header's only where the platform `canShrink`. */
  readonly size: readonly number[];
  /** How many, as layers. */
  readonly pages: number;
  /** The colour is converted from this to sRGB. */
  readonly profile?: Uint8Array;
  /** Those that the image is bound for. A decoder may add them, if it is quicker at that. */
  readonly channels?: number;
}

export interface EncodeRequest {
  readonly type: "png" | "jpeg" | "webp" | "avif";
  /** Lossless without it. */
  readonly quality?: number;
  readonly profile?: Uint8Array;
  readonly isGrey: boolean;
}

export interface OpenFile {
  readonly read: Reader;
  readonly close: () => Promise<void>;
}

/** What differs between Node.js and browsers. */
export interface Platform {
  /** Whether `decodePicture` takes a smaller size for one page of such a file. */
  canShrink(header: Header): boolean;
  read(source: string | URL): Promise<Uint8Array>;
  /** Frees bytes that nothing will read again, if it can do so sooner than the collector. */
  release?(bytes: Uint8Array): void;
  open(source: string | URL): Promise<OpenFile>;
  write(path: string | URL, bytes: Uint8Array): Promise<void>;
  /** The image may have more channels than the header says, or fewer bits. */
  decodePicture(bytes: Uint8Array, header: Header, request: DecodeRequest): Promise<Image>;
  encodePicture(image: Image, request: EncodeRequest): Promise<Uint8Array>;
}

async function answerOf(url: string | URL): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response;
}

export async function download(url: string | URL): Promise<Uint8Array> {
  const response = await answerOf(url);
  checkBytes("it has", Number(response.headers.get("content-length")));
  return new Uint8Array(await response.arrayBuffer());
}

/** Downloads only as far as is read. */
export async function openUrl(url: string | URL): Promise<OpenFile> {
  const body = (await answerOf(url)).body?.getReader();
  let [held, length] = [new Uint8Array(), 0];
  const lost = (cause: Error): never => {
    throw new TexelateError("file-access", cause.message, { cause });
  };
  async function read(at: number, count: number): Promise<Uint8Array> {
    while (length < at + count) {
      const chunk = (await body?.read().catch(lost))?.value;
      if (!chunk) break;
      checkBytes("it has over", length + chunk.length);
      if (length + chunk.length > held.length) held = join([held, new Uint8Array(held.length + chunk.length)]);
      held.set(chunk, length);
      length += chunk.length;
    }
    return held.subarray(at, Math.min(at + count, length));
  }
  return { read, close: async () => body?.cancel().catch(() => {}) };
}
