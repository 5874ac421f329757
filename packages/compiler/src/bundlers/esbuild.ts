import type { EsbuildPlugin } from "unplugin";
import { plugin } from "./plugin.js";

export default function texelate(): EsbuildPlugin {
  return plugin.esbuild();
}
