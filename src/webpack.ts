export { default } from "@texelate/compiler/webpack";
