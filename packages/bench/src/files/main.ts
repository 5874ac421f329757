// Compares thumbnails and large loads with sharp's, in processor time, memory and stalls of the event loop.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import sharp, { type Channels, type Sharp } from "sharp";
import type { Cost } from "./measure.js";

/** Smooth shapes under grain, which compress about as a photo does. */
function photo(width: number, height: number): Sharp {
  const texels = new Uint8Array(width * height * 3);
  for (let y = 0, at = 0, grain = 1; y < height; y++) {
    const wave = 40 * Math.sin(y / 90);
    for (let x = 0; x < width; x++) {
      grain = (Math.imul(grain, 1664525) + 1013904223) >>> 0;
      const light = 100 + wave + Math.abs((x % 400) - 200) / 4 + (grain >>> 28);
      for (let channel = 0; channel < 3; channel++) texels[at++] = light + (channel * x) / 200;
    }
  }
  return sharp(texels, { raw: { width, height, channels: 3 } }).jpeg({ quality: 85 });
}

function blank(channels: Channels): Sharp {
  const image = sharp({ create: { width: 8000, height: 8000, channels: 4, background: "#8888" } });
  if (channels % 2 === 1) image.removeAlpha();
  return image.toColourspace(channels <= 2 ? "b-w" : "srgb").png();
}

const CASES = [
  { name: "Thumbnail of a 4000×3000 JPEG", task: "thumbnail", make: () => photo(4000, 3000) },
  { name: "Load a grey 8000² PNG", task: "load", make: () => blank(1) },
  { name: "Load a grey 8000² PNG with alpha", task: "load", make: () => blank(2) },
  { name: "Load an RGB 8000² PNG", task: "load", make: () => blank(3) },
];

/** A process for each, so that each has its own peak of memory. */
function measure(contender: string, task: string, path: string, cache: string): Cost {
  const program = fileURLToPath(new URL("../../dist/files/measure.js", import.meta.url));
  const env = { ...process.env, TEXELATE_CACHE: cache };
  return JSON.parse(execFileSync(process.execPath, [program, contender, task, path], { encoding: "utf8", env }));
}

const printRow = (cells: readonly string[]): void => console.log(`| ${cells.join(" | ")} |`);
const pair = (ours: number, theirs: number): string => `${ours.toFixed(0)} (${theirs.toFixed(0)})`;

console.log(`${cpus()[0].model}, ${availableParallelism()} threads, Node.js ${process.versions.node}`);
console.log("Texelate on the CPU, and in brackets sharp alone:\n");
const columns = ["Work", "File, KB", "Processor time, ms", "Peak memory, MB", "Longest stall, ms"];
columns.push("First run's stall, ms", "With an empty cache: first run's stall, ms", "Peak memory, MB");
printRow(columns);
printRow(columns.map(() => "---"));
const folder = mkdtempSync(join(tmpdir(), "texelate-"));
try {
  for (const { name, task, make } of CASES.filter((one) => one.name.includes(process.argv[2] ?? ""))) {
    const path = join(folder, "input");
    await make().toFile(path);
    // The first process fills the cache for the second.
    const cache = mkdtempSync(join(folder, "cache-"));
    const [cold, ours, theirs] = ["texelate", "texelate", "sharp"].map((one) => measure(one, task, path, cache));
    if (`${ours.size}` !== `${theirs.size}` || ours.means.some((mean, i) => Math.abs(mean - theirs.means[i]) > 2)) {
      throw new Error(`"${name}" gave ${JSON.stringify(ours)}, and sharp gave ${JSON.stringify(theirs)}.`);
    }
    const costs = (["processor", "memory", "stall", "firstStall"] as const).map((cost) =>
      pair(ours[cost], theirs[cost]),
    );
    printRow([
      name,
      (statSync(path).size / 1000).toFixed(0),
      ...costs,
      cold.firstStall.toFixed(0),
      cold.memory.toFixed(0),
    ]);
  }
} finally {
  rmSync(folder, { recursive: true });
}
