// Contenders in processes of their own. Each reads the source on stdin, times itself, and writes a double and the output.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  BLUR_WEIGHTS,
  ITERATIONS,
  pixelsOf,
  REPEAT,
  type Contender,
  type Pixels,
  type Result,
  type Workload,
} from "./workloads.js";

const sourceFile = (name: string): string => fileURLToPath(new URL(`../../src/cpu/${name}`, import.meta.url));

function runTimed(command: string, args: readonly (string | number)[], workload: Workload, input: Pixels): Result {
  const bytes = execFileSync(command, args.map(String), { input, maxBuffer: Infinity });
  return { milliseconds: bytes.readDoubleLE(0), output: pixelsOf(workload, bytes.subarray(8)) };
}

export function openCv(): Contender {
  const version = execFileSync("python3", ["-c", "import cv2; print(cv2.__version__)"], {
    encoding: "utf8",
    stdio: "pipe",
  });
  return {
    name: `OpenCV ${version.trim()}`,
    async measure(workload, source, threads) {
      if (workload.task === "mandelbrot") return undefined;
      const settings = JSON.stringify({ ...workload, threads, repeat: REPEAT, weights: BLUR_WEIGHTS });
      return runTimed("python3", [sourceFile("opencv.py"), settings], workload, source);
    },
  };
}

/** Like our kernels, it is compiled for one format and address mode, and takes sizes and the map at run time. */
export function plainC(folder: string): Contender {
  const version = execFileSync("gcc", ["-dumpversion"], { encoding: "utf8" });
  return {
    name: `C (gcc ${version.trim()})`,
    async measure(workload, source, threads) {
      const { task, format, channels, border, sourceSize, size, map } = workload;
      const macros = {
        TASK: task,
        CHANNELS: channels,
        FLOATS: +(format === "r32float"),
        BORDER: +border,
        ITERATIONS,
        WEIGHTS: BLUR_WEIGHTS,
      };
      const definitions = Object.entries(macros).map(([name, value]) => `-D${name}=${value}`);
      const program = join(folder, "plain");
      execFileSync("gcc", [
        "-O3",
        "-march=native",
        "-fopenmp",
        ...definitions,
        sourceFile("plain.c"),
        "-o",
        program,
        "-lm",
      ]);
      return runTimed(
        program,
        [threads, REPEAT.milliseconds, REPEAT.times, ...sourceSize, ...size, ...map],
        workload,
        source,
      );
    },
  };
}
