// The CPU back end's code generators, which need no device.
export { jsTarget } from "./js/target.js";
export { simdTarget } from "./simd/target.js";
