// What an element of a page looks like.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { PNG } from "pngjs";

const PATIENCE_MS = 30_000;

export const isClay = (r, g, b) => r > 150 && r > g + 20 && g > b + 25;
export const isSource = (r, g, b) => b > 180 && g > 160 && r < 140;
export const isGreen = (r, g, b) => g > 180 && r < 160 && b < 140;
export const isRed = (r, g, b) => r > 150 && g < r / 2 && b < r / 2;

export class Picture {
  constructor(png, place) {
    Object.assign(this, PNG.sync.read(Buffer.from(png)), { place });
  }

  /** The index of each pixel whose red, green and blue pass the test. */
  where(test) {
    const { data } = this;
    const found = [];
    for (let i = 0; i < data.length; i += 4)
      if (test(data[i], data[i + 1], data[i + 2], i)) found.push(i / 4);
    return found;
  }

  count(test) {
    return this.where(test).length;
  }

  changedFrom(other) {
    return this.count((red, green, blue, i) => Math.abs(red - other.data[i]) > 40);
  }

  /** In the page's coordinates. */
  centreOf(test) {
    const found = this.where(test);
    const mean = (part) => found.reduce((sum, i) => sum + part(i), 0) / found.length;
    const { place, width } = this;
    return { x: place.x + mean((i) => i % width), y: place.y + mean((i) => Math.floor(i / width)) };
  }
}

/** Looks again until the picture is as expected, since frames come slowly without a GPU. */
export async function picture(page, selector, isExpected = () => true) {
  for (const start = Date.now(); Date.now() - start < PATIENCE_MS;) {
    const clip = await page.locator(selector).boundingBox();
    const shot = new Picture(await page.screenshot({ clip }), clip);
    if (isExpected(shot)) return shot;
    await page.waitForTimeout(100);
  }
  return assert.fail(`${selector} never looked as expected: ${isExpected}`);
}
