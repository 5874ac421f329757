// What the harness needs from a page. platform-node.ts has the same exports.
import { commands } from "vitest/browser";
import { portableSubjects, type Subject } from "./backends.js";

export const SUBJECTS: readonly Subject[] = portableSubjects(
  async () => navigator.gpu,
  "use a browser with WebGPU enabled",
);

/** A file under ../shared, which the test server publishes, or undefined where there is none. */
export async function readShared(path: string): Promise<Uint8Array | undefined> {
  const response = await fetch(`/${path}`, { headers: { accept: "application/octet-stream" } });
  return response.ok ? new Uint8Array(await response.arrayBuffer()) : undefined;
}

/** The test server decodes it, because a canvas premultiplies alpha. */
export async function decodePng(file: Uint8Array): Promise<Uint8Array> {
  return Uint8Array.from(await commands.decodePng([...file]));
}
