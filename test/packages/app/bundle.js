// `node bundle.js NAME` makes NAME/main.js: minified, with a source map, and with Texelate inside.
import { resolve } from "node:path";
import { promisify } from "node:util";

const [name] = process.argv.slice(2);
const { default: texelate } = await import(`@texelate/compiler/${name}`);

const bundlers = {
  async esbuild() {
    const { build } = await import("esbuild");
    const output = { outdir: name, format: "esm", platform: "node", minify: true, sourcemap: true };
    await build({ entryPoints: ["main.ts"], bundle: true, plugins: [texelate()], ...output });
  },

  async vite() {
    const { build } = await import("vite");
    const options = { ssr: "main.ts", outDir: name, minify: true, sourcemap: true };
    await build({ plugins: [texelate()], ssr: { noExternal: true }, build: options });
  },

  async rollup() {
    const { rollup } = await import("rollup");
    const { nodeResolve } = await import("@rollup/plugin-node-resolve");
    const { default: esbuild } = await import("rollup-plugin-esbuild");
    const plugins = [
      texelate(),
      esbuild({ minify: true, target: "es2022" }),
      nodeResolve({ exportConditions: ["node"] }),
    ];
    const bundle = await rollup({ input: "main.ts", plugins });
    await bundle.write({ dir: name, sourcemap: true });
  },

  async webpack() {
    const { default: webpack } = await import("webpack");
    const stats = await promisify(webpack)({
      mode: "production",
      target: "node20",
      entry: "./main.ts",
      devtool: "source-map",
      experiments: { outputModule: true },
      output: { path: resolve(name), filename: "main.js", chunkFilename: "[id].js", module: true },
      resolve: { extensionAlias: { ".js": [".ts", ".js"] } },
      module: { rules: [{ test: /\.ts$/, loader: "esbuild-loader", options: { target: "es2022" } }] },
      plugins: [texelate()],
    });
    if (stats.hasErrors()) throw new Error(stats.toString());
  },
};

await bundlers[name]();
