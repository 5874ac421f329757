import texelate from "@texelate/compiler/vite";

export default { plugins: [texelate()] };
