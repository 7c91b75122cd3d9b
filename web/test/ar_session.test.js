// Sessions in Chromium, with a video as its camera.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import jpeg from "jpeg-js";
import { serve } from "./server.js";
import { launchBrowser } from "./browser.js";
import { inProject } from "./files.js";
import { picture } from "./pixels.js";
import {
  collage,
  toRgba,
  FOCAL,
  HEIGHT,
  PRINT_WIDTH,
  project,
  RING_RADIUS,
  sway,
  WIDTH,
} from "./ar/scene.js";
import { swayingVideo } from "./ar/video.js";

const folder = mkdtempSync(join(tmpdir(), "tarsus-ar-"));
writeFileSync(join(folder, "camera.y4m"), swayingVideo());
const server = await serve({ aframe: process.env.AFRAME_DIST, manual: folder });
const browser = await launchBrowser(
  "--use-fake-device-for-media-stream",
  `--use-file-for-fake-video-capture=${join(folder, "camera.y4m")}`,
  "--host-resolver-rules=MAP insecure.test 127.0.0.1",
);
after(async () => {
  await browser.close();
  server.close();
  rmSync(folder, { recursive: true });
});

async function open(
  context,
  { host = "127.0.0.1", file = "test/ar/page.html", permissions = ["camera"] } = {},
) {
  const page = await browser.newPage({ permissions, viewport: { width: 600, height: 300 } });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  context.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(`http://${host}:${server.port}/${file}`);
  return page;
}

async function afterFrames(page, count) {
  await page.waitForFunction(`window.frameCount >= ${(await page.evaluate("frameCount")) + count}`);
}

async function untilNoWorker(page) {
  for (let tries = 0; tries < 200 && page.workers().length > 0; tries++) await setTimeout(25);
  assert.equal(page.workers().length, 0);
}

/** `image` is the page's expression for an image file; by default, a screenshot. */
async function assertHeadInRing(page, image) {
  image ??= `new Blob([Uint8Array.from(atob("${(await page.screenshot()).toString("base64")}"), (c) => c.charCodeAt(0))])`;
  const { ring, head, width, height } = await page.evaluate(
    `import("./colours.js").then(async (m) => m.findColours(${image}))`,
  );
  assert.deepEqual({ width, height }, page.viewportSize());
  assert.ok(head.pixels > 50, `the head has ${head.pixels} pixels`);
  // The picture moves by 5 to 10 pixels a frame, so a pose shown with another frame would fail.
  const error = Math.hypot(head.centre[0] - ring.centre[0], head.centre[1] - ring.centre[1]);
  assert.ok(error < 1.5, `the head is ${error} px from the ring's centre`);
  const covering = RING_RADIUS * Math.max(width / WIDTH, height / HEIGHT);
  for (const radius of ring.radii)
    assert.ok(Math.abs(radius / covering - 1) < 0.05, `radii ${ring.radii}`);
}

test("a figure is drawn where it stands in the camera's frames, however the box turns", async (context) => {
  const page = await open(context);
  await page.evaluate("start().then(addFigure)");
  await page.waitForFunction("target.found");
  await afterFrames(page, 5);
  await assertHeadInRing(page);
  await page.setViewportSize({ width: 320, height: 560 });
  await afterFrames(page, 2);
  await assertHeadInRing(page);
  await assertHeadInRing(page, "await session.snapshot()");

  const paused = await page.evaluate("session.pause(), frameCount");
  await setTimeout(200);
  assert.equal(await page.evaluate("frameCount"), paused);
  await page.evaluate("session.resume(), session.switchCamera()");
  await afterFrames(page, 3);
  await assertHeadInRing(page);
  assert.deepEqual(await page.evaluate("tracks.map((t) => t.readyState)"), ["ended", "live"]);

  await assert.rejects(
    page.evaluate("session.switchCamera({ deviceId: { exact: 'none' } })"),
    /No suitable camera/,
  );
  await afterFrames(page, 2);

  assert.equal(page.workers().length, 1);
  await page.evaluate("session.stop()");
  await untilNoWorker(page);
  assert.ok(await page.evaluate("tracks.every((t) => t.readyState === 'ended')"));
  assert.equal(await page.innerHTML("#box"), "");
  assert.deepEqual(await page.evaluate("events.slice(-2)"), ["lost", "stop"]);
});

test("on a canvas, a picture is found, tapped and lost, by a package from another origin", async (context) => {
  const page = await open(context);
  const lens = { focalX: FOCAL, focalY: FOCAL, centreX: WIDTH / 2, centreY: HEIGHT / 2 };
  await page.evaluate(`show(2), import("http://localhost:${server.port}/dist/ar/index.js").then(({ Session }) =>
    start({ source: canvas, debug: true, resolution: 480, lens: ${JSON.stringify(lens)} }, Session))`);
  await page.getByText("Point the camera at the picture").waitFor();
  await page.evaluate("show(1)");
  await page.getByText(/picture 0: \d+ patches/).waitFor();
  assert.ok(await page.locator(".tarsus-ar-prompt").isHidden());

  // The box is 600 x 300, so it shows the frame's whole width and the middle of its height.
  const spot = [0.3, 0, -0.2];
  const [x, y] = project(sway(0), spot);
  await page.mouse.click((x * 600) / WIDTH, 150 + ((y - HEIGHT / 2) * 600) / WIDTH);
  const { point, inside } = await page.evaluate("tap");
  assert.ok(
    inside && Math.hypot(...point.map((value, i) => value - spot[i] * PRINT_WIDTH)) < 0.0015,
    `${point}`,
  );
  await page.mouse.click(10, 290);
  assert.equal(await page.evaluate("tap.inside"), false);

  await page.evaluate("show(2)");
  await page.waitForFunction("!target.found");
  assert.deepEqual(await page.evaluate("events"), ["found", "lost"]);
  await assert.rejects(
    page.evaluate("session.addTarget('page.html')"),
    /page.html: this is not an image/,
  );
  await assert.rejects(
    page.evaluate("session.addTarget('none.png')"),
    /none.png: the server answered 404/,
  );
  await assert.rejects(
    page.evaluate("session.addTarget(new ImageData(64, 64), { name: 'blank' })"),
    /blank: there is nothing to track/,
  );

  await page.evaluate(`session.stop(), show(1), (window.source = document.createElement("video")),
    Object.assign(source, { srcObject: canvas.captureStream(), muted: true }).play(), start({ source })`);
  await page.waitForFunction("target.found");
});

test("a refused camera and an insecure page each say so, and leave nothing behind", async (context) => {
  for (const [where, message] of [
    [{}, /The camera was refused/],
    [{ host: "insecure.test" }, /over HTTPS/],
  ]) {
    const page = await open(context, { ...where, permissions: [] });
    await assert.rejects(page.evaluate("start()"), message);
    assert.equal(await page.innerHTML("#box"), "");
    await untilNoWorker(page);
  }
});

const withAFrame = {
  skip: !process.env.AFRAME_DIST && "AFRAME_DIST does not name A-Frame's dist folder",
};

test(
  "an A-Frame entity stands on the picture, until its scene is removed",
  withAFrame,
  async (context) => {
    const page = await open(context, { file: "test/ar/aframe.html" });
    await page.waitForFunction("window.target?.found");
    await afterFrames(page, 5);
    await assertHeadInRing(page);
    await page.mouse.click(300, 150);
    assert.ok(Math.hypot(...(await page.evaluate("tap"))) < PRINT_WIDTH / 4);
    await page.evaluate("document.querySelector('a-scene').remove()");
    await untilNoWorker(page);
  },
);

/** Opens a page beside a poster.jpg, whose body is made from the blocks of docs/ar-web.md. */
function openManual(context, bodyOf) {
  const text = readFileSync(inProject("docs/ar-web.md"), "utf8");
  const blocks = [...text.matchAll(/```(?:js|html)\n(.*?)```/gs)].map(([, code]) => code);
  assert.equal(blocks.length, 3);
  const imports = {
    three: "/node_modules/three/build/three.module.js",
    "tarsus-motion/ar": "/dist/ar/index.js",
    "tarsus-motion/ar/three": "/dist/ar/three.js",
    "tarsus-motion/ar/aframe": "/dist/ar/aframe.js",
  };
  const map = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
  writeFileSync(join(folder, "index.html"), `<!doctype html>${map}<body>${bodyOf(blocks)}`);
  writeFileSync(join(folder, "poster.jpg"), jpeg.encode(toRgba(collage(1)), 90).data);
  return open(context, { file: "manual/index.html" });
}

test("the manual's example for three.js draws its character on the poster", async (context) => {
  const page = await openManual(
    context,
    ([code]) => `<div id="container" style="height: 280px"></div><script type="module">
      import * as THREE from "three";
      const scene = new THREE.Scene();
      const material = new THREE.MeshBasicMaterial({ color: "magenta" });
      const character = new THREE.Mesh(new THREE.SphereGeometry(0.02), material);
      ${code}</script>`,
  );
  await picture(page, "#container", (shot) => shot.count((r, g) => r > g + 150) > 200);
});

test("the manual's example for A-Frame finds the poster", withAFrame, async (context) => {
  const page = await openManual(
    context,
    ([, code, html]) => `<script src="/aframe/aframe-master.min.js"></script><script type="module">
      ${code}
      document.addEventListener("picture-found", () => (window.found = true));
      document.body.innerHTML = ${JSON.stringify(html)};</script>`,
  );
  await page.waitForFunction("window.found");
});
