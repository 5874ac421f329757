declare module "virtual:declarations" {
  /** The text of each declaration file that the editor needs, by path. declarations-plugin.ts makes it. */
  const declarations: Record<string, string>;
  export default declarations;
}
