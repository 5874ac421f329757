export type { SourceModule, Transformed, TransformOptions } from "./options.js";
export { compile, transform } from "./transform.js";
