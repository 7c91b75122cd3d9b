// Sessions, as far as a page can test them by itself. Its camera films a canvas.

/* global AbortController, document, Event, KeyboardEvent, navigator, performance, setTimeout, window */

import assert from "node:assert/strict";
import { test } from "node:test";
import * as ar from "../../dist/ar/index.js";
import { Shrinker } from "../../dist/ar/shrink.js";
import { findColours } from "./colours.js";
import "./page.js";
import { HEAD, project, sway } from "./scene.js";

const { addFigure, filmCanvas, imageOf, setHidden, show, start, tracks } = window;
const box = document.getElementById("box");
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const video = () => box.querySelector("video");
const states = () => tracks.map(({ readyState }) => readyState);

async function until(isSo) {
  for (const from = performance.now(); !isSo(); await sleep(20))
    assert.ok(performance.now() - from < 30_000, `never so: ${isSo}`);
}

/** Frames are coming, and are new. */
async function assertLive() {
  await until(() => window.target.found);
  show(2);
  await until(() => !window.target.found);
  show(1);
  await until(() => window.target.found);
}

function endCamera() {
  tracks.at(-1).stop();
  tracks.at(-1).dispatchEvent(new Event("ended"));
}

function sessionTest(name, run) {
  test(name, async (context) => {
    tracks.length = 0;
    show(1);
    filmCanvas("environment");
    try {
      await run(context);
    } finally {
      window.session?.stop();
      setHidden(false);
    }
    await until(() => !states().includes("live"));
    assert.equal(box.innerHTML, "");
  });
}

async function assertHeadInPlace(context) {
  await until(() => window.target.found);
  const count = window.frameCount;
  await until(() => window.frameCount > count + 5);
  const { head, width } = await findColours(await window.session.snapshot());
  const [x, y] = project(sway(0), HEAD).map((value) => (value * width) / 640);
  const error = Math.hypot(head.centre[0] - x, head.centre[1] - y);
  context.diagnostic(`the head is ${error.toFixed(2)} px from its place`);
  assert.ok(error < 1.5, `the head is at ${head.centre}, not ${[x, y]}`);
}

sessionTest("a figure stands on the picture of a camera", async (context) => {
  assert.equal(ar.checkSupport(), undefined);
  await start();
  await assertLive();
  await addFigure();
  await assertHeadInPlace(context);
});

test("an image is made smaller without aliasing", async (context) => {
  // White noise of ±127.5. The mean of n × n pixels spreads by 1 / n of that.
  let seed = 1;
  const data = new Uint8Array(1440 * 720).map(
    () => ((seed = (seed * 48271) % 2147483647) > 2 ** 30) * 255,
  );
  const bitmap = await window.createImageBitmap(imageOf({ data, width: 1440 }));
  const shrinker = new Shrinker();
  for (const n of [6, 3, 2]) {
    const reds = shrinker.shrink(bitmap, 1440 / n, 720 / n).data.filter((_, i) => i % 4 === 0);
    const spread = Math.sqrt(reds.reduce((sum, red) => sum + (red - 127.5) ** 2, 0) / reds.length);
    context.diagnostic(`by ${n}: ${spread.toFixed(1)}`);
    assert.ok(Math.abs((spread * n) / 127.5 - 1) < 0.25, `by ${n}, it spreads by ${spread}`);
  }
});

sessionTest("a hold takes the sensor's reading from when its frame was taken", async () => {
  await start();
  await until(() => window.target.found);
  const { session, target } = window;
  session.pause();
  // Only a driver can give a real sensor's permission.
  if (window.DeviceOrientationEvent) window.DeviceOrientationEvent.requestPermission = undefined;
  const gyroscope = new ar.Gyroscope(session);
  await sleep(0);
  // Upright, and turning left through north at 200° a second.
  for (let timeStamp = 0; timeStamp <= 200; timeStamp += 20) {
    const event = Object.defineProperty(new Event("deviceorientation"), "timeStamp", {
      value: timeStamp,
    });
    window.dispatchEvent(
      Object.assign(event, { alpha: (345 + timeStamp / 5) % 360, beta: 90, gamma: 0 }),
    );
  }
  assert.equal(gyroscope.state, "on");
  Object.defineProperty(window, "orientation", { value: 0, configurable: true });
  const bearingAt = (frameTime) => {
    Object.assign(session, { frameTime }).emit("frame", session);
    return (
      (Math.atan2(target.cameraFromPicture[12], -target.cameraFromPicture[14]) * 180) / Math.PI
    );
  };
  const seen = bearingAt(0.01);
  target.update(undefined);
  assert.ok(Math.abs(bearingAt(0.067) - seen - 11.4) < 0.01);
});

if (window.location.search === "?camera") {
  sessionTest("the browser's own fake camera gives frames", async () => {
    filmCanvas(undefined);
    await start();
    await window.session.switchCamera();
    const count = window.frameCount;
    await until(() => window.frameCount > count + 5);
    assert.deepEqual(states(), ["ended", "live"]);
  });
}

sessionTest("a video that the browser paused plays again", async () => {
  await start();
  setHidden(true);
  video().pause();
  await sleep(100);
  assert.ok(video().paused);
  setHidden(false);
  await assertLive();
  // As for a telephone call, which leaves the page on show.
  video().pause();
  await assertLive();
  assert.deepEqual(states(), ["live"]);
});

sessionTest("the page's own video plays again only if it was playing", async () => {
  const source = Object.assign(document.createElement("video"), { muted: true });
  source.srcObject = await navigator.mediaDevices.getUserMedia({ video: true });
  await source.play();
  await start({ source });
  for (const wasPlaying of [true, false]) {
    if (!wasPlaying) source.pause();
    setHidden(true);
    source.pause();
    setHidden(false);
    assert.equal(source.paused, !wasPlaying);
  }
  window.session.stop();
  assert.deepEqual(states(), ["live"]);
  tracks[0].stop();
});

sessionTest("a camera that is ended or left muted in the background is opened again", async () => {
  await start();
  setHidden(true);
  endCamera();
  await sleep(100);
  assert.deepEqual(states(), ["ended"]);
  setHidden(false);
  await assertLive();

  setHidden(true);
  Object.defineProperty(tracks[1], "muted", { value: true }).dispatchEvent(new Event("mute"));
  setHidden(false);
  await until(() => tracks.length === 3);
  await assertLive();
  assert.deepEqual(states(), ["ended", "ended", "live"]);
});

sessionTest("a camera that the visitor muted stays so", async () => {
  await start();
  Object.defineProperty(tracks[0], "muted", { value: true }).dispatchEvent(new Event("mute"));
  await sleep(1700);
  setHidden(true);
  setHidden(false);
  await sleep(1700);
  assert.deepEqual(states(), ["live"]);
});

sessionTest("a camera that ends in view, or cannot be had again, stops the session", async () => {
  for (const reason of ["ended", "refused"]) {
    await start();
    const heard = [];
    window.session.on("error", (error) => heard.push(error.reason));
    window.gate = () => Promise.reject({ name: "NotAllowedError" });
    if (reason === "refused") setHidden(true);
    endCamera();
    setHidden(false);
    await until(() => window.session.state === "stopped");
    assert.deepEqual(heard, [reason]);
    window.gate = undefined;
  }
});

sessionTest(
  "a stop does not wait for the visitor's answer, and a late camera is closed",
  async () => {
    let allow;
    const ask = () => (window.gate = () => new Promise((resolve) => (allow = resolve)));
    const allowLate = async (count) => {
      assert.equal(box.innerHTML, "");
      window.gate = undefined;
      allow();
      await until(() => tracks.length === count && !states().includes("live"));
    };
    const early = new AbortController();
    ask();
    const starting = start({ signal: early.signal });
    early.abort();
    await assert.rejects(starting, { name: "AbortError" });
    await allowLate(1);
    await assert.rejects(start({ signal: early.signal }), { name: "AbortError" });

    const late = new AbortController();
    await start({ signal: late.signal });
    ask();
    const switching = window.session.switchCamera("user");
    late.abort();
    await assert.rejects(switching, /has stopped/);
    await allowLate(3);
  },
);

sessionTest("frames that turn with the phone are followed", async () => {
  await start();
  await assertLive();
  const { cameraFromPicture: before } = window.target;
  show(1, true);
  // The camera's right is now its top.
  await until(() => {
    const { found, cameraFromPicture: after } = window.target;
    const turned = [0, 4, 8].flatMap((at) => [
      after[at + 1] - before[at],
      after[at] + before[at + 1],
    ]);
    return found && Math.hypot(...turned, after[14] / before[14] - 1) < 0.03;
  });
});

sessionTest("with no full screen, as on an iPhone, the container covers the window", async () => {
  await start();
  Object.defineProperty(document, "fullscreenEnabled", { value: undefined });
  const before = box.outerHTML.split(">")[0];
  for (const leave of [
    () => ar.exitFullscreen(window.session),
    () => window.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" })),
    () => window.session.stop(),
  ]) {
    await ar.enterFullscreen(window.session);
    const { x, y, width, height } = window.session.element.getBoundingClientRect();
    assert.deepEqual([x, y, width, height], [0, 0, window.innerWidth, window.innerHeight]);
    leave();
    assert.equal(ar.isFullscreen(window.session), false);
    assert.equal(box.outerHTML.split(">")[0], before);
  }
});

sessionTest("a browser that lacks something says so before it asks for the camera", async () => {
  for (const name of ["OffscreenCanvas", "WebAssembly"]) {
    const own = window[name];
    window[name] = undefined;
    const [fault, starting] = [ar.checkSupport(), start()];
    window[name] = own;
    assert.equal(fault.code, "unsupported");
    await assert.rejects(starting, /This browser cannot/);
  }
  assert.deepEqual(states(), []);
});
