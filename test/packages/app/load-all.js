import { readdirSync } from "node:fs";
import { join } from "node:path";
import { cpu } from "@texelate/backend-cpu";
import { loadTexture } from "@texelate/io";
import { summarise } from "./summarise.js";

const [folder] = process.argv.slice(2);
const device = await cpu.open();
const summaries = {};
for (const name of readdirSync(folder, { recursive: true })) {
  if (!/\.(png|jpg|p[gp]m|hdr|ktx2|dds)$/.test(name)) continue;
  summaries[name] = await loadTexture(device, join(folder, name)).then(summarise, (error) => error.message);
}
console.log(JSON.stringify(summaries));
await device.dispose();
