import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

export const ROOT = fileURLToPath(new URL("../../../../", import.meta.url));
const IGNORED = `${ROOT}packages/conformance/build/`;
const folders: string[] = [];

/** An empty folder that lasts for one test file. It lies inside the repository, so its files find the packages. */
export function scratchFolder(): string {
  mkdirSync(IGNORED, { recursive: true });
  folders.push(mkdtempSync(`${IGNORED}scratch-`));
  return folders.at(-1)!;
}

afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true })));
