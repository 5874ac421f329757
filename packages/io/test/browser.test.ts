import { existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { loadTexture } from "@texelate/io";
import { build } from "esbuild";
import { chromium, type Page } from "playwright-core";
import { beforeAll, describe, expect, test } from "vitest";
import { EXPECTED_SUMMARIES } from "./expected.js";
import { summarise } from "./summarise.js";
import { device, fixture, lacksShared, SHARED } from "./support.js";

const PAGE = `import { cpu } from "@texelate/backend-cpu";
  import { loadTexture } from "@texelate/io";
  import { summarise } from "./summarise.js";
  const opening = cpu.open({ engine: "js" });
  globalThis.load = async (url) => loadTexture(await opening, url).then(summarise, (error) => error.message.slice(-60));`;

const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = candidates.find(existsSync);
const isSkipped = !executablePath && !process.env.TEXELATE_REQUIRE?.includes("browser");
if (isSkipped) console.warn("SKIPPED: loading files in a browser needs chromium on the PATH.");

describe.skipIf(isSkipped)("in a browser", () => {
  let page: Page;
  const load = (bytes: Buffer) =>
    page.evaluate((url) => globalThis.load(url), `data:;base64,${bytes.toString("base64")}`);

  beforeAll(async () => {
    // Bundling for a browser fails on any import of Node.js, and so on sharp.
    const stdin = { contents: PAGE, resolveDir: import.meta.dirname };
    const { outputFiles } = await build({ stdin, bundle: true, platform: "browser", format: "esm", write: false });
    const browser = await chromium.launch({ executablePath });
    page = await browser.newPage();
    await page.addScriptTag({ content: outputFiles[0].text, type: "module" });
    await page.waitForFunction("globalThis.load !== undefined");
    return () => browser.close();
  });

  test.skipIf(lacksShared).each(Object.keys(EXPECTED_SUMMARIES))("%s has the right texels", async (name) => {
    expect(await load(readFileSync(join(SHARED, name)))).toEqual(EXPECTED_SUMMARIES[name]);
  });

  test.each(readdirSync(fixture("")).filter((name) => /palette|dds$|progressive/.test(name)))(
    "%s loads as in Node.js",
    async (name) => {
      expect(await load(readFileSync(fixture(name)))).toEqual(
        await summarise(await loadTexture(device, fixture(name))),
      );
    },
  );

  test("an interlaced 2-bit PNG loses only the colour of its transparent texels", async () => {
    const path = fixture("interlaced-2-bit.png");
    const texture = await loadTexture(device, path);
    texture.write((await texture.read()).map((value) => (value === 85 ? 0 : value)));
    expect(await load(readFileSync(path))).toEqual(await summarise(texture));
  });

  test("WebP keeps its alpha", async () => {
    expect(await load(readFileSync(fixture("alpha.webp")))).toMatchObject({ format: "rgba8unorm", size: [2, 1] });
  });

  test("TIFF and a truncated JPEG are refused", async () => {
    expect(await load(readFileSync(fixture("grey16.tif")))).toContain("only in Node.js");
    expect(await load(readFileSync(fixture("grey-progressive.jpg")).subarray(0, -9))).toContain("truncated");
  });
});
