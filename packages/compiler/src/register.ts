// `node --import @texelate/compiler/register app.ts`
import { register } from "node:module";

process.setSourceMapsEnabled(true);
register("./node/hooks.js", import.meta.url);
