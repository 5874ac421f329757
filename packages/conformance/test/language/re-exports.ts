export { luma as brightness } from "./helpers.js";
