// The examples run on the conformance suite's devices, so its settings choose among them.
import { conform, type Case } from "../../../packages/conformance/test/harness/index.js";

export { expect, expectClose } from "../../../packages/conformance/test/harness/index.js";
export { seeded } from "../../../packages/conformance/test/harness/random.js";

const SUBJECTS = ["simd", "webgpu", "cuda", "nvrtc"];

/** Adds a test for each back end. */
export function example(name: string, body: Case): void {
  conform(name, body, { on: (subject) => SUBJECTS.includes(subject.name) });
}
