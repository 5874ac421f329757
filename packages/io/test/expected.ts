import { expect } from "vitest";
import summaries from "./shared-files.json";

/** By path among the shared files. JPEG decoders may differ by a step here and there. */
export const EXPECTED_SUMMARIES = Object.fromEntries(
  Object.entries(summaries).map(([name, { means, ...rest }]) => [
    name,
    { ...rest, means: means.map((mean) => expect.closeTo(mean, name.endsWith(".jpg") ? 1 : 9)) },
  ]),
);
