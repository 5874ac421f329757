// Prints the largest error of "fast" on the back end given, as a share of the range of the texels.
import { cuda } from "@texelate/backend-cuda";
import { webgpu } from "@texelate/backend-webgpu";
import { seeded } from "../test/harness/random.js";
import { spread } from "../test/textures/model/formats.js";
import { KINDS } from "../test/textures/model/texture.js";
import { drawProbes, pairUp, runProbes } from "../test/textures/support/probes.js";
import { specimen } from "../test/textures/support/specimens.js";

const FORMATS = ["r8unorm", "rgb8unorm-srgb", "r16unorm", "r16float", "r32float"];
const PROBES = 1000;

const backend = { cuda, webgpu }[process.argv[2]];
const device = await backend.open();
const table: Record<string, Record<string, number>> = {};
for (const kind of KINDS) {
  for (const format of kind === "2d" ? FORMATS : [FORMATS[0], FORMATS[4]]) {
    const random = seeded(format);
    const { texture, model } = specimen(
      device,
      { kind, format, sampler: { address: ["repeat", "mirror", "clamp"] } },
      random,
    );
    const probes = drawProbes(model, PROBES, random);
    const row = (table[`${kind} ${format}`] = {});
    for (const { reading, got, want } of pairUp(model, probes, await runProbes(device, texture, model, probes))) {
      row[reading] = Math.max(row[reading] ?? 0, Number((Math.abs(got - want) / spread(format)).toPrecision(2)));
    }
  }
}
console.log(`${device.description}, ${PROBES} random probes of random texels`);
console.table(table);
await device.dispose();
