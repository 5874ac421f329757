import { relative, sep } from "node:path";
import { createUnplugin } from "unplugin";
import { runCached } from "../node/cache.js";
import { mayDefineKernels, SOURCE_FILE } from "../node/files.js";

export const plugin = createUnplugin<undefined, false>(() => ({
  name: "texelate",
  // Annotations and spellings such as `2.0` carry meaning, and any other transform may drop them.
  enforce: "pre",
  transform: {
    filter: { id: SOURCE_FILE },
    async handler(source, file) {
      if (!mayDefineKernels(source, file)) return undefined;
      // A relative name keeps the builder's folders out of the bundle.
      const displayName = relative(process.cwd(), file).replaceAll(sep, "/");
      const { result, imports } = await runCached({ step: "transform", file, displayName }, source);
      for (const imported of imports) if (imported.file) this.addWatchFile(imported.file);
      return result && { code: result.code, map: JSON.parse(result.map) };
    },
  },
}));
