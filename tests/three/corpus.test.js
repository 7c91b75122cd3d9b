import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { Box3, Vector3 } from "three";

import { afterSteps, loadBvh, loadGltf, playing, withoutReplacedOffsets } from "./reference.js";
import { corpus, tarsus } from "./tarsus.js";

const ALLOWED_MM_PER_METRE = 0.01;
const KEY_TOLERANCE = 1e-5;
const TIMES_PER_RUN = 2000;
// Every frame takes two minutes: set TARSUS_EVERY_FRAME for that.
const FRAMES_PER_CLIP = process.env.TARSUS_EVERY_FRAME ? Number.MAX_SAFE_INTEGER : 100;

/** The longest side of the box around the joints, and no less than 10 cm. */
function sizeOf({ joints }) {
  const points = joints.map(({ object }) => object.getWorldPosition(new Vector3()));
  return Math.max(0.1, ...new Box3().setFromPoints(points).getSize(new Vector3()));
}

/** How far apart two matrices put their origin, and points `shell` along each of its axes. */
function distance(ours, theirs, shell) {
  const origin = [12, 13, 14].map((i) => ours[i] - theirs[i]);
  let worst = Math.hypot(...origin);
  for (const axis of [0, 4, 8]) {
    const along = shell / (Math.hypot(theirs[axis], theirs[axis + 1], theirs[axis + 2]) || 1);
    const offset = origin.map((d, i) => d + along * (ours[axis + i] - theirs[axis + i]));
    worst = Math.max(worst, Math.hypot(...offset));
  }
  return worst;
}

/** Frames spread over the clip, and a time in the gap before each, at fractions that vary. */
function timesIn({ duration, frames }) {
  const interval = duration / Math.max(frames - 1, 1);
  const stride = Math.ceil(frames / FRAMES_PER_CLIP);
  const chosen = Array.from({ length: frames }, (_, i) => i).filter(
    (i) => i < 2 || i % stride === 0 || i === frames - 1,
  );
  const fraction = (i) => 0.05 + 0.9 * ((i * 0.618034) % 1);
  return [
    ...chosen.map((i) => ({ where: "at", time: i * interval })),
    ...chosen.slice(1).map((i) => ({ where: "between", time: (i - fraction(i)) * interval })),
  ];
}

/** Raises `worst.at` and `worst.between` to the clip's disagreement in mm for each metre of rig. */
function compareClip(path, model, clip, summary, worst) {
  const size = sizeOf(model);
  const remaining = timesIn(summary);

  playing(model, clip, (goTo) => {
    while (remaining.length > 0) {
      const batch = remaining.splice(0, TIMES_PER_RUN);
      const times = batch.map(({ time }) => time).join();
      const { joints, tracks, poses } = tarsus(
        "pose",
        path,
        "--clip",
        summary.name,
        "--time",
        times,
      );
      assert.deepEqual(
        joints,
        model.joints.map(({ name }) => name),
      );

      batch.forEach(({ where, time }, index) => {
        const pose = poses[index];
        goTo(afterSteps(clip, time));
        model.joints.forEach(({ object }, i) => {
          const metres = distance(pose.matrices[i], object.matrixWorld.elements, size / 10);
          worst[where] = Math.max(worst[where], (1000 * metres) / size);
        });
        tracks.forEach((name, i) =>
          assert.ok(Math.abs(pose.tracks[i] - model.weights.get(name)()) < 1e-6, name),
        );
      });
    }
  });
}

for (const folder of ["bvh", "gltf"]) {
  for (const name of readdirSync(corpus(folder)).filter((n) => /\.(bvh|gltf|glb)$/.test(n))) {
    test(`${name} agrees with three.js`, async (context) => {
      const path = join(corpus(folder), name);
      const { unit, clips } = tarsus("inspect", path);
      const model =
        folder === "bvh"
          ? loadBvh(withoutReplacedOffsets(readFileSync(path, "utf8")), unit)
          : await loadGltf(path);
      assert.equal(clips.length, model.clips.length);

      const worst = { at: 0, between: 0 };
      clips.forEach((summary, i) => {
        assert.ok(Math.abs(summary.duration - model.clips[i].duration) < KEY_TOLERANCE);
        compareClip(path, model, model.clips[i], summary, worst);
      });
      const { at, between } = worst;
      const figures = `${at.toFixed(6)} mm/m at frames, ${between.toFixed(6)} between`;
      context.diagnostic(`${name}: ${figures}`);
      assert.ok(Math.max(at, between) <= ALLOWED_MM_PER_METRE, figures);
    });
  }
}
