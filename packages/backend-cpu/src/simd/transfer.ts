// Loads and stores at an address for each lane: as whole vectors where the addresses are consecutive, else lane by lane.
import { integers, shuffleWords, vectorConstant, type Code } from "../wasm/code.js";
import type { Local, Operand } from "../wasm/steps.js";
import { scratchAddress, type Frame } from "./frame.js";
import { LANES, vectorOf, wordOf, type Lanes } from "./lanes.js";
import { MOST_DISPLACEMENT, VECTOR_BYTES } from "./layout.js";

export interface Transfer {
  readonly address: Lanes;
  /** Bytes to add to the address. */
  readonly offset: number;
  /** Of each value. Only words come several at a time. */
  readonly bytes: 1 | 2 | 4;
  /** The lanes that take part, of which there may be none. Undefined means those that are running. */
  readonly active?: Local;
}

const BITS = { 1: 8, 2: 16, 4: 32 } as const;
const TRASH = {};

type Fetch = Code["load"];

/** Of the first `count` words of each row. Unused results cost nothing. */
function transpose(code: Code, [a, b, c, d]: readonly Local[], count: number): Local[] {
  return [0, 2].flatMap((word) => {
    if (word >= count) return [];
    const [near, far] = [
      shuffleWords(code, a, b, [word, word + 4, word + 1, word + 5]),
      shuffleWords(code, c, d, [word, word + 4, word + 1, word + 5]),
    ];
    return [shuffleWords(code, near, far, [0, 1, 4, 5]), shuffleWords(code, near, far, [2, 3, 6, 7])];
  });
}

/** Up to four consecutive words for each lane, or one narrower value. */
function gather(
  code: Code,
  fetch: Fetch,
  addresses: readonly Operand[],
  offset: number,
  bytes: 1 | 2 | 4,
  count: number,
): Local[] {
  if (count > 2)
    return transpose(
      code,
      addresses.map((address) => fetch("v128.load", [offset], address)),
      count,
    ).slice(0, count);
  if (count === 2) {
    const [near, far] = [0, 2].map((lane) =>
      fetch("v128.load64_lane", [offset, 1], addresses[lane + 1], fetch("v128.load64_zero", [offset], addresses[lane])),
    );
    return [shuffleWords(code, near, far, [0, 2, 4, 6]), shuffleWords(code, near, far, [1, 3, 5, 7])];
  }
  const insert = (vector: Local, lane: number): Local =>
    fetch(`v128.load${BITS[bytes]}_lane`, [offset, (lane * 4) / bytes], addresses[lane], vector);
  if (bytes < 4) return [LANES.reduce(insert, integers(code, 0))];
  return [LANES.slice(1).reduce(insert, fetch("v128.load32_zero", [offset], addresses[0]))];
}

function loadConsecutive(code: Code, fetch: Fetch, address: Operand, offset: number, bytes: 1 | 2 | 4): Local {
  if (bytes === 4) return fetch("v128.load", [offset], address);
  const narrow = fetch(bytes === 2 ? "v128.load64_zero" : "v128.load32_zero", [offset], address);
  return code.op("i32x4.extend_low_i16x8_u", bytes === 2 ? narrow : code.op("i16x8.extend_low_i8x16_u", narrow));
}

/** Lanes that are running but not `active` get zeros. */
export function loadLanes(
  frame: Frame,
  { address, offset, bytes, active }: Transfer,
  count: number,
  unchanging: boolean,
): Local[] {
  const { code } = frame;
  const fetch = unchanging ? code.read : code.load;
  const inFours = (load: (offset: number, count: number) => Local[]): Local[] =>
    Array.from({ length: Math.ceil(count / 4) }, (_, i) =>
      load(offset + i * VECTOR_BYTES, Math.min(4, count - i * 4)),
    ).flat();
  const discardIdle = (vector: Local): Local => (active ? code.op("v128.and", vector, active) : vector);
  const { linear } = address;

  // If any lane is in range then the others are near it, and the heap has a margin for them.
  if (linear && linear.stride > 0 && linear.stride * 3 <= MOST_DISPLACEMENT / 2) {
    const base = active ? code.op("select", linear.base, 0, code.op("v128.any_true", active)) : linear.base;
    if (linear.stride === bytes && count === 1) return [discardIdle(loadConsecutive(code, fetch, base, offset, bytes))];
    const addresses = LANES.map((lane) => (lane ? code.op("i32.add", base, lane * linear.stride) : base));
    return inFours((at, words) => gather(code, fetch, addresses, at, bytes, words)).map(discardIdle);
  }
  const wanted = active ?? frame.mask;
  const vector = wanted ? code.op("v128.and", vectorOf(code, address), wanted) : vectorOf(code, address);
  const addresses = LANES.map((lane) => wordOf(code, vector, lane));
  const values = inFours((at, words) => gather(code, fetch, addresses, at, bytes, words));
  // Idle lanes read from address 0, where only the margin is sure to be zero.
  return offset + count * 4 > MOST_DISPLACEMENT ? values.map(discardIdle) : values;
}

function scatter(
  code: Code,
  addresses: readonly Operand[],
  { offset, bytes }: Transfer,
  values: readonly Local[],
): void {
  const fours = Array.from({ length: values.length >> 2 }, (_, i) =>
    transpose(code, values.slice(i * 4, i * 4 + 4), 4),
  );
  for (const lane of LANES) {
    fours.forEach((rows, i) => code.effect("v128.store", [offset + i * VECTOR_BYTES], addresses[lane], rows[lane]));
    for (let word = fours.length * 4; word < values.length; word++) {
      code.effect(
        `v128.store${BITS[bytes]}_lane`,
        [offset + word * 4, (lane * 4) / bytes],
        addresses[lane],
        values[word],
      );
    }
  }
}

function storeConsecutive(code: Code, address: Operand, { offset, bytes }: Transfer, value: Local): void {
  if (bytes === 4) return void code.effect("v128.store", [offset], address, value);
  const lowBytes = Int8Array.from(
    { length: VECTOR_BYTES },
    (_, i) => (Math.floor(i / bytes) * 4 + (i % bytes)) % VECTOR_BYTES,
  );
  const packed = code.op("i8x16.swizzle", value, vectorConstant(code, lowBytes));
  code.effect(bytes === 2 ? "v128.store64_lane" : "v128.store32_lane", [offset, 0], address, packed);
}

export function storeLanes(frame: Frame, transfer: Transfer, values: readonly Local[]): void {
  const { code } = frame;
  const { address, bytes, offset, active = frame.mask } = transfer;
  const { linear } = address;
  const laneByLane = (vector: Local): void =>
    scatter(
      code,
      LANES.map((lane) => wordOf(code, vector, lane)),
      transfer,
      values,
    );

  function storeAll(): void {
    if (!linear) return laneByLane(vectorOf(code, address));
    if (linear.stride === bytes && values.length === 1) return storeConsecutive(code, linear.base, transfer, values[0]);
    scatter(
      code,
      LANES.map((lane) => code.op("i32.add", linear.base, lane * linear.stride)),
      transfer,
      values,
    );
  }

  /** Idle lanes write to scratch memory, which is cheaper than branches that cannot be predicted. */
  function storeSome(some: Local): void {
    const size = offset + values.length * 4;
    const trash =
      size <= 2 * MOST_DISPLACEMENT
        ? scratchAddress(frame, TRASH, 2 * MOST_DISPLACEMENT)
        : scratchAddress(frame, {}, size);
    laneByLane(code.op("v128.bitselect", vectorOf(code, address), code.op("i32x4.splat", trash), some));
  }

  if (!active) storeAll();
  else if (linear) code.when(code.op("i32x4.all_true", active), storeAll, () => storeSome(active));
  else storeSome(active);
}
