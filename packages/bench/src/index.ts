export { benchmark, type Job, type Outcome } from "./benchmark.js";
export { measure, type Timing } from "./measure.js";
