export { default } from "@texelate/compiler/rollup";
