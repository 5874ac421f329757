// Applies the changesets to every published package. Changesets sees only workspaces, so for this run the root is one.
import { execSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PUBLISHED, ROOT, type Package } from "./packages.js";

const FOLDER = join(ROOT, ".changeset");
const RUNTIME = "@texelate/dsl";

type Manifest = Omit<Package, "folder"> & { readonly workspaces?: readonly string[] };

function edit(folder: string, change: (manifest: Manifest) => Partial<Manifest>): void {
  const file = join(folder, "package.json");
  const manifest: Manifest = JSON.parse(readFileSync(file, "utf8"));
  writeFileSync(file, `${JSON.stringify({ ...manifest, ...change(manifest) }, null, 2)}\n`);
}

/** Changesets takes a package to 1.0.0 when a peer gains a feature. So the runtime is a peer again only afterwards. */
function editPeers(range: (manifest: Manifest) => string | undefined): void {
  for (const { folder, peerDependencies } of PUBLISHED.filter((item) => item.peerDependencies?.[RUNTIME]))
    edit(folder, (manifest) => ({ peerDependencies: { ...peerDependencies, [RUNTIME]: range(manifest)! } }));
}

// The root carries the others, so it changes as much as any of them.
const pending = readdirSync(FOLDER).map((name) => readFileSync(join(FOLDER, name), "utf8"));
const bump = ["major", "minor", "patch"].find((kind) => pending.some((text) => text.includes(`": ${kind}\n`)));
if (!bump) throw new Error("There are no changesets.");
writeFileSync(join(FOLDER, "root.md"), `---\n"texelate": ${bump}\n---\n\nCarries this release of each package.\n`);

edit(ROOT, ({ workspaces }) => ({ workspaces: [...workspaces!, "."] }));
editPeers(() => undefined);
try {
  execSync("changeset version", { cwd: ROOT, stdio: "inherit" });
} finally {
  edit(ROOT, ({ workspaces }) => ({ workspaces: workspaces!.slice(0, -1) }));
  editPeers(({ devDependencies }) => devDependencies![RUNTIME]);
}
execSync("npm install --package-lock-only --ignore-scripts", { cwd: ROOT, stdio: "inherit" });
