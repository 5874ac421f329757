import "@texelate/compiler/register";
