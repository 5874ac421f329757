export { default } from "@texelate/compiler/vite";
