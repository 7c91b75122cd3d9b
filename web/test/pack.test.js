// What three.js makes of a packed file, beside what it makes of the source.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { after, test } from "node:test";
import { AnimationMixer, LoopOnce, MeshBasicMaterial, Vector3 } from "three";
import { MeshoptDecoder } from "three-r170/examples/jsm/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { pack } from "../dist/compressor/index.js";
import { corpus, golden, inProject, tarsus, withCorpus } from "./files.js";

const folder = mkdtempSync(join(tmpdir(), "pack-"));
after(() => rmSync(folder, { recursive: true }));
const scratch = (name) => join(folder, name);

/** By plain GLTFLoader, with the decoder of the oldest three.js that is supported. */
function load(path) {
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  loader.register(() => ({ name: "TARSUS_motion" }));
  loader.register(({ json }) => ({
    name: "without_browser",
    loadMaterial: async (index) =>
      new MeshBasicMaterial({ name: json.materials[index].name ?? "" }),
  }));
  return loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
}

function objectsOf({ scene }) {
  const objects = [];
  scene.traverse((object) => objects.push(object));
  return objects;
}

/** Some vertices of each mesh: where each is at each time of each clip, one after the other. */
function paths(gltf, clips, chosen) {
  const meshes = objectsOf(gltf).filter((object) => object.isMesh);
  const all = chosen.map((vertices) => vertices.map(() => []));
  for (const clip of clips) {
    const mixer = new AnimationMixer(gltf.scene);
    mixer.clipAction(clip).setLoop(LoopOnce).play();
    for (let step = 0; step < 7; ++step) {
      mixer.setTime((clip.duration * (step + 0.37)) / 7);
      gltf.scene.updateMatrixWorld(true);
      for (const [i, mesh] of meshes.entries()) {
        for (const [k, vertex] of chosen[i].entries())
          all[i][k].push(mesh.localToWorld(mesh.getVertexPosition(vertex, new Vector3())));
      }
    }
    mixer.stopAllAction();
  }
  return all;
}

/** The farthest that a vertex of the source is from the packed one that follows it best. */
function worstError(source, packed, clips) {
  const [ours, theirs] = [packed, source].map((gltf) =>
    objectsOf(gltf).flatMap((object) => (object.isMesh ? [object.geometry] : [])),
  );
  const at = (geometry, i) => new Vector3().fromBufferAttribute(geometry.attributes.position, i);
  const picked = theirs.map(({ index, attributes }) => {
    const count = (index ?? attributes.position).count;
    const corners = Array.from({ length: 60 }, (_, i) => Math.floor((i * count) / 60));
    return corners.map((corner) => index?.getX(corner) ?? corner);
  });
  // Packing reorders vertices, and several may lie at one place.
  const candidates = picked.map((vertices, i) => {
    const points = Array.from({ length: ours[i].attributes.position.count }, (_, k) =>
      at(ours[i], k),
    );
    return vertices.map((vertex) => {
      const point = at(theirs[i], vertex);
      const distances = points.map((other) => other.distanceTo(point));
      const least = distances.reduce((a, b) => Math.min(a, b));
      return [...distances.keys()].filter((k) => distances[k] === least);
    });
  });
  const wanted = paths(source, source.animations, picked);
  const got = paths(
    packed,
    clips,
    candidates.map((lists) => lists.flat()),
  );
  const apart = (a, b) => Math.max(...a.map((point, i) => point.distanceTo(b[i])));
  const errors = candidates.flatMap((lists, i) =>
    lists.map(({ length }, k) =>
      Math.min(...got[i].splice(0, length).map((path) => apart(path, wanted[i][k]))),
    ),
  );
  return Math.max(...errors);
}

function assertSameObjects(source, packed) {
  const facts = (object) => ({
    name: object.name,
    type: object.type,
    parent: object.parent?.name,
    userData: object.userData,
    material: object.material?.name,
    morphs: object.morphTargetDictionary,
    attributes: Object.keys(object.geometry?.attributes ?? {}).sort(),
    corners: (object.geometry?.index ?? object.geometry?.attributes.position)?.count,
  });
  assert.deepEqual(objectsOf(packed).map(facts), objectsOf(source).map(facts));
  const originals = objectsOf(source);
  objectsOf(packed).forEach((object, i) => {
    for (const part of ["position", "quaternion", "scale"]) {
      const [ours, theirs] = [object, originals[i]].map((one) => one[part].toArray());
      // What a single float's last bit is worth in the largest of them.
      const slack = 2 ** -23 * Math.max(...theirs.map(Math.abs));
      assert.ok(
        ours.every((number, k) => Math.abs(number - theirs[k]) <= slack),
        object.name,
      );
    }
  });
}

// The Fox is 155 units long, and the others are between 0.5 and 10 m.
const models = [
  ["Knight.glb", 1e-3],
  ["RobotExpressive.glb", 1e-3],
  ["m2m_dragon.glb", 1e-3],
  ["Fox.glb", 0.05],
];
for (const [name, bound] of models) {
  test(
    `${name} keeps its objects, and its vertices stay within the bound`,
    withCorpus,
    async () => {
      const report = JSON.parse(tarsus("pack", corpus(name), "-o", scratch(name), "--json"));
      tarsus("convert", scratch(name), "-o", scratch("back.glb"));
      const [source, packed, back] = await Promise.all(
        [corpus(name), scratch(name), scratch("back.glb")].map(load),
      );
      assertSameObjects(source, packed);
      const outline = (clip) => [clip.name, clip.duration, clip.tracks.map((t) => t.name).sort()];
      assert.deepEqual(back.animations.map(outline), source.animations.map(outline));

      assert.equal(report.error_bound, bound);
      assert.ok(report.mesh_error > 0 && report.mesh_error < 0.7 * bound);
      const error = worstError(source, packed, back.animations);
      assert.ok(error <= bound && error > bound / 4, `the worst vertex is ${error} off`);
    },
  );
}

test("an avatar keeps every index that its extension holds", withCorpus, async () => {
  const vrm = corpus("../vrm/Godette.vrm");
  tarsus("pack", vrm, "-o", scratch("avatar.vrm"));
  const [source, packed] = await Promise.all([vrm, scratch("avatar.vrm")].map(load));
  assertSameObjects(source, packed);
  for (const key of ["extensions", "materials", "textures"])
    assert.deepEqual(packed.parser.json[key], source.parser.json[key]);
});

const npx = (...words) =>
  spawnSync(process.execPath, [inProject("web/dist/compressor/cli.js"), ...words], {
    encoding: "utf8",
  });

const [mannequin, hero] = ["mannequin.tarsus", "hero.toml"].map((name) =>
  golden(`characters/${name}`),
);
for (const [what, words, options] of [
  ["an archive and its graph", [mannequin, "--graph", hero], {}],
  ["a GLB", [corpus("RobotExpressive.glb"), "--error", "2mm"], withCorpus],
  ["a glTF with a buffer beside it", [corpus("interpolation_test.gltf")], withCorpus],
  ["an FBX", [corpus("../fbx/quaternius_dolphin.fbx")], withCorpus],
]) {
  test(`npx packs ${what} to the bytes that the program gives`, options, () => {
    tarsus("pack", ...words, "-o", scratch("program.glb"));
    const { status, stderr } = npx("pack", ...words, "-o", scratch("npx.glb"));
    assert.equal(status, 0, stderr);
    assert.ok(readFileSync(scratch("npx.glb")).equals(readFileSync(scratch("program.glb"))));
  });
}

test("npx names what is wrong, and replaces no input", () => {
  writeFileSync(scratch("bad.glb"), "glTF");
  const bad = npx("pack", scratch("bad.glb"), "-o", scratch("none.glb"));
  assert.match(bad.stderr, /bad\.glb: the file is cut short/);
  assert.deepEqual([bad.status, existsSync(scratch("none.glb"))], [1, false]);
  const same = npx("pack", scratch("bad.glb"), "-o", scratch("bad.glb"));
  assert.match(same.stderr, /would replace an input/);
  assert.deepEqual([same.status, npx("pack", "--size").status], [2, 2]);
});

test("a page packs a model with a graph in JSON, and packs that again", async () => {
  const graph = Buffer.from(JSON.stringify({ state: [{ clip: "walk" }] }));
  const files = { "a.tarsus": readFileSync(mannequin), "graph.json": graph };
  const first = await pack(files, { inputs: ["a.tarsus"], graph: "graph.json", output: "b.glb" });
  const { report } = await pack(first.written, { inputs: ["b.glb"], output: "c.glb" });
  assert.equal(report.hasGraph, true);
  assert.match(report.notes.join(), /b\.glb: already compressed/);
});
