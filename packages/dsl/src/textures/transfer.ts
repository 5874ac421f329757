// Uploads and downloads of uncompressed texels. Whatever differs from the stored layout is converted on the device.
import type { Triple } from "../ir/nodes.js";
import { repackKernel, type Repack, type Repacking } from "../library/repack.js";
import type { DeviceCore } from "../runtime/core.js";
import type { ImageRegion, Releasable } from "../runtime/driver.js";
import { bitsOfOne, formatInfo } from "./formats.js";
import { allocateBytes, copyRows, rowCount, type HostLayout } from "./layout.js";
import { piecesOf, roundUp, withStaging, writeBytes, type Staging } from "./staging.js";

export interface Transfer {
  readonly core: DeviceCore;
  readonly image: Releasable;
  readonly storedChannels: number;
  readonly region: ImageRegion;
  readonly layout: HostLayout;
}

type Repacker = Repacking & { readonly kernel: Repack };
const repackers = new Map<string, Repacker>();

function repacker(fromBits: number, toBits: number, channels: number, written: number, one: number): Repacker {
  const key = [fromBits, toBits, channels, written, one].join();
  if (!repackers.has(key)) {
    const texels = [1, 2, 4].find((count) => (count * written * toBits) % 32 === 0)!;
    const perWord = 32 / toBits;
    const words = Array.from({ length: (texels * written) / perWord }, (_, word) =>
      Array.from({ length: perWord }, (__, i) => {
        const element = word * perWord + i;
        return [Math.floor(element / written), element % written, i * toBits] as const;
      }),
    );
    const repacking = { fromBits, toBits, channels, padding: [0, 0, 0, one], texels, words };
    repackers.set(key, { ...repacking, kernel: repackKernel(repacking) });
  }
  return repackers.get(key)!;
}

function writtenRowBytes({ texels, words }: Repacker, width: number): number {
  return Math.ceil(width / texels) * words.length * 4;
}

/** Where the elements to repack lie. All counts are in elements. */
interface Source {
  readonly staging: Staging;
  readonly starts: readonly number[];
  readonly texelStride: number;
  readonly rowStride: number;
}

function repack(transfer: Transfer, how: Repacker, size: Triple, from: Source, to: Staging, rowBytes: number): void {
  const { core, layout } = transfer;
  const [width, height, slices] = size;
  const rowStride = height * slices > 1 ? from.rowStride : 0;
  const [r, g = 0, b = 0, a = 0] = from.starts.map((start) => start + (layout.flipY ? (height - 1) * rowStride : 0));
  const strides = [from.texelStride, layout.flipY ? -rowStride : rowStride, height * rowStride] as const;
  core.run(
    [Math.ceil(width / how.texels), height, slices],
    how.kernel(from.staging.words, to.words, [r, g, b, a], strides, rowBytes / 4),
  );
}

/** For each channel on one side of the transfer, the channel on the other. */
function channelOrder({ format, bgr }: HostLayout): number[] {
  return (bgr ? [2, 1, 0, 3] : [0, 1, 2, 3]).slice(0, formatInfo(format).channels);
}

/** Whether the host's rows hold the same bytes as the stored ones, in the same order. */
function isStoredForm({ layout, storedChannels }: Transfer): boolean {
  const { channels, bits } = formatInfo(layout.format);
  const { planes, bgr, flipY, elementBytes } = layout;
  return channels === storedChannels && planes === 1 && !bgr && !flipY && elementBytes * 8 === bits;
}

export function upload(transfer: Transfer, bytes: Uint8Array): void {
  const { core, image, storedChannels, region, layout } = transfer;
  const { planes, rowBytes, rowPitch, elementBytes } = layout;
  if (isStoredForm(transfer) && rowPitch === rowBytes) return core.driver.writeImage(image, region, bytes);

  const info = formatInfo(layout.format);
  const how = repacker(elementBytes * 8, info.bits, info.channels, storedChannels, bitsOfOne(info));
  const storedPitch = roundUp(writtenRowBytes(how, region.size[0]), core.driver.rowAlignment);
  const planeRows = rowCount(layout) / planes;
  for (const piece of piecesOf(region, Math.max(storedPitch, rowPitch * planes), layout.flipY)) {
    const span = (piece.rows - 1) * rowPitch + rowBytes;
    const planeBytes = roundUp(span, 4);
    withStaging(core, planeBytes * planes, (staging) => {
      for (let plane = 0; plane < planes; plane++) {
        const start = (plane * planeRows + piece.firstRow) * rowPitch;
        writeBytes(core, staging, plane * planeBytes, bytes.subarray(start, start + span));
      }
      const starts = channelOrder(layout).map((channel) => channel * (planes > 1 ? planeBytes / elementBytes : 1));
      const from = { staging, starts, texelStride: info.channels / planes, rowStride: rowPitch / elementBytes };
      withStaging(core, storedPitch * piece.rows, (stored) => {
        repack(transfer, how, piece.region.size, from, stored, storedPitch);
        core.driver.copyToImage(image, piece.region, stored.buffer, storedPitch);
      });
    });
  }
}

/** For rows that are stored just as the host wants them, their pitch aside. */
export function downloadStored({ core, image, region, layout }: Transfer): Promise<ArrayBuffer> {
  const { rowBytes, rowPitch } = layout;
  if (rowPitch === rowBytes) return core.driver.readImage(image, region);
  const result = allocateBytes(rowCount(layout) * rowPitch);
  return core.driver.readImage(image, region).then((tight) => {
    copyRows(result, rowPitch, new Uint8Array(tight), rowBytes, rowCount(layout), rowBytes);
    return result.buffer;
  });
}

export function download(transfer: Transfer): Promise<ArrayBuffer> {
  if (isStoredForm(transfer)) return downloadStored(transfer);
  const { core, image, storedChannels, region, layout } = transfer;
  const { planes, rowBytes, rowPitch } = layout;
  const { bits, channels } = formatInfo(layout.format);
  const written = channels / planes;
  const how = repacker(bits, layout.elementBytes * 8, written, written, 0);
  const packedPitch = writtenRowBytes(how, region.size[0]);
  const storedPitch = roundUp((region.size[0] * storedChannels * bits) / 8, core.driver.rowAlignment);
  const planeRows = rowCount(layout) / planes;

  const result = allocateBytes(rowCount(layout) * rowPitch);
  const copies: Promise<void>[] = [];
  for (const piece of piecesOf(region, Math.max(storedPitch, packedPitch), layout.flipY)) {
    withStaging(core, storedPitch * piece.rows, (staging) => {
      core.driver.copyFromImage(image, piece.region, staging.buffer, storedPitch);
      for (let plane = 0; plane < planes; plane++) {
        const starts = channelOrder(layout).slice(plane * written, (plane + 1) * written);
        const from = { staging, starts, texelStride: storedChannels, rowStride: (storedPitch * 8) / bits };
        const read = withStaging(core, packedPitch * piece.rows, (packed) => {
          repack(transfer, how, piece.region.size, from, packed, packedPitch);
          return core.driver.readBuffer(packed.buffer, 0, packedPitch * piece.rows);
        });
        const to = result.subarray((plane * planeRows + piece.firstRow) * rowPitch);
        const copy = read.then((rows) =>
          copyRows(to, rowPitch, new Uint8Array(rows), packedPitch, piece.rows, rowBytes),
        );
        // If the device is lost before the last piece is queued, this function throws and nobody awaits the rest.
        copy.catch(() => {});
        copies.push(copy);
      }
    });
  }
  return Promise.all(copies).then(() => result.buffer);
}
