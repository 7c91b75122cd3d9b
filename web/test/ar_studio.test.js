// The studio's AR page, in its preview.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser, startStudio, visit } from "./browser.js";
import { golden } from "./files.js";

const browser = await launchBrowser("--use-fake-device-for-media-stream");
const studio = await startStudio();
after(async () => {
  await browser.close();
  studio.stop();
});

test("the hexapod walks towards a tap on the card, and a dropped clip takes its place", async (context) => {
  const page = await visit(context, browser, `${studio.url}#ar`);
  await page.getByText("found", { exact: true }).waitFor();
  const { x, y, width, height } = await page.locator("#stage").boundingBox();
  await page.mouse.click(x + 0.85 * width, y + 0.53 * height);
  await page
    .getByLabel("figure, in %")
    .filter({ hasText: /^([6-9]|\d\d),/ })
    .waitFor();

  await page.setInputFiles("#file", golden("characters/mannequin.tarsus"));
  await page.getByLabel("Clip", { exact: true }).selectOption("walk");
  assert.match(page.url(), /#ar$/);

  await page.getByText("Start camera").click();
  await page.getByText("The camera was refused").waitFor();
  await page.getByText("Start camera").waitFor();
});
