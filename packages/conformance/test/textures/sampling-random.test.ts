// What the cross product leaves out: a mode for each axis, tiny and lopsided sizes, short chains, more anisotropy.
import { FULL, SEED } from "../harness/index.js";
import { seeded } from "../harness/random.js";
import { FILTERED_FORMATS } from "./model/formats.js";
import { ADDRESSES, axesOf, fullLevels, KINDS } from "./model/texture.js";
import { samplingCase } from "./support/sampling-cases.js";

const random = seeded(SEED);

for (let i = 0; i < (FULL ? 200 : 10); i++) {
  const kind = KINDS[i % KINDS.length];
  const [width, height, depth] = [0, 1, 2].map(() => random.pick([1, 2, 3, 4, 5, 8, 16, 21]));
  const size = {
    "1d": [width, 1, 1],
    "2d": [width, height, 1],
    "3d": [width, height, depth],
    "2d-array": [width, height, random.whole(1, 4)],
    cube: [width, width, 6],
  }[kind];
  const format = random.pick(FILTERED_FORMATS);
  const levels = random.pick([1, random.whole(1, fullLevels({ kind, size }))]);
  const sampler = {
    address: Array.from({ length: axesOf(kind) }, () => random.pick(ADDRESSES)),
    filter: random.pick(["linear", "linear", "nearest"]),
    mipFilter: random.pick(["linear", "nearest"]),
    precision: random.pick(["fast", "exact"]),
    anisotropy: kind === "1d" ? 1 : random.pick([1, 1, 2, 3, 16]),
    border: [0, 1, 2, 3].map(() => random.whole(-8, 8) / 8),
  };
  const name = `random ${i}: ${kind} ${size.join("x")} ${format}, ${levels} levels, ${Object.values(sampler).join(" ")}`;
  samplingCase(name, { kind, format, size, levels, sampler });
}
