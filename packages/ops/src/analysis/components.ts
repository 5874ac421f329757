// Connected components of a bitmap, by union and find. A node is a run of ones within a word.
//
// A node's parent is never larger than itself, so every walk ends, and a component's root is its first run. Threads
// join trees with atomics alone. Their order changes the trees' shapes, but not the roots.
import {
  atomicCompareExchange,
  atomicLoad,
  atomicStore,
  countLeadingZeros,
  countOneBits,
  countTrailingZeros,
} from "@texelate/dsl";
import { fn, i32, kernel, max, min, u32 } from "@texelate/dsl";
import type { Device, DeviceArray, HostArray, Temporaries, Thread } from "@texelate/dsl";
import { wordOfThread, type Bitmap, type Words } from "./bitmaps.js";

/** The most that a word holds. Run r of word w is node w × RUNS + r. */
export const RUNS = 16;

/** The root of every component that holds an anchor. It is less than any node, and has no parent to look up. */
export const GROUND = -1;

/** The run that holds a bit. */
export const nodeAt = fn((word: i32, bits: u32, bit: i32): i32 => {
  const starts = bits & ~(bits << 1);
  return word * RUNS + i32(countOneBits(starts << (31 - bit))) - 1;
});

export const forEachRun = fn((word: i32, bits: u32, visit: (node: i32, run: u32) => void): void => {
  let rest = bits;
  for (let node = word * RUNS; rest !== 0; node++) {
    // Adding its lowest bit carries through a run, and clears it.
    const others = rest & (rest + (rest & -rest));
    visit(node, rest ^ others);
    rest = others;
  }
});

const parentOf = fn((parents: DeviceArray<i32>, node: i32): i32 =>
  node === GROUND ? GROUND : atomicLoad(parents, node),
);

/** Each node on the way is moved up to its grandparent, which keeps later walks short. */
export const rootOf = fn((parents: DeviceArray<i32>, start: i32): i32 => {
  let node = start;
  let parent = parentOf(parents, node);
  while (parent < node) {
    const grandparent = parentOf(parents, parent);
    if (grandparent < parent) atomicStore(parents, node, grandparent);
    node = parent;
    parent = grandparent;
  }
  return node;
});

const join = fn((parents: DeviceArray<i32>, one: i32, other: i32): void => {
  let [a, b] = [rootOf(parents, one), rootOf(parents, other)];
  while (a !== b) {
    const [first, last] = [min(a, b), max(a, b)];
    const parent = atomicCompareExchange(parents, last, last, first);
    if (parent >= last) return;
    // Another thread gave it a parent first. The larger of the two falls with each turn.
    a = first;
    b = rootOf(parents, parent);
  }
});

/** The runs of the word above that a run touches. Where there are none, `last` is below `first`. */
const touchedBy = fn((run: u32, up: i32, above: u32, byCorners: boolean): { first: i32; last: i32 } => {
  const touched = above & (byCorners ? run | (run << 1) | (run >>> 1) : run);
  if (touched === 0) return { first: 0, last: -1 };
  const [lowest, highest] = [i32(countTrailingZeros(touched)), 31 - i32(countLeadingZeros(touched))];
  return { first: nodeAt(up, above, lowest), last: nodeAt(up, above, highest) };
});

const isAnchored = fn(
  (run: u32, word: i32, anchors?: Words): boolean => anchors !== undefined && (run & anchors[word]) !== 0,
);

/** A run starts as the child of the first that it touches above. That is most of the joining, and needs no atomics. */
const plant = kernel((thread: Thread, words: Words, parents: DeviceArray<i32>, byCorners: boolean, anchors?: Words) => {
  const word = wordOfThread(thread);
  const up = word - thread.count.x;
  const above = thread.id.y > 0 ? words[up] : u32(0);
  forEachRun(word, words[word], (node, run) => {
    const { first, last } = touchedBy(run, up, above, byCorners);
    parents[node] = isAnchored(run, word, anchors) ? GROUND : first <= last ? first : node;
  });
});

const joinRuns = kernel(
  (thread: Thread, words: Words, parents: DeviceArray<i32>, byCorners: boolean, anchors?: Words) => {
    const { id, count } = thread;
    const word = wordOfThread(thread);
    const up = word - count.x;
    const [bits, above] = [words[word], id.y > 0 ? words[up] : u32(0)];
    forEachRun(word, bits, (node, run) => {
      const { first, last } = touchedBy(run, up, above, byCorners);
      for (let other = isAnchored(run, word, anchors) ? first : first + 1; other <= last; other++)
        join(parents, node, other);
    });
    if (id.x === 0) return;

    // Four texels meet at this word's upper left corner. If the upper two are set, the row above has joined them all.
    const [left, aboveLeft] = [words[word - 1], id.y > 0 ? words[up - 1] : u32(0)];
    const [hasLeft, hasAboveLeft] = [left >>> 31 === 1, aboveLeft >>> 31 === 1];
    const [hasOwn, hasAbove] = [(bits & 1) === 1, (above & 1) === 1];
    const meet = byCorners ? (hasLeft || hasAboveLeft) && (hasOwn || hasAbove) : hasLeft && hasOwn;
    if (!meet || (hasAboveLeft && hasAbove)) return;
    join(parents, hasLeft ? nodeAt(word - 1, left, 31) : nodeAt(up - 1, aboveLeft, 31), (hasOwn ? word : up) * RUNS);
  },
);

/** Each node's parent. Nodes that no run stands for hold anything. */
export function forestOf(
  device: Device,
  temporary: Temporaries,
  { words, threads }: Bitmap,
  byCorners: boolean,
  anchors?: HostArray<u32>,
): HostArray<i32> {
  const parents = temporary.array(i32, words.length * RUNS);
  device.run(threads, plant(words, parents, byCorners, anchors));
  device.run(threads, joinRuns(words, parents, byCorners, anchors));
  return parents;
}
