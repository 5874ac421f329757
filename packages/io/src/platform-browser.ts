import { decodeWithBrowser } from "./formats/bitmap.js";
import { canDecodePng, decodePng } from "./formats/png.js";
import { unsupported } from "./image.js";
import { download, type Platform } from "./platform.js";

export const platform: Platform = {
  read: download,
  async decodePicture(bytes, type, limits) {
    if (type === "tiff") throw unsupported("TIFF can be loaded only in Node.js");
    return type === "png" && canDecodePng(bytes) ? decodePng(bytes, limits) : decodeWithBrowser(bytes, type, limits);
  },
  save: () => Promise.reject(unsupported("files can be saved only in Node.js")),
};
