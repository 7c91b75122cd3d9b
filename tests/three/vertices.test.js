// Tarsus's morphed and skinned vertices against three.js's, from each glTF file and its archive.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { Box3, Vector3 } from "three";

import { loadGltf, playing } from "./reference.js";
import { corpus, tarsus } from "./tarsus.js";

const ALLOWED_MM_PER_METRE = 0.01;
const CLIPS_PER_FILE = process.env.TARSUS_EVERY_FRAME ? Infinity : 3;
// Small files that between them have skinned meshes, rigid ones and morph targets.
const ALSO_COMPRESSED = ["Fox.glb", "RiggedFigure.glb", "RobotExpressive.glb"];

const folder = corpus("gltf");

function verticesOf(mesh) {
  return Array.from({ length: mesh.geometry.attributes.position.count }, (_, i) =>
    mesh.getVertexPosition(i, new Vector3()).applyMatrix4(mesh.matrixWorld),
  );
}

/** The longest side of the box around the meshes in the rest pose. */
function sizeOf({ root, meshes }) {
  root.updateMatrixWorld(true);
  return Math.max(...new Box3().setFromPoints(meshes.flatMap(verticesOf)).getSize(new Vector3()));
}

/** The farthest, in metres, that any vertex is from three.js's at a few frames of a few clips. */
function worstDistance(path, model) {
  const { clips } = tarsus("inspect", path);
  const stride = Math.max(1, Math.ceil(clips.length / CLIPS_PER_FILE));
  let worst = 0;
  for (let index = 0; index < clips.length; index += stride) {
    const { name, duration, frames } = clips[index];
    const times = [0.3, 0.8].map(
      (share) => (Math.round(share * (frames - 1)) * duration) / Math.max(frames - 1, 1),
    );
    const { poses } = tarsus("pose", path, "--clip", name, "--time", times.join(), "--vertices");
    playing(model, model.clips[index], (goTo) => {
      for (const { time, vertices } of poses) {
        goTo(time);
        assert.equal(vertices.length, model.meshes.length);
        model.meshes.map(verticesOf).forEach((theirs, mesh) => {
          assert.equal(vertices[mesh].length, 3 * theirs.length);
          theirs.forEach((vertex, i) => {
            const ours = new Vector3().fromArray(vertices[mesh], 3 * i);
            worst = Math.max(worst, vertex.distanceTo(ours));
          });
        });
      }
    });
  }
  return worst;
}

for (const name of readdirSync(folder).filter((file) => /\.(gltf|glb)$/.test(file))) {
  test(`the vertices of ${name} agree with three.js`, async (context) => {
    const path = join(folder, name);
    const model = await loadGltf(path);
    if (model.meshes.length === 0) return context.skip("it has no mesh");
    const size = sizeOf(model);
    const check = (file, label) => {
      const figure = (1000 * worstDistance(file, model)) / size;
      context.diagnostic(`${label}: ${figure.toFixed(6)} mm/m`);
      assert.ok(figure <= ALLOWED_MM_PER_METRE, `${label}: ${figure} mm/m`);
    };
    check(path, name);
    if (!ALSO_COMPRESSED.includes(name)) return;

    const scratch = mkdtempSync(join(tmpdir(), "tarsus-"));
    try {
      const archive = join(scratch, "out.tarsus");
      const error = `${(0.002 * size).toFixed(6)}mm`;
      const options = ["--error", error, "--shell", `${size / 2}m`, "--track-error", "0.00001"];
      tarsus("compress", path, "-o", archive, "--effort", "fast", ...options);
      check(archive, `${name}, compressed`);
    } finally {
      rmSync(scratch, { recursive: true });
    }
  });
}
