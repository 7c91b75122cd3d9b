// The site that scripts/docs has built, served under a path as a host might.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { preview } from "vite";
import { launchBrowser, visit } from "../browser.js";

const server = await preview({
  configFile: false,
  base: "/manual/",
  build: { outDir: join(import.meta.dirname, "../../../build/site") },
  preview: { host: "127.0.0.1", port: 0 },
});
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), server.close()]));

test("one search finds the guides and the reference of each language", async (context) => {
  const page = await visit(context, browser, `${server.resolvedUrls.local[0]}docs/robots.html`);
  assert.ok(
    await page
      .locator("article img")
      .first()
      .evaluate((image) => image.decode().then(() => true)),
  );

  await page.getByText("Search the manual").click();
  for (const [words, path] of [
    ["protractor", "docs/servos.html"],
    ["set_step_height", "reference/cpp/classtarsus_1_1Walker.html"],
    ["tarsus_crowd_palettes", "reference/c/tarsus_8h.html"],
    ["setStepHeight", "reference/typescript/classes/tarsus-motion_robots.Walker.html"],
    ["fit_rotations", "reference/python.html"],
  ]) {
    await page.locator("pagefind-modal input").fill(words);
    await page.locator(`pagefind-modal a[href^="/manual/${path}"]`).first().waitFor();
  }
});
