// Runs examples away from the page, which can then end one that never finishes.
import { cpu } from "@texelate/backend-cpu";
import { webgpu } from "@texelate/backend-webgpu";
import type { Device, Texture } from "@texelate/dsl";
import { expose } from "comlink";
import { attempt, type Engine, type Frame, type Language } from "../protocol.js";
import { readPixels } from "./display.js";
import { loadExample, photoOn, type Draw } from "./example.js";
import { generatedSource } from "./sources.js";

let device: Device;
let photo: Texture;
let draw: Draw;

async function drawFrame(seconds: number): Promise<Frame> {
  let animated = false;
  const start = performance.now();
  const picture = await draw(device, {
    photo,
    get time() {
      animated = true;
      return seconds;
    },
  });
  const pixels = await readPixels(device, picture);
  if (picture !== photo) picture.dispose();
  return { pixels, animated, milliseconds: performance.now() - start, device: device.description };
}

const runner = {
  open: (engine: Engine, image: ImageData | undefined) =>
    attempt(async () => {
      device = await (engine === "webgpu" ? webgpu.open() : cpu.open({ engine }));
      photo = await photoOn(device, image);
    }),
  load: (code: string) => attempt(async () => void (draw = await loadExample(code))),
  frame: (seconds: number) => attempt(() => drawFrame(seconds)),
  generate: (language: Language) => attempt(() => generatedSource(draw, language)),
};

export type Runner = typeof runner;
expose(runner);
