import { gaussian } from "./gaussian.js";
import { pipeline } from "./pipeline.js";
import { blend, rotateBytes, rotateFloats, upscale, warp } from "./resample.js";
import { saxpy, sum } from "./streams.js";
import { backProjection, rayMarch } from "./volumes.js";
import type { Workload } from "./workload.js";

export const WORKLOADS: readonly Workload[] = [
  upscale,
  rotateBytes,
  rotateFloats,
  warp,
  blend,
  backProjection,
  rayMarch,
  gaussian,
  pipeline,
  saxpy,
  sum,
];
