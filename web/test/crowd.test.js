// The crowd against three.js's own, on the same models.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Archive, Graph } from "tarsus-motion";
import { Crowd, nameNodes } from "tarsus-motion/three";
import {
  AnimationMixer,
  Box3,
  Group,
  PerspectiveCamera,
  Raycaster,
  Triangle,
  Vector3,
} from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { compressed, loadModel, packed, withCorpus } from "./files.js";

const loaded = new Map();

async function load(name) {
  if (!loaded.has(name)) {
    const gltf = await loadModel(name);
    nameNodes(gltf);
    // three.js binds an unnamed node by its uuid, which a clone does not keep.
    gltf.scene.traverse((object) => (object.name ||= object.uuid));
    loaded.set(name, { ...gltf, archive: await Archive.open(compressed(name)) });
  }
  return loaded.get(name);
}

async function knights() {
  const { scene, animations, archive } = await load("Knight.glb");
  const graph = new Graph(archive, { state: { clip: "Cheer", root_motion: false } });
  const crowd = new Crowd(scene, graph, { capacity: 4 });
  const model = clone(scene);
  const mixer = new AnimationMixer(model);
  mixer.clipAction(animations.find(({ name }) => name === "Cheer")).play();
  mixer.update(0.5);
  const placed = new Group().add(model).translateX(5).rotateY(1);
  placed.updateMatrixWorld(true);
  return { crowd, placed };
}

test(
  "a ray meets a figure of a crowd where it meets three.js's skinned model",
  withCorpus,
  async () => {
    const { crowd, placed } = await knights();
    crowd.addFigure();
    const figure = crowd.addFigure().place(5, 0, 0, 1);
    crowd.update(0.5);
    assert.equal(crowd.children.length, 15);
    let hits = 0;
    for (let i = 0; i < 60; i++) {
      const raycaster = new Raycaster(
        new Vector3(4 + (i % 6) * 0.4, 0.1 + Math.floor(i / 6) * 0.25, 9),
        new Vector3(0, 0, -1),
      );
      const [ours] = raycaster.intersectObject(crowd);
      const [theirs] = raycaster.intersectObject(placed);
      assert.equal(!ours, !theirs);
      if (!ours) continue;
      assert.equal(ours.figure, figure);
      assert.ok(Math.abs(ours.distance - theirs.distance) < 2e-3);
      hits++;
    }
    assert.ok(hits > 15);
  },
);

test("a figure is drawn while any of its animated skin is in view", withCorpus, async () => {
  const { crowd, placed } = await knights();
  crowd.addFigure().place(5, 0, 0, 1).skip(0.5);
  const top = new Box3().setFromObject(placed, true).max.y;
  const drawnFrom = (height) => {
    const camera = new PerspectiveCamera(0.1, 500);
    camera.position.set(5, height, 9);
    crowd.update(0, camera);
    return crowd.drawn;
  };
  assert.deepEqual([drawnFrom(top - 0.02), drawnFrom(top + 0.6)], [1, 0]);
});

test("figures within the margin are drawn, and are not in view", withCorpus, async () => {
  const { crowd } = await knights();
  for (const x of [0, 9, 30]) crowd.addFigure().place(x, 0, -10);
  crowd.addFigure().place(0, 0, 10);
  crowd.cullMargin = 5;
  crowd.update(0, new PerspectiveCamera(50));
  assert.deepEqual([crowd.inView, crowd.drawn], [1, 2]);
  crowd.update(0);
  assert.deepEqual([crowd.inView, crowd.drawn], [4, 4]);
});

test("a figure's morph targets follow its clips, or what it is given", withCorpus, async () => {
  const { scene, animations, archive } = await load("../../cases/files/morph.gltf");
  const graph = new Graph(archive, { state: { clip: archive.clips[0].name, root_motion: false } });
  const [crowd, model] = [new Crowd(scene, graph, { capacity: 1 }), clone(scene)];
  const mesh = model.getObjectByProperty("isMesh", true);
  const [figure, mixer] = [crowd.addFigure(), new AnimationMixer(model)];
  const assertSameSurface = () => {
    model.updateMatrixWorld();
    const corners = [0, 1, 2].map((i) =>
      mesh.localToWorld(mesh.getVertexPosition(i, new Vector3())),
    );
    const triangle = new Triangle(...corners);
    const normal = triangle.getNormal(new Vector3());
    for (const corner of corners) {
      const aim = triangle.getMidpoint(new Vector3()).lerp(corner, 0.95);
      const [hit] = new Raycaster(aim.add(normal), normal.clone().negate()).intersectObject(crowd);
      assert.ok(Math.abs(hit.distance - 1) < 2e-3);
    }
  };
  mixer.clipAction(animations[0]).play();
  for (const side of [mixer, crowd]) side.update(0.6 * animations[0].duration);
  assert.ok(mesh.morphTargetInfluences[0] > 0.1);
  assertSameSurface();
  crowd.morph(figure, Object.keys(mesh.morphTargetDictionary)[0], 1);
  mesh.morphTargetInfluences[0] = 1;
  assertSameSurface();
});

test(
  "a crowd of a packed model with unnamed nodes has that model's scale",
  withCorpus,
  async () => {
    const gltf = await loadModel(packed("box_animated.gltf"));
    gltf.scene.scale.setScalar(0.4);
    const archive = await Archive.open(gltf);
    const crowd = new Crowd(
      gltf.scene,
      new Graph(archive, { state: { clip: archive.clips[0].name } }),
      { capacity: 1 },
    );
    assert.deepEqual([crowd.unbound, crowd.scale.y], [[], 0.4]);
  },
);
