#!/usr/bin/env node
import { existsSync } from "node:fs";
import { embed } from "../dist/node/embed.js";

const folders = process.argv.slice(2);
const missing = folders.find((folder) => !existsSync(folder));
if (folders.length !== 2 || missing) {
  if (missing) console.error(`There is no folder ${missing}.`);
  console.error("Usage, after tsc: texelate-embed SOURCE_FOLDER OUTPUT_FOLDER");
  process.exit(2);
}
console.log(`Files with embedded kernels: ${(await embed(...folders)).length}`);
