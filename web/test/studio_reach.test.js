// The studio on a phone, by keyboard, in Firefox, and across tabs.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { isRed, Picture } from "./pixels.js";
import {
  converted,
  figure,
  goTo,
  mannequin,
  open,
  redMannequin,
  settled,
  shows,
  studio,
  studioAt,
  type,
  typed,
} from "./studio.js";

const PAGES = ["Clips", "Character", "Robot", "Crowd", "AR"];

/** In the page: the controls that scrolling cannot bring under a finger, and the texts that are cut off. */
function faultsOfLayout() {
  const { document, innerWidth } = globalThis;
  const all = (selector) =>
    [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility());
  const nameOf = (one) => one.ariaLabel ?? one.textContent;
  const unreachable = all("a, button, input, select, textarea, summary").filter((one) => {
    one.scrollIntoView({ block: "center" });
    const { left, right, top, bottom } = one.getBoundingClientRect();
    const hit = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    return right > innerWidth + 0.5 || !one.contains(hit);
  });
  const cut = all(
    "output, input[type=number], .field > :first-child, .figures > div, button, .unit, #panel, html",
  ).filter((one) => one.scrollWidth > one.clientWidth + 1);
  return [...unreachable, ...cut].map((one) => `${one.tagName} ${nameOf(one).slice(0, 40)}`);
}

for (const [width, height] of [
  [360, 640],
  [667, 375],
]) {
  test(`at ${width} × ${height} every control is in reach, and AR fills the screen`, async (context) => {
    const viewport = { width, height };
    const page = await studioAt(context, "#crowd?count=5", {
      viewport,
      hasTouch: true,
      isMobile: true,
    });
    await goTo(page, "Clips");
    await page.getByText("Onto a rig…").locator("input").setInputFiles(mannequin);
    await figure(page, "Map").waitFor();
    for (const name of PAGES) {
      await goTo(page, name);
      if (name === "AR") await shows(page, "picture", "found");
      assert.deepEqual(await page.evaluate(faultsOfLayout), [], name);
      for (const part of ["#panel", "#stage"]) {
        const box = await page.locator(part).boundingBox();
        assert.ok(box.height > 170 && box.width > 280, `${name}'s ${part}: ${JSON.stringify(box)}`);
      }
    }
    await page.getByText("Full screen").tap();
    await page.getByText("Leave full screen").waitFor();
    assert.deepEqual(await page.locator("#stage").boundingBox(), { x: 0, y: 0, ...viewport });
    await page.getByText("Leave full screen").tap();
    await page.getByText("Full screen", { exact: true }).waitFor();
  });
}

test("the keyboard alone poses a robot, and keeps its place", async (context) => {
  const page = await studioAt(context);
  const focused = () =>
    page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent");
  const tabTo = async (name) => {
    for (let presses = 0; (await focused()) !== name; presses++) {
      assert.ok(presses < 40, `Tab never reaches ${name}`);
      await page.keyboard.press("Tab");
    }
  };
  await tabTo("Robot");
  await page.keyboard.press("Enter");
  await page.getByText("m so far").waitFor();
  await tabTo("Pose");
  await page.keyboard.press("Enter");
  assert.equal(await focused(), "Pose");
  await tabTo("Foot up");
  for (let presses = 0; presses < 20; presses++) await page.keyboard.press("ArrowRight");
  await shows(page, "feet down", "5 of 6");
  await tabTo("Reset");
  await page.keyboard.press("Space");
  await shows(page, "feet down", "6 of 6");
  assert.equal(await focused(), "Reset");
});

test("the Back button loses no work, a new tab has it, and starting over forgets it", async (context) => {
  const page = await studioAt(context, "#clips?error=3");
  await open(page, converted("walk.bvh", "--clip", "walk"));
  await goTo(page, "Robot");
  await goTo(page, "Clips");
  await type(page, "Error", 7);
  await page.goBack();
  await page.goBack();
  await page.getByText("verified within 7 mm").waitFor();

  const other = await page.context().newPage();
  await other.goto(studio.url);
  await other.getByText("walk.bvh", { exact: true }).waitFor();
  await type(other, "Error", 9);
  await page.reload();
  await page.getByText("verified within 7 mm").waitFor();

  other.on("dialog", (dialog) => dialog.accept());
  await figure(other, "More").click();
  await other.getByText("Start over").click();
  await other.getByText("19 joints, 7 clips").waitFor();
  await settled(other);
  assert.equal(await typed(other, "Error"), "0.1");
});

test("every page works in Firefox, and a reload keeps the file", async (context) => {
  // Without a screen it has no WebGL.
  const screen = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1024x768x24"]);
  const DISPLAY = `:${String(await once(screen.stdout, "data")).trim()}`;
  const firefox = await puppeteer.launch({
    browser: "firefox",
    executablePath: String(execFileSync("which", ["firefox-esr"])).trim(),
    headless: false,
    env: { ...process.env, DISPLAY },
    extraPrefsFirefox: { "network.dns.disabled": true },
  });
  context.after(() => firefox.close().finally(() => screen.kill()));
  const page = await firefox.newPage();
  page.setDefaultTimeout(90_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  const says = (pattern) => page.waitForFunction(`${pattern}.test(document.body.innerText)`);
  const visit = (name) => page.click(`nav a[href="#${name}"]`);

  await page.goto(`${studio.url}#crowd?count=5`);
  await says(/three\.js\s+[\d.]+ ms/);
  await (await page.$("#file")).uploadFile(...redMannequin("red.gltf"));
  await says(/red\.gltf/);
  await visit("clips");
  await says(/verified within/);
  await page.reload();
  await says(/red\.gltf, as the runtime plays it/);
  await page.waitForFunction("new Promise((done) => requestAnimationFrame(() => done(true)))");
  const shot = new Picture(await (await page.$("#stage")).screenshot());
  assert.ok(shot.count(isRed) > 300, "its texture is not drawn");

  await visit("character");
  await says(/This graph is playing/);
  await page.keyboard.down("w");
  await says(/stairs\s+standing on/);
  await page.keyboard.up("w");
  await visit("robot");
  await says(/(?<!0\.00) m so far/);
  await visit("ar");
  await says(/found\s+picture/);
  assert.deepEqual(faults, []);
  assert.ok(await page.$eval("[role=alert]", (alert) => alert.hidden));
});
