// The sampling library and the BC decoders against results recorded from a real texture unit.
import { conform, expectClose } from "../harness/index.js";
import { halfValue } from "./model/formats.js";
import recording from "./recorded.json" with { type: "json" };
import { EXPERIMENTS } from "./support/experiments.js";

/** What storing the recording as half floats can have cost a value up to 1. */
const HALF_ROUNDING = 2 ** -12;

for (const { name, run, tolerance } of EXPERIMENTS) {
  conform(
    `${name}, as on the recorded texture unit`,
    async (device) => {
      const bytes = Uint8Array.from(atob(recording.results[name]), (character) => character.charCodeAt(0));
      const want = [...new Uint16Array(bytes.buffer)].map(halfValue);
      expectClose((await run(device, "exact")).values, want, tolerance && tolerance + HALF_ROUNDING);
    },
    { on: (subject) => subject.family === "cpu" },
  );
}
