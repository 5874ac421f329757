// Run in a built package. Joins its modules into a few files for the "node" export condition, because
// under a loader hook Node.js pays a round trip to another thread for each module.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
for (const name of readdirSync("dist")) if (name.endsWith(".node.js")) rmSync(`dist/${name}`);

// Everything lands at the top of dist, so that paths from `import.meta.url` keep their meaning.
await build({
  entryPoints: Object.values(exports).map((entry) => entry.default),
  outdir: "dist",
  entryNames: "[name].node",
  chunkNames: "[hash].node",
  bundle: true,
  splitting: true,
  packages: "external",
  platform: "node",
  format: "esm",
  logLevel: "warning",
});
