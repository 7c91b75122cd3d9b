// Sessions in Chromium, with a video as its camera.

import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { FOCAL, HEIGHT, PRINT_WIDTH, project, sway, WIDTH } from "./ar/scene.js";
import { afterFrames, assertHeadInRing, coloursOf, startStage, untilNoWorker } from "./ar/stage.js";

const { open, server } = await startStage();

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
    assert.equal(await page.evaluate("ar.checkSupport()?.reason"), where.host && "insecure");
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
    const page = await open(context, {
      file: "test/ar/aframe.html",
      permissions: ["camera", "accelerometer", "gyroscope", "magnetometer"],
    });
    await page.waitForFunction("window.target?.found");
    await afterFrames(page, 5);
    await assertHeadInRing(page);
    await page.mouse.click(300, 150);
    assert.ok(Math.hypot(...(await page.evaluate("tap"))) < PRINT_WIDTH / 4);
    // The ball inside the head was hidden, not missing.
    await page.evaluate("inner.object3D.scale.setScalar(3)");
    await afterFrames(page, 2);
    assert.ok((await coloursOf(page)).azure > 200);

    // The gyroscope holds it when the camera's frames turn blank.
    const cdp = await page.context().newCDPSession(page);
    await cdp.send("DeviceOrientation.setDeviceOrientationOverride", {
      alpha: 0,
      beta: 90,
      gamma: 0,
    });
    await afterFrames(page, 10);
    await page.evaluate("document.querySelector('video').srcObject.getTracks()[0].enabled = false");
    await page.waitForFunction("target.held");
    await afterFrames(page, 2);
    assert.ok((await coloursOf(page)).azure > 200);
    await page.evaluate("document.querySelector('a-scene').remove()");
    await untilNoWorker(page);
  },
);
