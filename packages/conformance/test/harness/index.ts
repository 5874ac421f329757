// A case is written once and runs on every back end. See the README for the settings.
import type { Device } from "@texelate/dsl";
import { validatePasses } from "@texelate/dsl/backend";
import { test, type TestContext } from "vitest";
import { readShared } from "#platform";
import type { Subject } from "./backends.js";
import { setComparing } from "./checks.js";
import { deviceFor, need, subjects } from "./devices.js";
import { SHARD, SHARDS } from "./settings.js";

export { expect, expectClose, expectRefusal } from "./checks.js";
export { underEverySchedule, withFusion } from "./choices.js";
export { FULL, SEED } from "./settings.js";

export interface CaseOptions {
  /** Use a device opened with `checked: true`. */
  readonly checked?: boolean;
  /** The subjects that the case means something on. */
  readonly on?: (subject: Subject) => boolean;
}

export type Case = (device: Device, subject: Subject, context: TestContext) => unknown;

validatePasses(true);

let cases = 0;

/** Adds a test named "NAME [subject]" for each subject. The cases of a file share their devices. */
export function conform(name: string, body: Case, { checked = false, on = () => true }: CaseOptions = {}): void {
  const inShard = cases++ % SHARDS === SHARD - 1;
  for (const subject of subjects) {
    test.runIf(inShard && on(subject))(`${name} [${subject.name}]`, async (context) => {
      await need(subject, context);
      const device = await deviceFor(subject, checked);
      setComparing(!subject.compilesOnly);
      try {
        await body(device, subject, context);
      } finally {
        setComparing(true);
      }
    });
  }
}

/** A file of the public data beside the repository. Without it the test is skipped, or fails in CI. */
export async function sharedFile(path: string, context: TestContext): Promise<Uint8Array> {
  const bytes = await readShared(path);
  if (bytes) return bytes;
  const reason = `../shared/${path} is missing, so "${context.task.name}" did not run`;
  if (import.meta.env.CI) throw new Error(reason);
  console.warn(reason);
  return context.skip(reason);
}
