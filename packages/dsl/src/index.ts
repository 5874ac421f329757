export { TexelateError } from "./errors.js";
