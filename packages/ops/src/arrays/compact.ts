// Each tile counts what it keeps. The prefix sums of those counts say where its elements go.
import { countOneBits, fn, i32, kernel, min, shared, u32, withTemporaries } from "@texelate/dsl";
import type { Device, DeviceArray, HostArray, Thread } from "@texelate/dsl";
import { checkArray, numbersOfElement, type Any, type List } from "../shared/elements.js";
import { refusal } from "../shared/options.js";
import { GROUP, prefixSums, scanGroup, scanTile } from "../shared/prefixes.js";

export interface Compacted<T> {
  /** As long as the input. Past the first `count[0]` it holds anything. */
  readonly kept: HostArray<T>;
  readonly count: HostArray<u32>;
}

type Test = (value: Any, argument: Any) => boolean;

/** A bare number would reach a kernel as an f32, which cannot tell large integers apart. */
interface Whole {
  signed?: i32;
  unsigned?: u32;
}

const ITEMS = 15;

function wholeOf(element: unknown, argument: unknown): Whole {
  const scalar = numbersOfElement(element)?.scalar;
  if (typeof argument !== "number") return {};
  if (scalar === "u32" && argument >>> 0 === argument) return { unsigned: argument };
  return scalar === "i32" && (argument | 0) === argument ? { signed: argument } : {};
}

function kernelsFor(keep: Test) {
  /** A bit for each of a thread's elements. With no branch between them, their reads overlap. */
  const keptBy = fn(({ local, group }: Thread, values: List, whole: Whole, other?: Any): i32 => {
    const argument = whole.signed ?? whole.unsigned ?? other;
    const indices = Array.from({ length: ITEMS }, (_, i) => (group.x * ITEMS + i) * GROUP + local.x);
    const items = indices.map((index) => ({ index, value: values[min(index, values.length - 1)] }));
    return items.reduce(
      (bits, { index, value }, i) => bits | (i32(index < values.length && keep(value, argument)) << i),
      0,
    );
  });

  const countTiles = kernel(
    (thread: Thread, values: List, counts: DeviceArray<i32>, whole: Whole, argument?: Any) => {
      const { total } = scanGroup(i32, thread.local.x, countOneBits(keptBy(thread, values, whole, argument)));
      if (thread.local.x === 0) counts[thread.group.x] = total;
    },
    { workgroup: GROUP },
  );

  const moveTiles = kernel(
    (
      thread: Thread,
      values: List,
      ends: DeviceArray<i32>,
      kept: List,
      count: DeviceArray<u32>,
      whole: Whole,
      argument?: Any,
    ) => {
      const { id, local, group } = thread;
      const places = shared(i32, ITEMS * GROUP);
      const [start, total] = [group.x > 0 ? ends[group.x - 1] : 0, ends[ends.length - 1]];
      const flags = keptBy(thread, values, whole, argument);
      for (let i = 0; i < ITEMS; i++) places[i * GROUP + local.x] = (flags >> i) & 1;
      scanTile(i32, local.x, places, start, true);
      for (let i = 0; i < ITEMS; i++) {
        const index = (group.x * ITEMS + i) * GROUP + local.x;
        const value = values[min(index, values.length - 1)];
        if ((flags >> i) & 1) kept[places[i * GROUP + local.x]] = value;
      }
      if (id.x === 0) count[0] = u32(total);
    },
    { workgroup: GROUP },
  );
  return { countTiles, moveTiles };
}

const compactors = new WeakMap<Test, ReturnType<typeof kernelsFor>>();

/**
 * The first `count[0]` of `kept` are the elements that `keep` accepts, in order. `keep` is a helper made with `fn`.
 * It is also given `argument`, which can change without compiling anew. Among integers, a whole number has their type.
 */
export function compact<T, A = undefined>(
  device: Device,
  values: HostArray<T>,
  keep: (value: T, argument: A) => boolean,
  argument?: unknown,
): Compacted<T> {
  checkArray("compact", "values", values);
  if (typeof keep !== "function") throw refusal("compact", "keep", "a helper made with fn()", keep);
  if (!compactors.has(keep)) compactors.set(keep, kernelsFor(keep));
  const { countTiles, moveTiles } = compactors.get(keep)!;
  const whole = wholeOf(values.element, argument);
  return withTemporaries(device, (temporary) => {
    const tiles = Math.ceil(values.length / (ITEMS * GROUP));
    const counts = temporary.array(i32, tiles);
    device.run(tiles * GROUP, countTiles(values, counts, whole, argument));
    const ends = prefixSums(device, temporary, counts, { exclusive: false });
    const [kept, count] = [temporary.array(values.element, values.length), temporary.array(u32, 1)];
    if (tiles === 0) count.fill(0);
    device.run(tiles * GROUP, moveTiles(values, ends, kept, count, whole, argument));
    return { kept: temporary.keep(kept), count: temporary.keep(count) };
  });
}
