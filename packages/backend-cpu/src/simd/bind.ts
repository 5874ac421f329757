// Prepares the table and the scratch memories for one launch of a kernel.
import type { Triple } from "@texelate/dsl/backend";
import type { CompiledWasm } from "../builder.js";
import type { CpuLaunch } from "../engine.js";
import { createSearch } from "../interior/search.js";
import { roundUp } from "../memory/heap.js";
import { layOutStage } from "../staging/stage.js";
import { BOX_WORDS, type Grain } from "../tiles.js";
import { valueOf } from "../uniforms.js";
import { beginCopies, bytesOfCopy } from "./copies.js";
import type { TableLayout } from "./layout.js";

/** Prefetchers fetch cache lines in pairs, so threads' scratch memories lie at least this far apart. */
const SEPARATION = 128;

export interface Workspace {
  readonly memory: WebAssembly.Memory;
  readonly threads: number;
  /** The address of at least so many bytes, which all launches share. */
  reserve(bytes: number): number;
}

export interface Bound {
  /** Addresses, and the distance from one thread's scratch memory to the next. */
  readonly table: number;
  readonly scratch: number;
  readonly scratchBytes: number;
  readonly tile?: Grain;
  readonly grid?: Triple;
  finish(): void;
}

/** Shorter rows would be nearly all edge. */
export const NARROWEST_GRID = 16;

function asGrid([length, rows, slices]: Triple, width: number): Triple | undefined {
  const fits = width >= NARROWEST_GRID && length % width === 0 && rows === 1 && slices === 1;
  return fits ? [width, length / width, 1] : undefined;
}

function fillTable(words: Uint32Array, layout: TableLayout, { uniforms, buffers, textures }: CpuLaunch): void {
  words.fill(0).set(uniforms.subarray(0, layout.buffers));
  buffers.forEach(({ block }, binding) => (words[layout.buffers + binding] = block.address));
  textures.forEach((views, binding) => {
    const { start, levels: slots } = layout.textures[binding];
    views.forEach(({ image, baseLevel, levels }, member) => {
      for (let level = 0; level < Math.min(levels, slots); level++) {
        words[start + member * slots + level] = image.block.address + image.layout.levels[baseLevel + level].offset;
      }
    });
  });
}

export function createBinder(
  { table, scratchBytes: needed, copies, interiors, stage, gridWidth }: CompiledWasm,
  { memory, threads, reserve }: Workspace,
): (launch: CpuLaunch, invocations: number, constants: number) => Bound {
  const spaced = (bytes: number): number => roundUp(bytes, SEPARATION) + SEPARATION;
  const tableBytes = roundUp(table.words * 4, SEPARATION);
  const searches = interiors.map((assumptions) => assumptions && createSearch(assumptions));
  // A launch can then always run, however full the memory has become.
  reserve(tableBytes + spaced(needed) * threads);

  /** Puts parts of these sizes after the scratch memory that is always needed. One that is empty is at 0. */
  function layOut(sizes: readonly number[]): { offsets: number[]; scratchBytes: number; address: number } {
    let scratchBytes = spaced(needed);
    const offsets = sizes.map((size) => (size > 0 ? (scratchBytes += spaced(size)) - spaced(size) : 0));
    try {
      return { offsets, scratchBytes, address: reserve(tableBytes + scratchBytes * threads) };
    } catch (error) {
      if (!offsets.some(Boolean)) throw error;
      return layOut(sizes.map(() => 0));
    }
  }

  return (launch, invocations, constants) => {
    const { uniforms, buffers } = launch;
    const grid = gridWidth && asGrid(launch.count, valueOf(gridWidth, uniforms));
    const count = grid ?? launch.count;
    const isFlat = gridWidth !== undefined && !grid;
    const staged = isFlat ? undefined : stage && layOutStage(stage, uniforms, count);
    const sheets = staged?.sheets ?? [];
    const arrays = copies.map(({ binding }) => buffers[binding].block);
    const { offsets, scratchBytes, address } = layOut([
      ...copies.map((copy, i) => bytesOfCopy(copy, arrays[i], invocations, threads)),
      ...sheets.map(({ bytes }) => bytes),
    ]);
    const words = new Uint32Array(memory.buffer, address, table.words);
    fillTable(words, table, launch);
    words[table.constants] = constants;
    words[table.isGrid] = Number(grid !== undefined);
    words.set(offsets.slice(0, copies.length), table.copies);
    const places = offsets.slice(copies.length);
    const tile = places[0] ? staged!.tile : undefined;
    if (tile) words.set([staged!.rows, ...sheets.flatMap(({ margins }, i) => [places[i], ...margins])], table.stage);
    (tile
      ? [undefined, count, ...sheets.map((sheet) => sheet.count)]
      : [interiors[0]?.ofGroups ? launch.groups : count]
    ).forEach((own, i) => {
      if (own && searches[i] && !isFlat) words.set(searches[i](uniforms, own), table.interiors + i * BOX_WORDS);
    });

    const scratch = address + tableBytes;
    const merges = copies.flatMap((copy, i) => {
      const addresses = Array.from({ length: threads }, (_, thread) => scratch + thread * scratchBytes + offsets[i]);
      return offsets[i] ? [beginCopies(memory, copy, arrays[i], addresses)] : [];
    });
    return { table: address, scratch, scratchBytes, tile, grid, finish: () => merges.forEach((merge) => merge()) };
  };
}
