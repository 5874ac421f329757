import texelate from "@texelate/compiler/vite";
import { defineConfig } from "vite";
import { declarations } from "./declarations-plugin.js";

/** The CPU back end's threads share memory, which browsers allow only in an isolated page. */
const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

export default defineConfig({
  root: import.meta.dirname,
  base: "./",
  worker: { format: "es", plugins: () => [texelate(), declarations()] },
  // Two workers each hold a TypeScript compiler. Minifying them takes longer than a local page takes to load them.
  build: {
    minify: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 20_000,
  },
  server: { headers },
  preview: { headers },
});
