// Canny's edges as OpenCV finds them with `L2gradient`: ridges of the gradient that are connected to a strong one.
import { abs, bitcast, f32, fn, i32, kernel, round, texelKernel, u32, virtualTexture } from "@texelate/dsl";
import type { DeviceArray, Texel, Thread } from "@texelate/dsl";
import {
  bitmapFor,
  bitOf,
  packersOf,
  squaresOf,
  storeBits,
  wordOfTexel,
  wordOfThread,
  type Words,
} from "../analysis/bitmaps.js";
import { forEachRun, forestOf, GROUND, rootOf } from "../analysis/components.js";
import { partsOf } from "../shared/formats.js";
import { FINITE, Options, type Range } from "../shared/options.js";
import { checkPicture, convert, formatOption, like, type FormatOption, type Picture } from "../shared/pictures.js";
import { load, near, type AnyTexture } from "../shared/texels.js";

export interface CannyOptions extends FormatOption {
  /** An edge goes on while the length of `sobel`'s result is above this. */
  low: number;
  /** It must be above this somewhere. */
  high: number;
}

const THRESHOLD: Range = { name: "number", bounds: " from 0 up", has: (value) => value >= 0 && FINITE.has(value) };

/** tan 22.5°, rounded as OpenCV has it. */
const TANGENT = 13573 / 32768;
const [ACROSS, DOWN, FALLING, RISING] = [0, 1, 2, 3];
const [WEAK, STRONG] = [1, 2];

/** The bits of a float that is not negative, which compare as it does. The last two are left for a direction. */
const strengthOf = fn((square: f32): i32 => bitcast(i32, square) & ~3);

/** With `codes`, texels count as the whole numbers that are stored, so that equal gradients are exactly equal. */
const gradient = texelKernel((at: Texel, source: AnyTexture, codes: f32) => {
  const tap = (dx: i32, dy: i32): f32 => {
    const value = f32(near(source, at.xyz, dx, dy));
    return codes > 0 ? round(value * codes) : value;
  };
  const x = tap(1, -1) - tap(-1, -1) + 2 * (tap(1, 0) - tap(-1, 0)) + (tap(1, 1) - tap(-1, 1));
  const y = tap(-1, 1) - tap(-1, -1) + 2 * (tap(0, 1) - tap(0, -1)) + (tap(1, 1) - tap(1, -1));
  const slant = x < 0 === y < 0 ? FALLING : RISING;
  const direction = abs(y) < TANGENT * abs(x) ? ACROSS : abs(y) - 2 * abs(x) > TANGENT * abs(x) ? DOWN : slant;
  return strengthOf(x * x + y * y) | direction;
});

/** Of two equal neighbours across or down, the first is the ridge. */
const ridges = texelKernel((at: Texel, gradients: AnyTexture, lowSquared: f32, highSquared: f32) => {
  const strengthAt = (dx: i32, dy: i32): i32 => near(gradients, at.xyz, dx, dy) & ~3;
  const own = strengthAt(0, 0);
  const direction = load(gradients, at.xyz) & 3;
  const rivals = [
    Math.max(strengthAt(-1, 0), strengthAt(1, 0) - 1),
    Math.max(strengthAt(0, -1), strengthAt(0, 1) - 1),
    Math.max(strengthAt(-1, -1), strengthAt(1, 1)),
    Math.max(strengthAt(1, -1), strengthAt(-1, 1)),
  ];
  const rival =
    direction === ACROSS ? rivals[0] : direction === DOWN ? rivals[1] : direction === FALLING ? rivals[2] : rivals[3];
  if (own <= Math.max(rival, strengthOf(lowSquared))) return u32(0);
  return u32(own > strengthOf(highSquared) ? STRONG : WEAK);
});

const packRidges = kernel((thread: Thread, kinds: AnyTexture, words: Words, strong: Words) => {
  const squares = squaresOf(thread, kinds);
  storeBits(thread, kinds, squares, words, (kind) => kind !== 0);
  storeBits(thread, kinds, squares, strong, (kind) => kind === STRONG);
});

const keepGrounded = kernel((thread: Thread, words: Words, parents: DeviceArray<i32>) => {
  const word = wordOfThread(thread);
  let kept = u32(0);
  forEachRun(word, words[word], (node, run) => {
    if (rootOf(parents, node) === GROUND) kept |= run;
  });
  words[word] = kept;
});

const paintEdges = texelKernel((at: Texel, words: Words) => f32(bitOf(words[wordOfTexel(at)], at.xyz)));

/** 1 on edges and 0 elsewhere, from one channel. Thresholds are on the length of `sobel`'s result. */
export function canny(source: Picture, options: CannyOptions): Picture {
  checkPicture("canny", source, { channels: [1] });
  const given = new Options("canny", options, ["low", "high", "format"]);
  const [low, high] = [given.number("low", THRESHOLD), given.number("high", THRESHOLD)];
  if (low > high) throw given.refusal("low", `at most \`high\`, which is ${high}`);
  const format = formatOption(given, source.format);
  const { encoding, bits } = partsOf(source.format);
  const codes = { unorm: 2 ** bits - 1, snorm: 2 ** (bits - 1) - 1 }[encoding as string] ?? 0;
  const squared = (threshold: number): number => Math.min((threshold * (codes || 1)) ** 2, 3e38);

  const edges = virtualTexture(like(source, { format: "r8unorm" }), (device, temporary) => {
    const gradients = gradient(source, codes).asTexture(
      like(source, { format: "r32sint", sampler: { address: "border" } }),
    );
    const kinds = temporary.texture(like(source, { format: "r8uint", sampler: {} }));
    device.render(kinds, ridges(gradients, squared(low), squared(high)));
    const [bitmap, strong] = [bitmapFor(temporary, source), bitmapFor(temporary, source).words];
    const { words, threads } = bitmap;
    device.run(packersOf(bitmap), packRidges(kinds, words, strong));
    device.run(threads, keepGrounded(words, forestOf(device, temporary, bitmap, true, strong)));
    return paintEdges(words);
  });
  return format === "r8unorm" ? edges : convert(edges, format);
}
