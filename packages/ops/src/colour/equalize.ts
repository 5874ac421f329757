// OpenCV's `equalizeHist` and CLAHE: count each tile's levels, make a table of their running sums, and look texels up.
import {
  atomicAdd,
  atomicMin,
  barrier,
  clamp,
  f32,
  floor,
  fn,
  i32,
  ivec2,
  ivec3,
  kernel,
  max,
  min,
  round,
  shared,
} from "@texelate/dsl";
import { texelKernel, vec2, vec4, virtualTexture } from "@texelate/dsl";
import type { DeviceArray, IVec2, IVec3, Texel, Thread, Vec2 } from "@texelate/dsl";
import { partsOf, type FormatParts } from "../shared/formats.js";
import { FINITE, Options, refusal, whole, type Range } from "../shared/options.js";
import { checkPicture, like, type Picture } from "../shared/pictures.js";
import { GROUP, scanGroup } from "../shared/prefixes.js";
import { decodeSrgb, encodeSrgb } from "../shared/srgb.js";
import { load, narrowed, square, template, widened, type AnyTexture } from "../shared/texels.js";
import { vectorOf } from "../shared/elements.js";

export interface EqualizeOptions {
  /** How many tiles there are across and down. With this it is CLAHE. */
  tiles?: number | readonly number[];
  /** For CLAHE: the most that a level may count, as a multiple of the mean. 40 by default, and 0 for no limit. */
  clipLimit?: number;
}

/** The compiler gathers the atomics of a histogram this short. Those of many tiles need workgroups of our own. */
const FEW_COUNTS = 4096;
/** For each colour and layer. They fill the largest array that every device allows. */
const MOST_COUNTS = 2 ** 25;
const TILES = whole(1, 256);
const LIMIT: Range = { name: "number", bounds: " from 0 up", has: (value) => value >= 0 && FINITE.has(value) };
/** A workgroup counts so many texels of a tile, across and down. */
const [PATCH_WIDTH, PATCH_HEIGHT] = [32, 256];
const PATCH_THREADS = [PATCH_WIDTH, GROUP / PATCH_WIDTH] as const;

/** A value times `scale`, less `lowest`, is its level. Floats have 256 levels from 0 to 1. */
function levelsOf({ encoding, bits }: FormatParts): { levels: number; scale: number; lowest: number } {
  if (encoding === "float") return { levels: 256, scale: 255, lowest: 0 };
  const levels = 2 ** bits;
  const lowest = encoding.startsWith("s") ? -levels / 2 : 0;
  return { levels, scale: encoding.endsWith("norm") ? levels + lowest - 1 : 1, lowest };
}

const equalizeKernels = template((format: Picture["format"]) => {
  const parts = partsOf(format);
  const LEVELS: i32 = levelsOf(parts).levels;
  const SCALE: f32 = levelsOf(parts).scale;
  const LOWEST: i32 = levelsOf(parts).lowest;
  const isSrgb = parts.srgb;
  const texelOf = vectorOf(parts.scalar, parts.channels);
  /** Alpha is left as it is. */
  const COLOURS: i32 = Math.min(parts.channels, 3);
  const OWN: i32 = LEVELS / GROUP;

  const levelOf = fn((value: f32): i32 => clamp(i32(round(value * SCALE)) - LOWEST, 0, LEVELS - 1));

  const levelsAt = fn((source: AnyTexture, at: IVec3): i32[] => {
    const { xyz } = widened(source, load(source, at));
    const colours = isSrgb ? encodeSrgb(xyz) : xyz;
    return Array.from({ length: COLOURS }, (_, colour) => levelOf(colours[colour]));
  });

  /** For one channel and one tile. */
  const countSquares = kernel(({ id }: Thread, source: AnyTexture, counts: DeviceArray<i32>) => {
    const [hasRight, hasBelow] = [2 * id.x + 1 < source.width, 2 * id.y + 1 < source.height];
    const inside = [true, hasRight, hasBelow, hasRight && hasBelow];
    square(source, ivec3(2 * id.x, 2 * id.y, id.z)).forEach((value, i) =>
      atomicAdd(counts, id.z * LEVELS + levelOf(f32(value)), i32(inside[i])),
    );
  });

  const countAll = kernel(
    ({ id }: Thread, source: AnyTexture, counts: DeviceArray<i32>, tiles: IVec2, tilesPerTexel: Vec2) => {
      const tile = ivec2((id.xy + 0.5) * tilesPerTexel);
      const table = ((id.z * tiles.y + tile.y) * tiles.x + tile.x) * COLOURS * LEVELS;
      levelsAt(source, id).forEach((level, colour) => atomicAdd(counts, table + colour * LEVELS + level, 1));
    },
  );

  const countByPatch = kernel(
    (
      { local, group }: Thread,
      source: AnyTexture,
      counts: DeviceArray<i32>,
      tiles: IVec2,
      tileSize: IVec2,
      patches: IVec2,
    ) => {
      const tile = ivec2(group.xy / patches);
      const corner = ivec2((group.xy % patches) * ivec2(PATCH_WIDTH, PATCH_HEIGHT));
      const table = ((group.z * tiles.y + tile.y) * tiles.x + tile.x) * COLOURS * LEVELS;
      const nearby = shared(i32, COLOURS * LEVELS);
      const x = corner.x + local.x;
      const end = min(corner.y + PATCH_HEIGHT, tileSize.y);
      for (let top = corner.y; top < end; top += PATCH_THREADS[1]) {
        const y = top + local.y;
        if (x >= tileSize.x || y >= end) continue;
        levelsAt(source, ivec3(tile.x * tileSize.x + x, tile.y * tileSize.y + y, group.z)).forEach((level, colour) =>
          atomicAdd(nearby, colour * LEVELS + level, 1),
        );
      }
      barrier();
      for (let colour = 0; colour < COLOURS; colour++) {
        const cell = colour * LEVELS + local.y * PATCH_WIDTH + local.x;
        if (nearby[cell] > 0) atomicAdd(counts, table + cell, nearby[cell]);
      }
    },
    { workgroup: PATCH_THREADS },
  );

  /** Each thread of a table's workgroup has `OWN` neighbouring levels. `use` gets the running sum of `countOf` at each. */
  const accumulate = fn((thread: i32, countOf: (level: i32) => i32, use: (level: i32, sum: i32) => void): i32 => {
    let own = 0;
    for (let i = 0; i < OWN; i++) own += countOf(thread * OWN + i);
    const { before, total } = scanGroup(i32, thread, own);
    let sum = before;
    for (let i = 0; i < OWN; i++) use(thread * OWN + i, (sum += countOf(thread * OWN + i)));
    return total;
  });

  /** The lowest level that occurs goes to 0. If it is the only one, it stays. */
  const stretchTable = kernel(
    ({ local, group }: Thread, counts: DeviceArray<i32>, tables: DeviceArray<f32>, area: i32) => {
      const table = group.x * LEVELS;
      const fromEnd = shared(i32, 1);
      for (let level = local.x; level < LEVELS; level += GROUP)
        if (counts[table + level] > 0) atomicMin(fromEnd, 0, level - LEVELS);
      barrier();
      const darkest = counts[table + LEVELS + fromEnd[0]];
      const scale = (LEVELS - 1) / max(area - darkest, 1);
      accumulate(
        local.x,
        (level) => counts[table + level],
        (level, sum) => (tables[table + level] = darkest === area ? level : round((sum - darkest) * scale)),
      );
    },
    { workgroup: GROUP },
  );

  /** What is above the limit is dealt out evenly to all levels. */
  const clipTable = kernel(
    ({ local, group }: Thread, counts: DeviceArray<i32>, tables: DeviceArray<f32>, limit: i32, scale: f32) => {
      const table = group.x * LEVELS;
      const excess = accumulate(
        local.x,
        (level) => max(counts[table + level] - limit, 0),
        () => {},
      );
      const [each, rest] = [i32(excess / LEVELS), excess % LEVELS];
      const apart = i32(LEVELS / max(rest, 1));
      accumulate(
        local.x,
        (level) => min(counts[table + level], limit) + each + i32(level % apart === 0 && level < rest * apart),
        (level, sum) => (tables[table + level] = round(sum * scale)),
      );
    },
    { workgroup: GROUP },
  );

  const withLevels = fn((source: AnyTexture, at: IVec3, map: (cell: i32) => f32) => {
    const levels = levelsAt(source, at).map((level, colour) => map(colour * LEVELS + level) + LOWEST);
    const [r, g = 0, b = 0] = levels.map((level) => level * (1 / SCALE));
    const texel = vec4(r, g, b, widened(source, load(source, at)).w);
    return texelOf(narrowed(source, isSrgb ? vec4(decodeSrgb(texel.xyz), texel.w) : texel));
  });

  const lookUp = texelKernel((at: Texel, source: AnyTexture, tables: DeviceArray<f32>) =>
    withLevels(source, at.xyz, (cell) => tables[at.xyz.z * COLOURS * LEVELS + cell]),
  );

  /** Blends the tables of the four nearest tiles. */
  const lookUpBetween = texelKernel(
    (at: Texel, source: AnyTexture, tables: DeviceArray<f32>, tiles: IVec2, tilesPerTexel: Vec2) => {
      const position = vec2(at.xy * tilesPerTexel - 0.5);
      const share = vec2(position - floor(position));
      const [first, second] = [ivec2(max(floor(position), 0)), ivec2(min(floor(position) + 1, tiles - 1))];
      return withLevels(source, at.xyz, (cell) => {
        const inTile = (x: i32, y: i32): f32 =>
          tables[((at.xyz.z * tiles.y + y) * tiles.x + x) * COLOURS * LEVELS + cell];
        const inRow = (y: i32): f32 => inTile(first.x, y) * (1 - share.x) + inTile(second.x, y) * share.x;
        return round(inRow(first.y) * (1 - share.y) + inRow(second.y) * share.y);
      });
    },
  );
  return {
    levels: LEVELS,
    colours: COLOURS,
    countSquares,
    countAll,
    countByPatch,
    stretchTable,
    clipTable,
    lookUp,
    lookUpBetween,
  };
});

/** If the tiles fit unevenly along either axis, OpenCV lengthens both. */
function tileSizeOf(size: readonly number[], tiles: readonly number[]): [number, number] {
  const fits = size.every((side, axis) => side % tiles[axis] === 0);
  const [width, height] = size.map((side, axis) => Math.floor(side / tiles[axis]) + (fits ? 0 : 1));
  return [width, height];
}

/** Spreads each colour channel's levels evenly. With `tiles` it is CLAHE. */
export function equalize(source: Picture, options?: EqualizeOptions): Picture {
  checkPicture("equalize", source);
  const { format } = like(source);
  if (/32.int/.test(format)) throw refusal("equalize", "source", "a texture of floats, or of 8 or 16 bits", source);
  const given = new Options("equalize", options, ["tiles", "clipLimit"]);
  const isAdaptive = given.get("tiles") !== undefined;
  if (!isAdaptive && given.get("clipLimit") !== undefined)
    throw given.refusal("clipLimit", "left out, unless there are `tiles`");
  const [across, down] = given.each("tiles", 2, TILES, 1);
  const clipLimit = given.number("clipLimit", LIMIT, 40);

  const { levels, colours, ...kernels } = equalizeKernels(format);
  if (across * down * levels > MOST_COUNTS)
    throw given.refusal("tiles", `at most ${MOST_COUNTS / levels} in all for ${format}`);
  const tileSize = tileSizeOf(source.size, [across, down]);
  const tilesPerTexel = [1 / tileSize[0], 1 / tileSize[1]] as const;
  const area = tileSize[0] * tileSize[1];
  const patches = [Math.ceil(tileSize[0] / PATCH_WIDTH), Math.ceil(tileSize[1] / PATCH_HEIGHT)] as const;
  const tableCount = source.layers * down * across * colours;

  return virtualTexture(like(source), (device, temporary) => {
    const texels = temporary.stored(source);
    const [counts, tables] = [temporary.array(i32, tableCount * levels), temporary.array(f32, tableCount * levels)];
    counts.fill(0);
    const padded = texels.withSampler({ address: "reflect101" });
    if (colours === 1 && across * down === 1 && counts.length <= FEW_COUNTS) {
      const threads = [Math.ceil(source.size[0] / 2), Math.ceil(source.size[1] / 2), source.layers];
      device.run(threads, kernels.countSquares(texels.withSampler({ address: "clamp" }), counts));
    } else if (counts.length <= FEW_COUNTS || levels > GROUP) {
      // 65,536 levels do not fit shared memory.
      const threads = [across * tileSize[0], down * tileSize[1], source.layers];
      device.run(threads, kernels.countAll(padded, counts, [across, down], tilesPerTexel));
    } else {
      const threads = [across * patches[0] * PATCH_THREADS[0], down * patches[1] * PATCH_THREADS[1], source.layers];
      device.run(threads, kernels.countByPatch(padded, counts, [across, down], tileSize, patches));
    }
    if (!isAdaptive) {
      device.run(tableCount * GROUP, kernels.stretchTable(counts, tables, area));
      return kernels.lookUp(texels, tables);
    }
    const limit = clipLimit > 0 ? Math.min(Math.max(Math.floor((clipLimit * area) / levels), 1), area) : area;
    device.run(tableCount * GROUP, kernels.clipTable(counts, tables, limit, (levels - 1) / area));
    return kernels.lookUpBetween(texels, tables, [across, down], tilesPerTexel);
  });
}
