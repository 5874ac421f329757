export { check } from "../check/index.js";
export { createTexture, wrapImage } from "../textures/host.js";
