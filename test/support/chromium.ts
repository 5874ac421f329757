// Debian's Chromium, with WebGPU on its software renderer.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const NO_CHROMIUM = "there is no chromium on PATH. Install Debian's.";

export const CHROMIUM = {
  executablePath: (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync),
  args: ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"],
};
