// Chromium with a video as its camera, and the judge of what a page draws over it.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { launchBrowser } from "../browser.js";
import { serve } from "../server.js";
import { HEIGHT, RING_RADIUS, WIDTH } from "./scene.js";
import { swayingVideo } from "./video.js";

/** The server has the `folder` as /made. */
export async function startStage({ shift, flags = [] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "tarsus-ar-"));
  writeFileSync(join(folder, "camera.y4m"), swayingVideo(shift));
  const server = await serve({ aframe: process.env.AFRAME_DIST, made: folder });
  const browser = await launchBrowser(
    "--use-fake-device-for-media-stream",
    `--use-file-for-fake-video-capture=${join(folder, "camera.y4m")}`,
    "--host-resolver-rules=MAP insecure.test 127.0.0.1",
    ...flags,
  );
  after(async () => {
    await browser.close();
    server.close();
    rmSync(folder, { recursive: true });
  });

  async function open(context, { host = "127.0.0.1", file = "test/ar/page.html", ...more } = {}) {
    const viewport = { width: 600, height: 300 };
    const page = await browser.newPage({ permissions: ["camera"], viewport, ...more });
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    context.after(async () => {
      await page.close();
      assert.deepEqual(errors, []);
    });
    await page.goto(`http://${host}:${server.port}/${file}`);
    return page;
  }
  return { folder, open, server };
}

export async function afterFrames(page, count) {
  await page.waitForFunction(`window.frameCount >= ${(await page.evaluate("frameCount")) + count}`);
}

export async function untilNoWorker(page) {
  for (let tries = 0; tries < 200 && page.workers().length > 0; tries++) await setTimeout(25);
  assert.equal(page.workers().length, 0);
}

/** `image` is the page's expression for an image file; by default, a screenshot. */
export async function coloursOf(page, image) {
  image ??= `new Blob([Uint8Array.from(atob("${(await page.screenshot()).toString("base64")}"), (c) => c.charCodeAt(0))])`;
  return page.evaluate(`import("/test/ar/colours.js").then(async (m) => m.findColours(${image}))`);
}

export async function assertHeadInRing(page, image) {
  const { ring, head, azure, width, height } = await coloursOf(page, image);
  assert.deepEqual({ width, height }, page.viewportSize());
  assert.ok(head.pixels > 50, `the head has ${head.pixels} pixels`);
  assert.equal(azure, 0, "something that depth should hide is on show");
  // The picture moves by 5 to 10 pixels a frame, so a pose shown with another frame would fail.
  const error = Math.hypot(head.centre[0] - ring.centre[0], head.centre[1] - ring.centre[1]);
  assert.ok(error < 1.5, `the head is ${error} px from the ring's centre`);
  const covering = RING_RADIUS * Math.max(width / WIDTH, height / HEIGHT);
  for (const radius of ring.radii)
    assert.ok(Math.abs(radius / covering - 1) < 0.05, `radii ${ring.radii}`);
  return error;
}
