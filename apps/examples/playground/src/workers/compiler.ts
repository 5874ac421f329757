// Turns the editor's TypeScript into a module that is ready to run.
import { compile } from "@texelate/compiler";
import { expose } from "comlink";
import { attempt, USER_FILE } from "../protocol.js";

const compiler = { compile: (source: string) => attempt(() => compile(source, USER_FILE).code) };

export type Compiler = typeof compiler;
expose(compiler);
