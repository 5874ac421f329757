// Rollup's own TypeScript plugin strips types earlier than any other tool, and comes first here on purpose.
import typescript from "@rollup/plugin-typescript";
import texelate from "@texelate/compiler/rollup";
import { rollup } from "rollup";

const plugins = [typescript({ outDir: "out" }), texelate()];
const bundle = await rollup({ input: "main.ts", external: /^@texelate/, plugins });
await bundle.write({ dir: "out", sourcemap: true });
