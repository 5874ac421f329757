// Long runs of tensors, operators, gradients and batches. Each checks its values, and that memory stays level.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { f16, f32, gradient, kernel, texelKernel, u8, type Device } from "@texelate/dsl";
import type { DeviceArray, Texel, Texture2D, Thread, Vec3 } from "@texelate/dsl";
import { adam, dilate, fft, label, reduce, resize, scan, sort } from "@texelate/ops";
import { runBatch } from "texelate/batch";
import { CALLS_IN_A_ROUND, playRound } from "../test/calls/play.js";
import { CLIENTS, scaled, type Scenario } from "./loads.js";
import { levelsOff } from "./memory.js";

export const toCodes = texelKernel((at: Texel, frame: Texture2D<Vec3>) => 255 * frame.load(at.xy));
const squaredError = kernel(({ id }: Thread, guess: DeviceArray<f32>, errors: DeviceArray<f32>, goal: f32) => {
  errors[id.x] = (guess[id.x] - goal) ** 2;
});

/** Has a batch count the spots in each of so many pictures, and checks every output. */
export async function countSpots(device: Device, files: number): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "texelate-soak-"));
  const [input, output] = [join(folder, "in"), join(folder, "out")];
  try {
    mkdirSync(input);
    for (let i = 0; i < files; i++)
      writeFileSync(join(input, `${i}.pgm`), `P2 ${2 + 2 * (i % 9)} 1 255 ${"255 0 ".repeat(1 + (i % 9))}`);
    const job = new URL("count-spots.ts", import.meta.url);
    const { done, failures } = await runBatch(job, input, output, { type: "txt", backend: device.backend });
    assert.deepEqual([done, failures, readdirSync(output).length], [files, [], files]);
    for (let i = 0; i < files; i++) assert.equal(readFileSync(join(output, `${i}.txt`), "utf8"), `${1 + (i % 9)}`);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const LIBRARY: Record<string, Scenario> = {
  async calls(device, scale) {
    const tally = { taken: 0, refused: 0, compared: 0 };
    let failures = 0;
    const play = (round: number) =>
      playRound(device, `${process.env.TEXELATE_SEED ?? 1} ${round}`, tally).catch((error) => {
        if (failures++ < 3) console.error(error);
      });
    const rounds = scaled(1e6 / CALLS_IN_A_ROUND, scale);
    let summary = "too few to judge memory by, since kernels are still being cached and optimised";
    if (scale >= 3) summary = await levelsOff(device, rounds, play);
    else for (let round = 0; round < rounds; round++) await play(round);
    assert.equal(failures, 0, `${failures} rounds differ from the model`);
    return `${tally.taken} calls taken, ${tally.refused} refused, ${tally.compared} numbers compared; ${summary}`;
  },

  views(device, scale) {
    async function cycle(index: number): Promise<void> {
      const [height, width, code] = [8 + (index % 7), 8 + (index % 13), index % 256];
      using frames = device.tensor(u8, [2, height, width, 3]);
      using batch = device.tensor(f16, [2, 3, height, width]);
      frames.at(1).fill(code);
      device.render(batch.at(1).asTexture("chw"), toCodes(frames.at(1).asTexture("hwc")));
      const corners = batch
        .permute([2, 3, 1, 0])
        .at(height - 1)
        .at(width - 1);
      assert.deepEqual([...(await corners.read({ as: "float32" }))], [0, code, 0, code, 0, code]);
    }
    return levelsOff(device, scaled(50_000, scale), cycle, CLIENTS);
  },

  operators(device, scale) {
    async function cycle(index: number): Promise<void> {
      const spots = 1 + (index % 9);
      const data = Uint8Array.from({ length: 4 * spots }, (_, x) => (x % 4 === 1 ? 255 : 0));
      using picture = device.texture({ size: [data.length, 1], format: "r8unorm", data });
      const grown = resize(dilate(picture, { radius: 1 }), { size: [2 * data.length, 8], filter: "nearest" });
      using found = reduce(device, label(grown), "max");
      using keys = device.array(f32, [spots, 2, 0.5, 1]);
      sort(device, keys);
      using sums = scan(device, keys);
      using spectrum = fft(device, sums.reshape([4]));
      assert.equal((await found.read())[0], spots);
      assert.equal((await spectrum.read())[0], 4 * 0.5 + 3 * 1 + 2 * Math.min(spots, 2) + Math.max(spots, 2));
    }
    return levelsOff(device, scaled(2000, scale), cycle, CLIENTS);
  },

  async gradients(device, scale) {
    const [guess, errors] = [device.array(f32, 64), device.array(f32, 64)];
    const steps = scaled(20_000, scale);
    using optimiser = adam(device, guess, { rate: 0.2, decay: 1e-3 ** (1 / steps) });
    const summary = await levelsOff(device, steps, async () => {
      await device.ready();
      const [slopes] = gradient(device, { of: errors, by: [guess] }, () =>
        device.run(64, squaredError(guess, errors, 3)),
      );
      optimiser.step(slopes);
      slopes.dispose();
    });
    for (const value of await guess.read()) assert.ok(Math.abs(value - 3) < 0.01, `the descent ends at ${value}`);
    return summary;
  },

  batches: (device, scale) => levelsOff(device, Math.max(10, scaled(20, scale)), () => countSpots(device, 100)),
};
