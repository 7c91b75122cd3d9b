// node read_output.js URL [PICTURE.png]: prints a page's <output> in Chromium, once it has drawn.

import process from "node:process";
import { launchBrowser } from "./browser.js";
import { picture } from "./pixels.js";

const [url, path] = process.argv.slice(2);
const browser = await launchBrowser();
try {
  const page = await browser.newPage();
  await page.goto(url);
  const text = await page.textContent("output:not(:empty)");
  const first = await picture(page, "canvas", (shot) => shot.count((red) => red < 100) > 1000);
  await picture(page, "canvas", (shot) => shot.changedFrom(first) > 100);
  if (path) await page.screenshot({ path });
  process.stdout.write(`${text}\n`);
} finally {
  await browser.close();
}
