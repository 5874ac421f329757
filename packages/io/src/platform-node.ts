import { TexelateError } from "@texelate/dsl";
import { open, readFile, stat } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { MessageChannel, type MessagePort } from "node:worker_threads";
import { checkBytes } from "./errors.js";
import { download, openUrl, type OpenFile, type Platform } from "./platform.js";
import { replaceFile } from "./replace-file.js";

/** Headers are read in small pieces, most of which lie close together. */
const WINDOW_BYTES = 1 << 16;

/** Under module hooks, each `import()` asks another thread, even for a module that is loaded. */
let codecs: Promise<typeof import("./formats/sharp.js")> | undefined;

// sharp is a large native library, so programs that touch no picture do not load it.
function pictures(): Promise<typeof import("./formats/sharp.js")> {
  return (codecs ??= import("./formats/sharp.js")).catch((cause: Error) => {
    const remedy = "Install it for this machine with `npm install --include=optional sharp`";
    const message = `sharp, which has the codecs, did not load: ${cause.message.split("\n")[0]}. ${remedy}`;
    throw new TexelateError("unavailable", message, { cause });
  });
}

const isRemote = (source: string | URL): boolean => source instanceof URL && source.protocol !== "file:";

async function openFile(path: string | URL): Promise<OpenFile> {
  const { size } = await stat(path);
  const file = await open(path);
  let [start, window] = [0, new Uint8Array()];
  async function read(at: number, asked: number): Promise<Uint8Array> {
    const length = Math.min(asked, size - at);
    if (length <= 0) return new Uint8Array();
    if (at < start || at + length > start + window.length) {
      checkBytes("a part of its header has", length);
      const { buffer, bytesRead } = await file.read(new Uint8Array(Math.max(length, WINDOW_BYTES)), { position: at });
      [start, window] = [at, buffer.subarray(0, bytesRead)];
    }
    return window.subarray(at - start, at - start + length);
  }
  return { read, close: () => file.close() };
}

let nowhere: MessagePort | undefined;

/** V8 lets tens of MiB of dead buffers gather. One that is sent through a closed port is freed at once. */
function release({ buffer, length }: Uint8Array): void {
  // Small buffers share a pool.
  if (length < Math.max(WINDOW_BYTES, buffer.byteLength)) return;
  if (!nowhere) (nowhere = new MessageChannel().port1).close();
  nowhere.postMessage(undefined, [buffer as ArrayBuffer]);
}

export const platform: Platform = {
  // sharp would take a band of measurements for alpha, and spoil the alpha of inks.
  canShrink: ({ model, format }) => !model || (model !== "bands" && !format.startsWith("rgba")),
  async read(source) {
    if (isRemote(source)) return download(source);
    checkBytes("it has", (await stat(source)).size);
    return readFile(source);
  },
  release,
  open: (source) => (isRemote(source) ? openUrl(source) : openFile(source)),
  write: async (path, bytes) => replaceFile(path instanceof URL ? fileURLToPath(path) : path, bytes),
  decodePicture: async (bytes, header, request) => (await pictures()).decodeWithSharp(bytes, header, request),
  encodePicture: async (image, request) => (await pictures()).encodeWithSharp(image, request),
};
