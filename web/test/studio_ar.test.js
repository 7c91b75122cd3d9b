// The studio's AR page, in its preview.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";
import {
  alertOf,
  dropOn,
  figure,
  goTo,
  mannequin,
  open,
  press,
  reload,
  shows,
  studioAt,
  written,
} from "./studio.js";

function pictureFile(name, shadeAt) {
  const png = new PNG({ width: 480, height: 360 });
  for (let i = 0; i < png.data.length; i += 4)
    png.data
      .fill(shadeAt((i / 4) % png.width, Math.floor(i / 4 / png.width)), i, i + 3)
      .fill(255, i + 3, i + 4);
  return written(name, PNG.sync.write(png));
}

async function walksToTap(page) {
  await shows(page, "picture", "found");
  const { x, y, width, height } = await page.locator("#stage").boundingBox();
  await page.mouse.click(x + 0.85 * width, y + 0.53 * height);
  await shows(page, "right, down", /^([6-9]|\d\d),/);
}

test("the robot walks to a tap on the card, and so does the open character", async (context) => {
  const page = await studioAt(context, "#ar");
  await walksToTap(page);
  await open(page, mannequin);
  assert.match(page.url(), /#ar$/);
  await shows(page, "right, down", /^0, 0/);
  await walksToTap(page);

  await press(page, "Start camera");
  await page.getByText("The camera was refused").waitFor();
  await page.getByText("Start camera").waitFor();
  await shows(page, "picture", "found");
});

test("a picture goes to AR from any page, and stays there with its clip", async (context) => {
  const noise = (x, y) => (43758.5 * Math.abs(Math.sin(12.9898 * x + 78.233 * y))) % 1;
  const tiles = pictureFile(
    "tiles.png",
    (x, y) => 128 * noise(x >> 4, y >> 4) + 127 * noise(Math.floor(x / 37), Math.floor(y / 29)),
  );
  const page = await studioAt(context);
  await open(page, mannequin);
  await dropOn(page.locator("#stage"), tiles);
  await figure(page, "Clip").filter({ hasText: "by its graph" }).selectOption("wave");
  await open(
    page,
    pictureFile("blank.png", () => 200),
  );
  await alertOf(page, "blank.png:");

  await goTo(page, "Robot");
  await goTo(page, "AR");
  await reload(page);
  await shows(page, "picture", "found");
  await figure(page, "tiles.png").waitFor();
  assert.equal(await figure(page, "Clip").inputValue(), "wave");
});

test("a camera that waits shows no readings, and stays shut if the page is left", async (context) => {
  const page = await studioAt(context, "#ar");
  await shows(page, "picture", "found");
  await page.evaluate(() => {
    const { navigator, document } = globalThis;
    globalThis.streams = [];
    const asked = new Promise((allow) => (globalThis.allow = allow));
    navigator.mediaDevices.getUserMedia = async () => {
      const stream = document.createElement("canvas").captureStream();
      globalThis.streams.push(stream);
      await asked;
      return stream;
    };
  });
  await press(page, "Start camera");
  await page.getByText("Waiting for the camera").waitFor();
  assert.equal(await figure(page, "picture").textContent(), "–");
  assert.equal(await figure(page, "matching").textContent(), "–");

  await goTo(page, "Robot");
  await page.evaluate("allow()");
  await page.waitForFunction(() => globalThis.streams.every(({ active }) => !active));
  await page.getByText(/(?<!0\.00) m so far/).waitFor();
  assert.equal(await page.evaluate("streams.length"), 1);
  assert.equal(await page.locator("video").count(), 0);
});
