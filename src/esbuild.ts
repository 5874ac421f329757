export { default } from "@texelate/compiler/esbuild";
