import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "..");

export interface Package {
  readonly folder: string;
  readonly name: string;
  readonly version: string;
  readonly private?: boolean;
  readonly exports?: Record<string, unknown>;
  readonly dependencies?: Record<string, string>;
  readonly peerDependencies?: Record<string, string>;
  readonly optionalDependencies?: Record<string, string>;
}

const inside = (parent: string): string[] => readdirSync(join(ROOT, parent)).map((name) => join(ROOT, parent, name));

/** The root package and every workspace. */
export const PACKAGES: readonly Package[] = [ROOT, ...inside("packages"), ...inside("apps")].map((folder) => ({
  ...JSON.parse(readFileSync(join(folder, "package.json"), "utf8")),
  folder,
}));

export const PUBLISHED = PACKAGES.filter((item) => !item.private);
