// A long list of textures, copied into one array texture because WebGPU cannot bind them all.
//
// Each slice of each level of each member is a rectangle. A table of pairs of u32s finds it:
// - pair m is (first, slices) for member m, where `slices` is that of its first level;
// - pair first + level × slices + z is (x | y << 16, page) for that rectangle.
import { TexelateError } from "@texelate/dsl";
import { levelSize, type ImageView, type Releasable } from "@texelate/dsl/backend";
import { pack, type Place, type Rectangle } from "./packing.js";
import type { Queue } from "./queue.js";
import { createBuffer, createImage, roundUp, textureFor, type Buffer, type Image } from "./resources.js";

/** An atlas goes when one of its members does, or when this many others have been used since. */
const KEPT_ATLASES = 16;

type Members = readonly ImageView<Image>[];

export interface Atlas extends Releasable {
  readonly pages: Image;
  readonly places: Buffer;
  /** Copies the members that have changed. */
  refresh(): void;
}

interface Slice extends Rectangle {
  readonly image: Image;
  readonly mipLevel: number;
  readonly z: number;
  /** Its pair in the table. */
  readonly entry: number;
}

function slicesOf({ image, baseLevel, levels }: ImageView<Image>, first: number): Slice[] {
  const { description, stored } = image;
  return Array.from({ length: levels }, (_, level) => {
    const mipLevel = baseLevel + level;
    const [width, height, length] = levelSize(description, mipLevel);
    const rectangle = { width: roundUp(width, stored.blockSize), height: roundUp(height, stored.blockSize) };
    const start = first + level * levelSize(description, baseLevel)[2];
    return Array.from({ length }, (_slice, z): Slice => ({ ...rectangle, image, mipLevel, z, entry: start + z }));
  }).flat();
}

/** A member that comes several times is stored once. */
function planTable(members: Members): { table: Uint32Array; slices: Slice[] } {
  const firsts = new Map<Image, Map<string, number>>();
  const slices: Slice[][] = [];
  let entries = members.length;
  const heads = members.flatMap((member) => {
    const { image, baseLevel, levels } = member;
    const depth = levelSize(image.description, baseLevel)[2];
    const views = firsts.get(image) ?? new Map<string, number>();
    const key = `${baseLevel} ${levels}`;
    if (!views.has(key)) {
      firsts.set(image, views.set(key, entries));
      slices.push(slicesOf(member, entries));
      entries += levels * depth;
    }
    return [views.get(key)!, depth];
  });
  const table = new Uint32Array(entries * 2);
  table.set(heads);
  return { table, slices: slices.flat() };
}

function createAtlas(queue: Queue, members: Members, forget: () => void): Atlas {
  const { limits } = queue.gpu;
  const { table, slices } = planTable(members);
  const packing = pack(slices, limits.maxTextureDimension2D);
  if (packing.pages > limits.maxTextureArrayLayers || table.byteLength > limits.maxStorageBufferBindingSize) {
    throw new TexelateError(
      "limit",
      `A list of ${members.length} textures is too large for this WebGPU device to pack.`,
    );
  }
  const contents = new Map(members.map(({ image }) => [image, { version: -1, parts: [] as (Slice & Place)[] }]));
  slices.forEach((slice, index) => {
    const place = packing.places[index];
    table.set([place.x | (place.y << 16), place.page], slice.entry * 2);
    contents.get(slice.image)!.parts.push({ ...slice, ...place });
  });
  const { format } = members[0].image.description;
  const size = [packing.width, packing.height, packing.pages] as const;
  const pages = createImage(queue, { kind: "2d-array", format, size, levels: 1 });
  const places = createBuffer(queue, table.byteLength);
  queue.write(places, (gpuQueue) => gpuQueue.writeBuffer(places.buffer, 0, table));

  const atlas: Atlas = {
    pages,
    places,
    refresh() {
      const stale = [...contents].filter(([image, { version }]) => image.external || image.version !== version);
      if (stale.length === 0) return;
      const images = stale.map(([image]) => image);
      const textures = images.map((image) => textureFor(image, "COPY_SRC"));
      queue.copy([pages, ...images], (encoder) =>
        stale.forEach(([image, content], index) => {
          content.version = image.version;
          for (const { mipLevel, z, x, y, page, width, height } of content.parts) {
            const from = { texture: textures[index], mipLevel, origin: [0, 0, z] };
            encoder.copyTextureToTexture(from, { texture: pages.texture, origin: [x, y, page] }, [width, height]);
          }
        }),
      );
    },
    release() {
      forget();
      for (const image of contents.keys()) image.copies.delete(atlas);
      pages.release();
      places.release();
    },
  };
  for (const image of contents.keys()) image.copies.add(atlas);
  return atlas;
}

/** Returns a function that gives a list's atlas, up to date. */
export function createAtlases(queue: Queue): (members: Members) => Atlas {
  const atlases = new Map<Members, Atlas>();
  return (members) => {
    const kept = atlases.get(members);
    if (kept?.pages.failure || kept?.places.failure) kept.release();
    const atlas = atlases.get(members) ?? createAtlas(queue, members, () => atlases.delete(members));
    // A map keeps the order of insertion, so its first entry is the least recently used.
    atlases.delete(members);
    atlases.set(members, atlas);
    if (atlases.size > KEPT_ATLASES) atlases.values().next().value!.release();
    atlas.refresh();
    return atlas;
  };
}
