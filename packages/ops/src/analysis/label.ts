// A component's number is one more than the count of roots before its own.
import { countOneBits, fn, kernel, texelKernel, u32, virtualTexture } from "@texelate/dsl";
import type { DeviceArray, i32, Texel, TextureSource, Thread } from "@texelate/dsl";
import { Options } from "../shared/options.js";
import { checkPicture, like, type Picture } from "../shared/pictures.js";
import { prefixSums } from "../shared/prefixes.js";
import { bitmapOf, bitOf, wordOfTexel, wordOfThread, type Words } from "./bitmaps.js";
import { forEachRun, forestOf, nodeAt, rootOf, RUNS } from "./components.js";

export interface LabelOptions {
  /** With 8, the default, texels that meet at a corner are connected. */
  connectivity?: 4 | 8;
}

/** A node's bit, in a mask for each word. */
const flagOf = fn((node: i32): u32 => u32(1) << (node & (RUNS - 1)));
const wordOfNode = fn((node: i32): i32 => node >> 4);

const findRoots = kernel((thread: Thread, words: Words, parents: DeviceArray<i32>, roots: Words, counts: Words) => {
  const word = wordOfThread(thread);
  let flags = u32(0);
  forEachRun(word, words[word], (node) => {
    if (parents[node] === node) flags |= flagOf(node);
  });
  roots[word] = flags;
  counts[word] = countOneBits(flags);
});

const numberRuns = kernel(
  (thread: Thread, words: Words, parents: DeviceArray<i32>, roots: Words, before: Words, labels: Words) => {
    const word = wordOfThread(thread);
    const inEarlierLayers = before[thread.id.z * thread.count.y * thread.count.x];
    forEachRun(word, words[word], (node) => {
      const root = rootOf(parents, node);
      const home = wordOfNode(root);
      labels[node] = before[home] - inEarlierLayers + countOneBits(roots[home] & (2 * flagOf(root) - 1));
    });
  },
);

const paintLabels = texelKernel((at: Texel, words: Words, labels: Words) => {
  const word = wordOfTexel(at);
  const bits = words[word];
  return bitOf(bits, at.xyz) === 1 ? labels[nodeAt(word, bits, at.xy.x & 31)] : u32(0);
});

/** r32uint: 0 where the source is 0, and elsewhere 1, 2, … in the order in which the components are met, row by row. */
export function label(source: Picture, options?: LabelOptions): TextureSource<u32> {
  checkPicture("label", source, { channels: [1] });
  const connectivity = new Options("label", options, ["connectivity"]).choice("connectivity", [4, 8], 8);
  return virtualTexture({ ...like(source), format: "r32uint" }, (device, temporary) => {
    const bitmap = bitmapOf(device, temporary, source);
    const { words, threads } = bitmap;
    const parents = forestOf(device, temporary, bitmap, connectivity === 8);
    const [roots, counts] = [temporary.array(u32, words.length), temporary.array(u32, words.length)];
    device.run(threads, findRoots(words, parents, roots, counts));
    const labels = temporary.array(u32, parents.length);
    device.run(threads, numberRuns(words, parents, roots, prefixSums(device, temporary, counts), labels));
    return paintLabels(words, labels);
  });
}
