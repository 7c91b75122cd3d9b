// The WebAssembly tracker in node.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { URL } from "node:url";
import { PictureTracker } from "../dist/ar/index.js";
import { collage, film, FOCAL, project, sway, toRgba } from "./ar/scene.js";

const CORNERS = [
  [-0.5, 0, -0.375],
  [0.5, 0, -0.375],
  [0.5, 0, 0.375],
  [-0.5, 0, 0.375],
];
const apart = (a, b) => Math.hypot(...a.map((value, i) => value - b[i]));

test("the right picture of two is followed, in metres, and the lens is learnt", async () => {
  const tracker = await PictureTracker.create();
  tracker.add(collage(2));
  const { positions, indices, ...learnt } = tracker.add(toRgba(collage(1)), 2);
  assert.deepEqual(learnt, { index: 1, width: 2, height: 1.5 });
  assert.deepEqual(new Set(positions.map(Math.abs)), new Set([1, 0, 0.75]));
  assert.equal(indices.length, 6);
  for (let frame = 0; frame < 6; frame++) {
    const pose = sway(frame / 30);
    const pixels = film(collage(1), pose);
    const { lens, sightings } = tracker.track(frame % 2 ? toRgba(pixels) : pixels, frame / 30);
    assert.equal(sightings[0], undefined);
    const { corners, cameraFromPicture: matrix } = sightings[1];
    CORNERS.forEach((corner, i) => assert.ok(apart(corners[i], project(pose, corner)) < 0.15));
    assert.ok(Math.abs(lens.focalX / FOCAL - 1) < 0.02, `the focal length is ${lens.focalX}`);
    assert.ok(
      apart(
        matrix.slice(12, 15),
        pose.origin.map((value) => 2 * value),
      ) < 0.06,
    );
    assert.ok(apart(matrix.slice(4, 7), pose.y) < 0.01);
  }
});

test("bad options and pixels are refused with the reason", async () => {
  await assert.rejects(PictureTracker.create({ fieldOfView: 60 }), /must be radians/);
  await assert.rejects(PictureTracker.create({ lens: { focalX: 500 } }), /a lens needs/);
  const tracker = await PictureTracker.create();
  const blank = { data: new Uint8Array(64 * 64), width: 64, height: 64 };
  assert.throws(() => tracker.add(blank), { code: "bad-input", message: /nothing to track/ });
  assert.throws(() => tracker.add(collage(1), NaN), /width must be more than 0/);
  assert.throws(() => tracker.track({ ...blank, width: 50 }, 0), /neither grey nor RGBA/);
  assert.throws(() => tracker.track(blank), /time is not a finite number/);
  tracker.dispose();
  assert.throws(() => tracker.track(blank, 0), /disposed/);
});

test("the module imports nothing", () => {
  const { Module } = globalThis.WebAssembly;
  assert.deepEqual(
    Module.imports(new Module(readFileSync(new URL("../dist/ar.wasm", import.meta.url)))),
    [],
  );
});
