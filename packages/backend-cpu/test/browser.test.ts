import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { CHROMIUM, NO_CHROMIUM } from "../../../test/support/chromium.js";
import { testNeeding } from "../../../test/support/needs.js";
import { bundleProgram } from "./node.js";

const browserTest = testNeeding("browser", CHROMIUM.executablePath ? undefined : NO_CHROMIUM);
const ISOLATED = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };

browserTest("both engines use workers on an isolated page, and one thread on any other", async () => {
  const script = await bundleProgram("undisposed.ts");
  const browser = await chromium.launch({ executablePath: CHROMIUM.executablePath });
  onTestFinished(() => browser.close());

  // Each engine starts one worker, and a second if its job lasts.
  for (const [headers, counts] of [
    [ISOLATED, [2, 3, 4]],
    [{}, [0]],
  ] as const) {
    const page = await browser.newPage();
    let started = 0;
    page.on("worker", () => started++);
    await page.route("**/*", (route) => route.fulfill({ headers, contentType: "text/html", body: "<!doctype html>" }));
    await page.goto("http://localhost/");
    const printed = page.waitForEvent("console");
    await page.addScriptTag({ content: script, type: "module" });
    expect(JSON.parse((await printed).text())).toEqual([30_000, 30_000]);
    await expect.poll(() => started).toBeOneOf([...counts]);
  }
});
