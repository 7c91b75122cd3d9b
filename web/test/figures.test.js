// The studio's figures, without a browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath, URL } from "node:url";
import { Vector3 } from "three";
import { runnerImport } from "vite";
import { Scene } from "../dist/compressor/index.js";
import { corpus, withCorpus } from "./files.js";

const inStudio = async (name) =>
  (await runnerImport(fileURLToPath(new URL(`../studio/src/figures/${name}.ts`, import.meta.url))))
    .module;
const [{ Model }, { loadLook }] = await Promise.all(["model", "look"].map(inStudio));

test("a dual quaternion skin is where Maya puts it, wherever it stands", withCorpus, async () => {
  const path = (ending) => corpus(`../fbx-features/maya_dual_quaternion${ending}`);
  const scene = await Scene.open(readFileSync(path("_7500_ascii.fbx")));
  const mayas = [...readFileSync(path(".obj"), "utf8").matchAll(/^v (\S+) (\S+) (\S+)/gm)].map(
    (row) => new Vector3(...row.slice(1).map(Number)).multiplyScalar(0.01),
  );
  const [mesh] = scene.meshes();
  const look = await loadLook(scene.toGlb(), [mesh]);
  const verticesWith = (dualWeight) => {
    if (dualWeight !== undefined) mesh.dualWeights.fill(dualWeight);
    const model = new Model(scene.joints, look);
    model.position.set(1, 2, 3);
    model.rotation.set(0.5, 2, 1);
    model.scale.setScalar(3);
    model.updateMatrixWorld();
    const drawn = model.getObjectsByProperty("isMesh", true).find(({ visible }) => visible);
    return Array.from({ length: mesh.positions.length / 3 }, (_, vertex) =>
      drawn.getVertexPosition(vertex, new Vector3()),
    );
  };
  const offMayas = (vertices) =>
    Math.max(...vertices.map((at) => Math.min(...mayas.map((own) => own.distanceTo(at)))));

  const [dual, linear] = [verticesWith(), verticesWith(0)];
  assert.ok(offMayas(dual) < 1e-6, `${offMayas(dual)} m`);
  assert.ok(offMayas(linear) > 1e-4, "this file does not tell the two apart");
  verticesWith(0.25).forEach((at, i) => {
    assert.ok(at.distanceTo(linear[i].lerp(dual[i], 0.25)) < 1e-6);
  });
});
