export { TexelateError } from "./errors.js";
export type * from "./textures/types.js";
