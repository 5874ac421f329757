// What this machine has. A missing part skips its tests loudly, or fails them if TEXELATE_REQUIRE names it.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

export function has(requirement: "cuda" | "nvrtc" | "cuda.h" | "nvrtc.h", reason: string | undefined): boolean {
  if (reason === undefined) return true;
  if (process.env.TEXELATE_REQUIRE?.split(",").includes(requirement)) throw new Error(reason);
  process.stderr.write(`SKIPPED, for lack of ${requirement}: ${reason}\n`);
  return false;
}

export function failureOf(action: () => unknown): string | undefined {
  try {
    action();
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "texelate-cuda-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const NATIVE = join(import.meta.dirname, "..", "..", "native");
