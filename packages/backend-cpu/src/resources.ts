// The driver's buffers and images, and the copies between them and the host.
import { pastLimit, type Driver, type ImageRegion } from "@texelate/dsl/backend";
import type { Image, Resource } from "./engine.js";
import { LARGEST_BLOCK, separateBuffers, type Heap } from "./memory/heap.js";
import { forEachRun, layOutImage, regionBytes } from "./memory/images.js";
import type { Queue } from "./queue.js";

type Transfers = Pick<Driver<Resource, Image>, Extract<keyof Driver, `${string}${"Buffer" | "Image"}`>>;

function hostBytes(length: number): Uint8Array<ArrayBuffer> {
  return separateBuffers.allocate(length).bytes() as Uint8Array<ArrayBuffer>;
}

function tightRow(image: Image, region: ImageRegion): number {
  return region.size[0] * image.layout.texelBytes;
}

function copyIn(image: Image, region: ImageRegion, rows: Uint8Array, rowBytes: number): void {
  const texels = image.block.bytes();
  forEachRun(image.layout, region, rowBytes, (to, from, bytes) => texels.set(rows.subarray(from, from + bytes), to));
}

function copyOut(image: Image, region: ImageRegion, rows: Uint8Array, rowBytes: number): void {
  const texels = image.block.bytes();
  forEachRun(image.layout, region, rowBytes, (from, to, bytes) => rows.set(texels.subarray(from, from + bytes), to));
}

export function createTransfers(heap: Heap, queue: Queue): Transfers {
  function enqueue(touched: readonly Resource[], work: () => void): void {
    const position = queue.push(work);
    for (const resource of touched) resource.lastUse = position;
  }

  /** At once if no queued work touches the resource. */
  function whenIdle(resource: Resource, work: () => void): void {
    if (queue.hasPassed(resource.lastUse)) work();
    else enqueue([resource], work);
  }

  function write(resource: Resource, data: Uint8Array, copy: (data: Uint8Array) => void): void {
    if (queue.hasPassed(resource.lastUse)) return copy(data);
    const kept = hostBytes(data.length);
    kept.set(data);
    enqueue([resource], () => copy(kept));
  }

  function read(resource: Resource, length: number, copy: (into: Uint8Array) => void): Promise<ArrayBuffer> {
    const result = queue.request(() => {
      const bytes = hostBytes(length);
      copy(bytes);
      return bytes.buffer;
    });
    resource.lastUse = queue.position();
    return result;
  }

  function clear(resource: Resource): void {
    whenIdle(resource, resource.block.clear);
  }

  function createBuffer(bytes: number): Resource {
    const block = heap.allocate(bytes);
    const resource: Resource = { block, lastUse: 0, release: () => whenIdle(resource, block.free) };
    return resource;
  }

  return {
    createBuffer,
    writeBuffer: (buffer, offset, data) => write(buffer, data, (bytes) => buffer.block.bytes().set(bytes, offset)),
    readBuffer: (buffer, offset, length) =>
      read(buffer, length, (into) => into.set(buffer.block.bytes().subarray(offset, offset + length))),
    copyBuffer: (from, to, bytes) =>
      enqueue([from, to], () => to.block.bytes().set(from.block.bytes().subarray(0, bytes))),
    clearBuffer: clear,

    createImage(description) {
      const layout = layOutImage(description);
      if (layout.bytes > LARGEST_BLOCK) throw pastLimit("The texture's size in bytes", layout.bytes, LARGEST_BLOCK);
      return Object.assign(createBuffer(layout.bytes), { layout });
    },
    clearImage: clear,
    writeImage: (image, region, data) =>
      write(image, data, (rows) => copyIn(image, region, rows, tightRow(image, region))),
    readImage: (image, region) =>
      read(image, regionBytes(image.layout, region), (rows) => copyOut(image, region, rows, tightRow(image, region))),
    copyToImage: (image, region, buffer, rowBytes) =>
      enqueue([image, buffer], () => copyIn(image, region, buffer.block.bytes(), rowBytes)),
    copyFromImage: (image, region, buffer, rowBytes) =>
      enqueue([image, buffer], () => copyOut(image, region, buffer.block.bytes(), rowBytes)),
  };
}
