// The crowd against three.js's own, on the same models.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Archive, Graph } from "tarsus-motion";
import { Character, Crowd, nameNodes } from "tarsus-motion/three";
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

/** Turned, scaled and moved in a group, which is scaled and turned too. */
function wrapped(scene) {
  const inner = clone(scene).translateX(0.3).translateY(-0.2).rotateY(2);
  inner.scale.setScalar(2);
  const model = new Group().add(inner).rotateY(0.5);
  model.scale.setScalar(0.25);
  return model;
}

/** A crowd, and its model as three.js poses it at x = 5, turned by one more radian. */
async function knights(prepare = clone) {
  const { scene, animations, archive } = await load("Knight.glb");
  const graph = new Graph(archive, { state: { clip: "Cheer", root_motion: false } });
  const placed = prepare(scene);
  const crowd = new Crowd(placed, graph, { capacity: 4 });
  const mixer = new AnimationMixer(placed);
  mixer.clipAction(animations.find(({ name }) => name === "Cheer")).play();
  mixer.update(0.5);
  placed.position.x = 5;
  placed.rotation.y += 1;
  placed.updateMatrixWorld(true);
  return { crowd, placed };
}

for (const [kind, prepare, size] of [
  ["plain", clone, 1],
  ["wrapped", wrapped, 0.5],
]) {
  test(`a ray meets a figure where it meets three.js's ${kind} model`, withCorpus, async () => {
    const { crowd, placed } = await knights(prepare);
    crowd.addFigure();
    const figure = crowd.addFigure().place(5, 0, 0, 1);
    crowd.update(0.5);
    assert.equal(crowd.children.length, 15);
    let hits = 0;
    for (let i = 0; i < 60; i++) {
      const raycaster = new Raycaster(
        new Vector3(5 + size * ((i % 6) * 0.4 - 1), size * (0.1 + Math.floor(i / 6) * 0.25), 9),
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
  });

  test(
    `a ${kind} figure is drawn while any of its animated skin is in view`,
    withCorpus,
    async () => {
      const { crowd, placed } = await knights(prepare);
      crowd.addFigure().place(5, 0, 0, 1).skip(0.5);
      const top = new Box3().setFromObject(placed, true).max.y;
      const drawnFrom = (height) => {
        const camera = new PerspectiveCamera(0.1, 500);
        camera.position.set(5, height, 9);
        crowd.update(0, camera);
        return crowd.drawn;
      };
      assert.deepEqual([drawnFrom(top - 0.02), drawnFrom(top + 0.6 * size)], [1, 0]);
    },
  );
}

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
  "a crowd takes a packed model with unnamed nodes, and three's name for its clip",
  withCorpus,
  async () => {
    const gltf = await loadModel(packed("box_animated.gltf"));
    assert.equal(gltf.animations[0].name, "animation_0");
    const graph = new Graph(await Archive.open(gltf), { state: { clip: "animation_0" } });
    const crowd = new Crowd(gltf.scene, graph, { capacity: 1 });
    assert.deepEqual(crowd.unbound, []);
    const figure = crowd.addFigure();
    assert.equal(figure.play("animation_0").playing(), "clip_0");
    assert.throws(() => figure.play("animation_1"), /no clip is named 'animation_1'/);
  },
);

test(
  "a figure walks as a Character of the same model does, on the same ground",
  withCorpus,
  async () => {
    const { scene, archive } = await load("Knight.glb");
    const graph = new Graph(archive, {
      turn: "turn",
      parameters: { speed: 1, turn: 1 },
      state: { name: "move", blend: "speed", clips: ["Idle", "Walking_A"] },
    });
    const model = wrapped(scene);
    const [crowd, hero] = [new Crowd(model, graph, { capacity: 1 }), new Character(model, graph)];
    const figure = crowd.addFigure();
    crowd.runtime.ground = (x) => 0.1 * x;
    for (let i = 0; i < 60; i++) for (const side of [crowd, hero]) side.update(1 / 60);
    const { x, z } = model.position;
    assert.ok(Math.hypot(x, z) > 0.3);
    assert.ok(Math.hypot(figure.x - x, figure.z - z) < 0.01);
    assert.ok(Math.abs(figure.heading + 0.5 - model.rotation.y) < 1e-4);
    const root = model.children[0].getWorldPosition(new Vector3());
    assert.ok(Math.abs(figure.y + root.y - 0.1 * root.x) < 2e-3);
  },
);

test("a model that a crowd cannot draw as it is, is an error", withCorpus, async () => {
  const { scene, archive } = await load("Knight.glb");
  const graph = new Graph(archive, { state: { clip: "Idle" } });
  for (const edit of [(model) => model.rotateX(1), (model) => model.scale.setX(-1)]) {
    const model = clone(scene);
    edit(model);
    assert.throws(() => new Crowd(model, graph, { capacity: 1 }), /tilt or stretch the crowd/);
  }
});
