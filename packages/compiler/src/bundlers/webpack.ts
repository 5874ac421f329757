import type { WebpackPluginInstance } from "unplugin";
import { plugin } from "./plugin.js";

export default function texelate(): WebpackPluginInstance {
  return plugin.webpack();
}
