// Packs the published workspaces once, into a folder outside the checkout in which the tests make their projects.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { PUBLISHED, ROOT } from "../../scripts/packages.js";
import { run } from "./commands.js";

export default async function pack(project: TestProject) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "texelate-packages-")));
  const workspaces = PUBLISHED.filter(({ folder }) => folder !== ROOT);
  const flags = workspaces.map(({ name }) => `--workspace=${name}`);
  await run(ROOT, "npm", ["pack", ...flags, "--pack-destination", scratch]);
  project.provide("scratch", scratch);
  const tarballOf = ({ name, version }) => join(scratch, `${name.slice(1).replace("/", "-")}-${version}.tgz`);
  project.provide("tarballs", Object.fromEntries(workspaces.map((item) => [item.name, tarballOf(item)])));
  return () => rmSync(scratch, { recursive: true, force: true });
}
