// FBX as Tarsus reads it through ufbx, against three.js's own reader.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { Buffer } from "node:buffer";
import { basename, join } from "node:path";
import process from "node:process";
import { createRequire } from "node:module";
import { pathToFileURL, URL } from "node:url";
import { test } from "node:test";
import { Box3, LoadingManager, Texture, Vector3 } from "three";

import { playing } from "./reference.js";
import { corpus, tarsus } from "./tarsus.js";

const ALLOWED_MM = 0.1;
const SHELL = 0.03;
const CLIPS_PER_FILE = process.env.TARSUS_EVERY_FRAME ? Infinity : 3;

// The loader asks the window for the shape of its cameras.
globalThis.window = { innerWidth: 1, innerHeight: 1 };

/**
 * Where one axis of a position has a key and another has none, three.js repeats that axis's last
 * value, though the curve goes on. This makes it interpolate, as it does for rotations.
 */
async function mendedLoader() {
  const require = createRequire(import.meta.url);
  const home = pathToFileURL(require.resolve("three/addons/loaders/FBXLoader.js"));
  const held = "this.getKeyframeTrackValues( times, curves, initialValue )";
  const source = readFileSync(home, "utf8");
  assert.ok(source.includes(held));
  const mended = source
    .replace(
      held,
      `times.flatMap((time) => [curves.x, curves.y, curves.z].map((curve, i) =>
      curve ? this.sampleCurveValue(curve, time, initialValue[i]) : initialValue[i]))`,
    )
    .replace("from 'three'", `from '${new URL("../../../build/three.module.js", home)}'`)
    .replace(/from '(\.[^']+)'/g, (_, path) => `from '${new URL(path, home)}'`);
  return import(`data:text/javascript;base64,${Buffer.from(mended).toString("base64")}`);
}
const { FBXLoader } = await mendedLoader();

const folder = corpus("fbx");
const files = [
  // three.js draws straight lines through that one's sparse cubic curves. ufbx judges it instead.
  ...readdirSync(folder)
    .filter((name) => name !== "pab_locomotions.fbx")
    .map((name) => join(folder, name)),
  ...["huesitos", "animation_with_skeleton"]
    .map((name) => `/usr/share/assimp/models/FBX/${name}.fbx`)
    .filter(existsSync),
];

function loadFbx(path, unit) {
  const noTextures = { setPath() {}, load: () => new Texture() };
  const loader = new FBXLoader(new LoadingManager().addHandler(/./, noTextures));
  const root = loader.parse(new Uint8Array(readFileSync(path)).buffer, "");
  root.scale.setScalar(unit);
  const objects = [];
  root.traverse((object) => objects.push(object));
  const bones = objects.filter((object) => object.isBone);
  const meshes = objects.filter((object) => object.isMesh);
  // Tracks find their object by name, and a mesh may have its bone's.
  for (const mesh of meshes) if (bones.some(({ name }) => name === mesh.name)) mesh.name += "_mesh";
  const find = (name) => [...bones, ...objects].find((o) => o.userData.originalName === name);
  return { root, bones, meshes, find };
}

/** Millimetres between two matrices' origins, or between points along their axes. Tarsus scales
 * lengths by the unit, and three.js its root. */
function distance(ours, theirs, unit) {
  const points = [0, 4, 8].map((axis) => {
    const along = SHELL / Math.hypot(...theirs.slice(axis, axis + 3));
    return [0, 1, 2].map(
      (i) => ours[12 + i] - theirs[12 + i] + along * (ours[axis + i] * unit - theirs[axis + i]),
    );
  });
  return 1000 * Math.max(...points.map((point) => Math.hypot(...point)));
}

/** The two order and join their vertices differently, so this compares the boxes around them. */
function meshDistance(vertices, meshes) {
  const ours = new Box3().setFromArray(vertices.flat());
  const theirs = new Box3();
  for (const mesh of meshes) {
    for (let i = 0; i < mesh.geometry.attributes.position.count; ++i) {
      theirs.expandByPoint(mesh.getVertexPosition(i, new Vector3()).applyMatrix4(mesh.matrixWorld));
    }
  }
  return (
    Math.max(ours.min.distanceTo(theirs.min), ours.max.distanceTo(theirs.max)) /
    theirs.getSize(new Vector3()).length()
  );
}

for (const path of files) {
  test(`${basename(path)} agrees with three.js at every key`, (context) => {
    const summary = tarsus("inspect", path);
    const model = loadFbx(path, summary.unit);
    const names = summary.joints.map(({ name }) => name);
    assert.deepEqual(
      names.filter((name) => !model.find(name)),
      [],
      "no joint is a helper",
    );
    assert.deepEqual(
      model.bones.filter((b) => !names.includes(b.userData.originalName)).map((b) => b.name),
      [],
    );

    let worst = 0;
    let worstMesh = 0;
    const compare = ({ matrices }) =>
      names.forEach((name, i) => {
        // three.js gives the target of a camera that camera's keys.
        if (name.endsWith(".Target")) return;
        worst = Math.max(
          worst,
          distance(matrices[i], model.find(name).matrixWorld.elements, summary.unit),
        );
      });
    const clips = model.root.animations.filter(({ tracks }) => tracks.length > 0);
    const stride = Math.max(1, Math.ceil(clips.length / CLIPS_PER_FILE));
    for (const clip of clips.filter((_, i) => i % stride === 0)) {
      const times = [...new Set(clip.tracks.flatMap((track) => [...track.times]))];
      const pose = (...options) => tarsus("pose", path, "--clip", clip.name, ...options).poses;
      playing(model, clip, (goTo) => {
        for (const ours of pose("--time", times.join())) {
          goTo(ours.time);
          compare(ours);
        }
        if (model.meshes.length === 0) return;
        goTo(times.at(-1));
        worstMesh = Math.max(
          worstMesh,
          meshDistance(pose("--time", times.at(-1), "--vertices")[0].vertices, model.meshes),
        );
      });
    }
    if (clips.length === 0) {
      model.root.updateMatrixWorld(true);
      const [rest] = tarsus("pose", path, "--time", "0", "--vertices").poses;
      compare(rest);
      worstMesh = meshDistance(rest.vertices, model.meshes);
    }
    context.diagnostic(
      `${basename(path)}: ${worst.toFixed(5)} mm; meshes ${worstMesh.toExponential(1)} of their size`,
    );
    assert.ok(worst <= ALLOWED_MM, `${worst} mm`);
    // three.js keeps only four weights for each vertex.
    assert.ok(worstMesh <= 1e-3, `the meshes are off by ${worstMesh} of their size`);
  });
}
