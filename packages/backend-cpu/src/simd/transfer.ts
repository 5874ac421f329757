// Loads and stores at an address for each lane: as whole vectors where the addresses are consecutive, else lane by lane.
import { shuffleWords, vectorConstant, type Code } from "../wasm/code.js";
import type { Local, Operand } from "../wasm/steps.js";
import { addressVector, displacementsOf, laneAddresses, type Address } from "./address.js";
import { scratchAddress, type Frame } from "./frame.js";
import { anyLane, LANES, wordOf } from "./lanes.js";
import { MOST_DISPLACEMENT, VECTOR_BYTES } from "./layout.js";

export interface Transfer {
  readonly address: Address;
  /** The lanes that take part, of which there may be none. Undefined means those that are running. */
  readonly active?: Local;
}

export type Width = 1 | 2 | 4;
type Fetch = Code["load"];

const BITS = { 1: 8, 2: 16, 4: 32 } as const;
const ALL_LANES = 0b1111;
const TRASH = {};

function interleave(code: Code, [a, b]: readonly Local[]): Local[] {
  return [0, 2].map((word) => shuffleWords(code, a, b, [word, word + 4, word + 1, word + 5]));
}

function transpose(code: Code, rows: readonly Local[]): Local[] {
  const [near, far] = [interleave(code, rows), interleave(code, rows.slice(2))];
  return near.flatMap((pair, i) => [0, 2].map((at) => shuffleWords(code, pair, far[i], [at, at + 1, at + 4, at + 5])));
}

/** Up to four consecutive words for each lane. */
function gather(code: Code, fetch: Fetch, addresses: readonly Operand[], offset: number, words: number): Local[] {
  if (words > 2)
    return transpose(
      code,
      addresses.map((address) => fetch("v128.load", [offset], address)),
    ).slice(0, words);
  if (words === 2) {
    const [near, far] = [0, 2].map((lane) =>
      fetch("v128.load64_lane", [offset, 1], addresses[lane + 1], fetch("v128.load64_zero", [offset], addresses[lane])),
    );
    return [shuffleWords(code, near, far, [0, 2, 4, 6]), shuffleWords(code, near, far, [1, 3, 5, 7])];
  }
  const insert = (vector: Local, lane: number): Local =>
    fetch("v128.load32_lane", [offset, lane], addresses[lane], vector);
  return [LANES.slice(1).reduce(insert, fetch("v128.load32_zero", [offset], addresses[0]))];
}

/** From the lowest lane's address to the highest. */
function widthOf(address: Address): number {
  const displacements = displacementsOf(address);
  return displacements ? Math.max(...displacements) - Math.min(...displacements) : Infinity;
}

export function isConsecutive({ scattered, stride }: Address, bytes: Width): boolean {
  return !scattered && stride === bytes;
}

/** Four bytes or four halves of words, each widened to a lane. */
export function readNarrow(code: Code, { base, offset }: Address, bytes: 1 | 2): Local {
  const narrow = code.read(bytes === 2 ? "v128.load64_zero" : "v128.load32_zero", [offset], base);
  return code.op("i32x4.extend_low_i16x8_u", bytes === 2 ? narrow : code.op("i16x8.extend_low_i8x16_u", narrow));
}

/** Whether one vector holds the bytes of all four lanes, as it does in a mirrored, stretched or thinned row. */
export function isClose(address: Address, bytes: Width): boolean {
  return widthOf(address) + bytes <= VECTOR_BYTES;
}

export function readClose(code: Code, fetch: Fetch, address: Address, bytes: Width): Local {
  const { base, offset } = address;
  const displacements = displacementsOf(address)!;
  const lowest = Math.min(...displacements);
  const picks = Int8Array.from({ length: VECTOR_BYTES }, (_, i) =>
    i % 4 < bytes ? displacements[i >> 2] + (i % 4) - lowest : -128,
  );
  const all = fetch("v128.load", [offset], lowest ? code.op("i32.add", base, lowest) : base);
  return code.op("i8x16.swizzle", all, vectorConstant(code, picks));
}

/** Consecutive words for each lane. Lanes that are running but not `active` get zeros. */
export function loadLanes(
  { code, mask }: Frame,
  { address, active }: Transfer,
  words: number,
  unchanging: boolean,
): Local[] {
  const { offset, stride } = address;
  const fetch = unchanging ? code.read : code.load;
  const discardIdle = (vector: Local): Local => (active ? code.op("v128.and", vector, active) : vector);
  const gatherAll = (addresses: readonly Operand[]): Local[] =>
    Array.from({ length: Math.ceil(words / 4) }, (_, i) =>
      gather(code, fetch, addresses, offset + i * VECTOR_BYTES, Math.min(4, words - i * 4)),
    ).flat();

  function loadNear(near: Address): Local[] {
    if (words === 1 && isConsecutive(near, 4)) return [fetch("v128.load", [offset], near.base)];
    if (words === 1 && isClose(near, 4)) return [readClose(code, fetch, near, 4)];
    if (words !== 2 || near.scattered || stride !== 8) return gatherAll(laneAddresses(code, near));
    const [low, high] = [0, VECTOR_BYTES].map((at) => fetch("v128.load", [offset + at], near.base));
    return [shuffleWords(code, low, high, [0, 2, 4, 6]), shuffleWords(code, low, high, [1, 3, 5, 7])];
  }

  // If any lane is in range then the others are near it, and the heap has a margin for them.
  if (widthOf(address) <= MOST_DISPLACEMENT / 2) {
    const safe = -Math.min(...displacementsOf(address)!) | 0;
    const base = active ? code.op("select", address.base, safe, anyLane(code, active)) : address.base;
    return loadNear({ ...address, base }).map(discardIdle);
  }
  const wanted = active ?? mask;
  if (!wanted) return gatherAll(laneAddresses(code, address));
  // Idle lanes read from address 0, where the margin is zero.
  const vector = code.op("v128.and", addressVector(code, address), wanted);
  const loaded = gatherAll(LANES.map((lane) => wordOf(code, vector, lane)));
  return offset + words * 4 > MOST_DISPLACEMENT ? loaded.map(discardIdle) : loaded;
}

function scatter(
  code: Code,
  addresses: readonly Operand[],
  offset: number,
  bytes: Width,
  values: readonly Local[],
): void {
  const fours = Array.from({ length: values.length >> 2 }, (_, i) => transpose(code, values.slice(i * 4, i * 4 + 4)));
  const rest = values.slice(fours.length * 4);
  const pairs = rest.length > 1 ? interleave(code, rest) : undefined;
  for (const lane of LANES) {
    fours.forEach((rows, i) => code.effect("v128.store", [offset + i * VECTOR_BYTES], addresses[lane], rows[lane]));
    const after = offset + fours.length * VECTOR_BYTES;
    if (pairs) code.effect("v128.store64_lane", [after, lane & 1], addresses[lane], pairs[lane >> 1]);
    for (let word = fours.length * 4 + (pairs ? 2 : 0); word < values.length; word++) {
      code.effect(
        `v128.store${BITS[bytes]}_lane`,
        [offset + word * 4, (lane * 4) / bytes],
        addresses[lane],
        values[word],
      );
    }
  }
}

function storeConsecutive(code: Code, { base, offset }: Address, bytes: Width, value: Local): void {
  if (bytes === 4) return void code.effect("v128.store", [offset], base, value);
  const lowBytes = Int8Array.from(
    { length: VECTOR_BYTES },
    (_, i) => (Math.floor(i / bytes) * 4 + (i % bytes)) % VECTOR_BYTES,
  );
  const packed = code.op("i8x16.swizzle", value, vectorConstant(code, lowBytes));
  code.effect(bytes === 2 ? "v128.store64_lane" : "v128.store32_lane", [offset, 0], base, packed);
}

/** Only words come several at a time. */
export function storeLanes(
  frame: Frame,
  { address, active = frame.mask }: Transfer,
  bytes: Width,
  values: readonly Local[],
): void {
  const { code } = frame;
  const { offset } = address;

  function storeAll(): void {
    if (isConsecutive(address, bytes) && values.length === 1) storeConsecutive(code, address, bytes, values[0]);
    else if (values.length === 2 && !address.scattered && address.stride === 8)
      interleave(code, values).forEach((pairs, i) =>
        code.effect("v128.store", [offset + i * VECTOR_BYTES], address.base, pairs),
      );
    else scatter(code, laneAddresses(code, address), offset, bytes, values);
  }

  /** Idle lanes write to scratch memory, which is cheaper than branches that cannot be predicted. */
  function storeSome(some: Local): void {
    const size = Math.max(offset + values.length * 4, MOST_DISPLACEMENT);
    const trash = scratchAddress(frame, size === MOST_DISPLACEMENT ? TRASH : {}, size);
    const vector = code.op("v128.bitselect", addressVector(code, address), code.op("i32x4.splat", trash), some);
    scatter(
      code,
      LANES.map((lane) => wordOf(code, vector, lane)),
      offset,
      bytes,
      values,
    );
  }

  if (!active) storeAll();
  else if (address.scattered) storeSome(active);
  else code.when(code.op("i32.eq", code.op("i32x4.bitmask", active), ALL_LANES), storeAll, () => storeSome(active));
}
