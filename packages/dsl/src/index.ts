/// <reference lib="esnext.disposable" preserve="true" />
export { TexelateError } from "./errors.js";
export type * from "./textures/types.js";
export { fn, kernel, texelKernel } from "./runtime/kernels.js";
export { openDevice } from "./runtime/open.js";
export type * from "./runtime/types.js";
export { verify, type VerifyOptions } from "./runtime/verify.js";
export * from "./language/index.js";
export { dryDevice } from "./runtime/dry.js";
