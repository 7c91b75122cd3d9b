// The mixer and the crowd against three.js's own, on the same models.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Archive, Graph } from "tarsus-motion";
import { Crowd, Mixer, nameNodes } from "tarsus-motion/three";
import {
  AnimationMixer,
  Box3,
  Group,
  LoopOnce,
  LoopPingPong,
  LoopRepeat,
  Object3D,
  PerspectiveCamera,
  Raycaster,
  Vector3,
} from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { compressed, loadModel, withCorpus } from "./files.js";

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

function everyObject(root) {
  root.updateMatrixWorld(true);
  return root.getObjectsByProperty("isObject3D", true);
}

/** Runs `script` on both mixers, and compares every object, weight and event after every frame. */
async function compare(name, script, { rate = 30, metres = 1e-3 } = {}) {
  const { scene, animations, archive } = await load(name);
  const [ours, theirs] = [clone(scene), clone(scene)].map((root, i) => {
    const mixer = i === 0 ? new Mixer(root, archive) : new AnimationMixer(root);
    const events = [];
    for (const type of ["finished", "loop"]) {
      mixer.addEventListener(type, ({ action, direction, loopDelta }) =>
        events.push([type, action.getClip().duration.toFixed(3), direction, loopDelta]),
      );
    }
    const action = (clip) =>
      mixer.clipAction(animations.find((one) => one.name === clip) ?? animations[0]);
    return { root, mixer, events, action };
  });
  assert.deepEqual(ours.mixer.unbound, []);
  for (let frame = 0; frame < 4 * rate; frame++) {
    for (const side of [ours, theirs]) {
      script[frame]?.(side.action, side.mixer);
      side.mixer.update(1 / rate);
    }
    const expected = everyObject(theirs.root);
    everyObject(ours.root).forEach((object, i) => {
      const apart = object
        .getWorldPosition(new Vector3())
        .distanceTo(expected[i].getWorldPosition(new Vector3()));
      assert.ok(apart < metres, `${object.name} is ${apart} m off in frame ${frame}`);
      object.morphTargetInfluences?.forEach((weight, k) =>
        assert.ok(Math.abs(weight - expected[i].morphTargetInfluences[k]) < 5e-3),
      );
    });
  }
  assert.deepEqual(ours.events, theirs.events);
  return ours.events;
}

// Clips start a little past a frame, so that rounding cannot put the two on either side of an end.
const start = (action) => Object.assign(action.reset().play(), { time: 1e-4 });

test("loops, ends and their events are those of AnimationMixer", withCorpus, async () => {
  const ways = [
    [LoopRepeat, Infinity],
    [LoopRepeat, 2],
    [LoopOnce, 1],
    [LoopPingPong, Infinity],
    [LoopPingPong, 2],
    [LoopPingPong, 3],
  ];
  for (const [loop, repetitions] of ways) {
    for (const clampWhenFinished of [true, false]) {
      const play = (action) =>
        Object.assign(start(action("Walking_A")).setLoop(loop, repetitions), { clampWhenFinished });
      assert.notEqual((await compare("Knight.glb", { 0: play })).length, 0);
    }
  }
  await compare("Knight.glb", { 0: (action) => (start(action("Walking_A")).timeScale = -2) });
  await compare("Knight.glb", {
    0: (action) => start(action("Idle")),
    20: (_, mixer) => (mixer.timeScale = 2),
    90: (_, mixer) => mixer.stopAllAction(),
  });
});

test("weights and cross-fades are those of AnimationMixer", withCorpus, async () => {
  const script = {
    0: (action) => start(action("Idle")).setEffectiveWeight(0.5),
    10: (action) => start(action("Walking_A")),
    20: (action) => action("Idle").fadeOut(0.31),
    40: (action) => action("Walking_A").crossFadeTo(start(action("Walking_C")), 0.71, true),
    80: (action) => action("Walking_C").halt(0.51),
  };
  // three.js blends by slerp and Tarsus by nlerp, which part a little between the ends.
  await compare("Knight.glb", script, { metres: 0.01 });
});

test("morph weights, unnamed joints and bones named as meshes bind too", withCorpus, async () => {
  await compare(
    "RobotExpressive.glb",
    { 0: (action) => start(action("Death")) },
    { rate: 24, metres: 3e-3 },
  );
  await compare("cesium_man.gltf", { 0: (action) => start(action()) }, { rate: 24 });
});

test("what is not bound is listed, and what is attached follows", withCorpus, async () => {
  const { scene, archive } = await load("Knight.glb");
  const root = clone(scene);
  root.getObjectByName("toesl").removeFromParent();
  const torch = new Object3D();
  root.getObjectByName("handr").add(torch);
  const mixer = new Mixer(root, archive);
  assert.deepEqual(mixer.unbound, ["toes.l"]);
  const before = torch.getWorldPosition(new Vector3());
  mixer.clipAction("Idle").play();
  mixer.update(0.1);
  assert.ok(torch.getWorldPosition(new Vector3()).distanceTo(before) > 0.1);
});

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
