// What `tarsus convert` writes, as the Khronos validator and three.js see it.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import process from "node:process";
import { after, test } from "node:test";
import { Box3, Vector3 } from "three";

import { contents, validated } from "./files.js";
import { afterSteps, loadBvh, loadGltf, playing, withoutReplacedOffsets } from "./reference.js";
import { corpus, tarsus } from "./tarsus.js";

const ALLOWED_MM_PER_METRE = 0.005;
const EVERY = Boolean(process.env.TARSUS_EVERY_FRAME);
// Between them: each rig's kind, textures, a missing one, morph targets, rigid parts and splines.
const USUAL =
  /C03_Run|cmu_02_01|cmudaz_jump|^Fox|RobotExp|interpolation|cesium|box_an|dolphin|pab_walk/;

const sources = ["bvh", "gltf", "fbx"].flatMap((kind) =>
  readdirSync(corpus(kind))
    .filter((name) => !name.endsWith(".bin") && (EVERY || USUAL.test(name)))
    .map((name) => join(corpus(kind), name)),
);
const scratch = mkdtempSync(join(tmpdir(), "tarsus-"));
after(() => rmSync(scratch, { recursive: true }));

const byName = (a, b) => a.name.localeCompare(b.name);

/** The most that a joint of `positions(frame)` is from the source's, in mm for each metre of rig. */
function drift({ poses }, positionsAt) {
  const at = (matrix) => new Vector3().fromArray(matrix, 12);
  const size = Math.max(
    0.1,
    ...new Box3().setFromPoints(poses[0].matrices.map(at)).getSize(new Vector3()),
  );
  let worst = 0;
  poses.forEach(({ time, matrices }, frame) => {
    positionsAt(time, frame).forEach((position, i) => {
      worst = Math.max(worst, position.distanceTo(at(matrices[i])));
    });
  });
  return (1000 * worst) / size;
}

/** Of the joints in the source's order. Names may repeat, but no joint changes place with its twin. */
function inSourceOrder(names, ownNames, items) {
  const left = ownNames.map((name, i) => ({ name, item: items[i] }));
  return names.map(
    (name) =>
      left.splice(
        left.findIndex((entry) => entry.name === name),
        1,
      )[0].item,
  );
}

/** `stored` gives the time at which the file has a frame's key. */
function driftInThree(original, model, clip, stored = (time) => time) {
  const objects = inSourceOrder(
    original.joints,
    model.joints.map(({ name }) => name),
    model.joints.map(({ object }) => object),
  );
  let figure;
  playing(model, clip, (goTo) => {
    figure = drift(original, (time) => {
      goTo(afterSteps(clip, stored(time)));
      return objects.map((object) => object.getWorldPosition(new Vector3()));
    });
  });
  return figure;
}

function driftOnReturn(original, path, ...options) {
  const { joints, poses } = tarsus("pose", path, "--all-frames", ...options);
  assert.equal(poses.length, original.poses.length);
  return drift(original, (_, frame) =>
    inSourceOrder(original.joints, joints, poses[frame].matrices).map((m) =>
      new Vector3().fromArray(m, 12),
    ),
  );
}

for (const source of sources) {
  const name = basename(source);
  const check = (context, figures) => {
    context.diagnostic(`${name}: ${figures.map((figure) => figure.toFixed(6)).join(", ")} mm/m`);
    assert.ok(Math.max(...figures) <= ALLOWED_MM_PER_METRE, figures.join());
  };

  test(`${name} as GLB is valid, moves the same and keeps its looks`, async (context) => {
    const path = join(scratch, "out.glb");
    tarsus("convert", source, "-o", path);
    await validated(path);
    const [before, later] = [source, path].map((file) => tarsus("inspect", file));
    assert.deepEqual(later.joints, before.joints);
    // Meshes are listed in the order of their nodes, and a new glTF has its joints first.
    assert.deepEqual(...[later, before].map(({ meshes }) => meshes.toSorted(byName)));
    assert.deepEqual(
      ...[later, before].map(({ clips }) => clips.map((c) => [c.name, c.frames, c.tracks.sort()])),
    );

    if (/\.(glb|gltf)$/.test(name)) {
      const [theirs, ours] = [source, path].map(contents);
      for (const key of ["materials", "textures", "samplers", "cameras"])
        assert.deepEqual(ours.json[key] ?? [], theirs.json[key] ?? []);
      assert.equal(ours.json.meshes?.length, theirs.json.meshes?.length);
      if (theirs.images) assert.deepEqual(ours.images, theirs.images);
    }
    if (before.clips.length === 0) return;
    const original = tarsus("pose", source, "--all-frames");
    const model = await loadGltf(path);
    // glTF's key times are floats, which are some microseconds apart after half a minute.
    const inThree = driftInThree(original, model, model.clips[0], Math.fround);
    check(context, [driftOnReturn(original, path), inThree]);
  });

  test(`${name} as BVH moves the same`, (context) => {
    if (tarsus("inspect", source).clips.length === 0) return context.skip("it has no clip");
    const path = join(scratch, "out.bvh");
    const { unit } = tarsus("convert", source, "-o", path, "--order", "yzx");
    const { duration, frames } = tarsus("inspect", path, "--unit", unit).clips[0];
    const times = Array.from(
      { length: frames },
      (_, i) => (i * duration) / Math.max(frames - 1, 1),
    );
    const isEven = tarsus("inspect", source).clips[0].frames === frames;
    const original = tarsus(
      "pose",
      source,
      ...(isEven ? ["--all-frames"] : ["--time", times.join()]),
    );
    const figures = [driftOnReturn(original, path, "--unit", unit)];
    // three.js reads one root, and a name only to its first space.
    const text = readFileSync(path, "utf8");
    if (text.split("ROOT").length === 2 && !original.joints.some((joint) => joint.includes(" "))) {
      const model = loadBvh(withoutReplacedOffsets(text), unit);
      figures.push(driftInThree(original, model, model.clips[0]));
    }
    check(context, figures);
  });
}

test("edited files, archives and a robot's walk are valid, with their meshes", async () => {
  const fox = join(corpus("gltf"), "Fox.glb");
  const [path, archive] = ["out.gltf", "walk.tarsus"].map((name) => join(scratch, name));
  const walk = ["robot", "walk", "hexapod", "--speed", "5cm/s", "--seconds", "1", "-o"];
  tarsus(...walk, archive);
  for (const command of [
    [
      "convert",
      fox,
      "--from",
      "0.1",
      "--loop",
      "--in-place",
      "--out-up",
      "z",
      "--flip",
      "x",
      "--scale",
      "0.01",
      "-o",
    ],
    [
      "convert",
      join(corpus("gltf"), "interpolation_test.gltf"),
      "--from",
      "0.2",
      "--to",
      "1.1",
      "-o",
    ],
    ["convert", archive, "-o"],
    walk,
  ]) {
    tarsus(...command, path);
    const { totalTriangleCount, animationCount } = await validated(path);
    assert.ok(totalTriangleCount > 0 && animationCount > 0, command.join(" "));
  }
});
