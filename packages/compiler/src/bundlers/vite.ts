import type { VitePlugin } from "unplugin";
import { plugin } from "./plugin.js";

export default function texelate(): VitePlugin {
  return plugin.vite();
}
