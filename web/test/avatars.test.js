// Character on a three.js model, clips on a VRM of three-vrm's, and the hooks for React.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { act, advance, createRoot } from "@react-three/fiber";
import { createElement, StrictMode, useEffect } from "react";
import { Archive, Graph, Pose } from "tarsus-motion";
import { Scene } from "tarsus-motion/compressor";
import { useAnimations } from "tarsus-motion/react";
import { Character, Mixer, withRootMotion } from "tarsus-motion/three";
import { retargetToVrm } from "tarsus-motion/vrm";
import { AnimationClip, AnimationMixer, BoxGeometry, Group, Mesh, Vector3 } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { corpus, inProject, loadModel, packed, withCorpus } from "./files.js";

let knightPath;
const knightFile = () =>
  (knightPath ??= packed("Knight.glb", "--graph", inProject("examples/characters/knight.toml")));
const worldOf = (object) => object.getWorldPosition(new Vector3());

/** A box whose top is at its origin. */
const slab = (width = 40) => new Mesh(new BoxGeometry(width, 1, width).translate(0, -0.5, 0));

async function knight(ground, scale = 1) {
  const gltf = await loadModel(knightFile());
  const model = gltf.scene;
  const scene = new Group().add(model, ground);
  model.scale.setScalar(scale);
  const hero = new Character(model, new Graph(await Archive.open(gltf)), { ground: scene });
  const run = (seconds, each) => {
    for (let i = 0; i < 60 * seconds; i++) hero.update((each?.(), 1 / 60));
  };
  return { hero, model, run, at: (name) => worldOf(model.getObjectByName(name)) };
}

test("a packed GLB opens as an archive, loaded or from its bytes", withCorpus, async () => {
  const sources = [await loadModel(knightFile()), knightFile(), readFileSync(knightFile())];
  const poses = [];
  for (const source of sources) {
    const archive = await Archive.open(source);
    assert.equal(archive.graph.turn, "turn");
    poses.push(new Pose(archive).sample("Cheer", 0.5).toModelSpace());
  }
  for (const pose of poses) assert.deepEqual(pose, poses[0]);
  await assert.rejects(Archive.open(corpus("Fox.glb")), /Fox.glb: .*run 'tarsus pack'/);
  await assert.rejects(Archive.open(sources[2].subarray(0, 99)), /truncated/);
});

test("both feet of a character stand on a slope of meshes, at any scale", withCorpus, async () => {
  for (const scale of [1, 0.01, 3]) {
    const level = await knight(slab(), scale);
    const tilted = await knight(slab().rotateZ(0.25), scale);
    for (const { run } of [level, tilted]) run(1);
    for (const foot of ["toesl", "toesr"]) {
      const { x, y } = tilted.at(foot);
      const height = (y - x * Math.tan(0.25)) * Math.cos(0.25);
      assert.ok(Math.abs(height - level.at(foot).y) < 0.01 * scale, `${foot}: ${height}`);
    }
  }
});

test("a character goes where its model faces, at its speed", withCorpus, async () => {
  const { hero, model, run } = await knight(slab(), 2);
  hero.set("speed", 0.7);
  run(2, () => (model.rotation.y += Math.PI / 120));
  assert.ok(Math.abs(model.rotation.y - Math.PI) < 1e-6);
  const before = model.position.clone();
  run(3);
  const way = model.position.clone().sub(before);
  assert.ok(way.distanceTo(new Vector3(0, 0, -3 * 0.7 * 2)) < 0.1, String(way.toArray()));
});

test(
  "a model that the user moves is just there, and its feet do not slide",
  withCorpus,
  async () => {
    const { model, run, at } = await knight(slab());
    let [slid, last, frame] = [0, undefined, 0];
    run(4, () => {
      const now = ["toesl", "toesr", "footl", "footr"].map((name) => at(name).setY(0));
      if (frame > 60) slid += Math.min(...now.map((foot, i) => foot.distanceTo(last[i])));
      last = now;
      model.position.z = (0.6 * ++frame) / 60;
    });
    assert.ok(Math.abs(model.position.z - 2.4) < 1e-9);
    assert.ok(slid < 0.18, `they slid ${slid} m in 1.8`);
  },
);

test("a mesh that moves and turns carries a character", withCorpus, async () => {
  const platform = slab(6);
  const { model, run } = await knight(platform);
  model.position.set(1, 0, 0);
  run(0.5);
  run(2, () => {
    platform.position.add(new Vector3(0.01, 0.005, 0));
    platform.rotation.y += 0.01;
  });
  const aboard = platform.worldToLocal(model.position.clone());
  assert.ok(aboard.distanceTo(new Vector3(1, 0, 0)) < 0.03, String(aboard.toArray()));
  assert.ok(Math.abs(model.rotation.y - 1.2) < 0.02);
});

test("a character plays in a slot, and pins a hand in world space", withCorpus, async () => {
  const { hero, model, run, at } = await knight(slab(), 2);
  model.parent.position.set(5, 1, 0);
  const target = new Vector3(5.6, 2.8, 0.6);
  hero.pin("handl", target).play("Cheer");
  run(1);
  assert.equal(hero.figure.playing(), "Cheer");
  assert.ok(at("handl").distanceTo(target) < 0.01, String(at("handl").toArray()));
});

test("a turn that is added to a bone in each frame does not pile up", withCorpus, async () => {
  const [plain, turned] = [await knight(), await knight()];
  const bonesOf = ({ model }) => model.getObjectsByProperty("isBone", true);
  plain.run(0.5);
  turned.run(0.5, () => bonesOf(turned).forEach((bone) => bone.rotateX(0.1)));
  for (const { hero } of [plain, turned]) hero.update(0);
  const expected = bonesOf(plain);
  bonesOf(turned).forEach(({ quaternion, name }, i) =>
    assert.deepEqual(quaternion.toArray(), expected[i].quaternion.toArray(), name),
  );
});

test("a character stays where it is as its scale changes, also to 0", withCorpus, async () => {
  const { model, run } = await knight(slab());
  model.position.z = 10;
  for (const scale of [0, 1, 2, 0, 0.5]) {
    model.scale.setScalar(scale);
    run(0.2);
    assert.ok(model.position.distanceTo(new Vector3(0, 0, 10)) < 0.01, `at ${scale}`);
  }
});

test(
  "a model that is turned, scaled and lowered in a group goes as it faces",
  withCorpus,
  async () => {
    const gltf = await loadModel(knightFile());
    const wrap = () => {
      const inner = clone(gltf.scene)
        .translateY(-0.9)
        .rotateY(Math.PI / 2);
      inner.scale.setScalar(2);
      return new Group().add(inner).translateY(0.9);
    };
    const [steered, mixed, plain] = [wrap(), wrap(), clone(gltf.scene)];
    const hero = new Character(steered, new Graph(await Archive.open(gltf)), { ground: slab() });
    const walk = withRootMotion(AnimationClip.findByName(gltf.animations, "Walking_A"));
    const mixers = [new Mixer(mixed), new Mixer(plain)];
    for (const mixer of mixers) mixer.clipAction(walk.clone()).play();
    hero.set("speed", 0.5);
    for (let i = 0; i < 240; i++) for (const one of [hero, ...mixers]) one.update(1 / 60);
    assert.ok(
      steered.position.distanceTo(new Vector3(3.85, 0.9, 0)) < 0.1,
      `${[...steered.position]}`,
    );
    assert.ok(plain.position.z > 2);
    assert.ok(
      mixed.position.distanceTo(new Vector3(2 * plain.position.z, 0.9, -2 * plain.position.x)) <
        1e-6,
    );
  },
);

test("root motion leaves a model to be steered by its rotation.y", withCorpus, async () => {
  const { scene, animations } = await loadModel(knightFile());
  const mixer = new Mixer(scene);
  mixer.clipAction(withRootMotion(AnimationClip.findByName(animations, "Walking_A"))).play();
  for (let i = 0; i < 100; i++) mixer.update(((scene.rotation.y += 0.04), 1 / 60));
  assert.ok(Math.abs(scene.rotation.y - 4) < 1e-9);
});

test(
  "a character that walks off a ledge falls as a stone does, and walks on",
  withCorpus,
  async () => {
    const { hero, model, run } = await knight(new Group().add(slab(2), slab().translateY(-3)));
    hero.set("speed", 1);
    let aloft = 0;
    run(4, () => (aloft += model.position.y < -0.001 && model.position.y > -2.999 ? 1 / 60 : 0));
    assert.ok(Math.abs(aloft - Math.sqrt((2 * 3) / 9.81)) < 0.05, `${aloft} s`);
    assert.ok(model.position.distanceTo(new Vector3(0, -3, 3.85)) < 0.3, `${[...model.position]}`);
  },
);

test("a character that physics holds at a wall does not shake", withCorpus, async () => {
  const { hero, model, run } = await knight(slab(), 0.3);
  hero.set("speed", 1);
  let [frame, strays] = [0, 0];
  run(2, () => {
    if (frame > 60 && model.position.z !== 0.2) strays++;
    model.position.set(0, 0, Math.min(0.005 * frame++, 0.2));
  });
  assert.equal(strays, 0);
  hero.teleport();
  run(1);
  assert.ok(model.position.z > 0.4);
});

async function avatar(name) {
  const gltf = await loadModel(`../vrm/${name}`, (parser) => new VRMLoaderPlugin(parser));
  return gltf.userData.vrm;
}

for (const name of ["Godette.vrm", "debug_robot.vrm"]) {
  test(`the limbs of ${name} point as those of a BVH do`, withCorpus, async () => {
    const [vrm, path] = [await avatar(name), corpus("../bvh/accad_D3_ConversationGestures.bvh")];
    const source = await Scene.open(path);
    const [clip] = await retargetToVrm(path, vrm);
    assert.ok(Math.abs(clip.duration - source.clips[0].duration) < 1e-4);
    // As VRMUtils.rotateVRM0 does.
    if (vrm.meta.metaVersion === "0") vrm.scene.rotation.y = Math.PI;
    const mixer = new Mixer(vrm.scene);
    mixer.clipAction(clip).play();
    for (const time of [1, 3, 5]) {
      mixer.setTime(time);
      vrm.update(0);
      const matrices = source.matrices(source.clips[0].name, time);
      const theirs = (joint) =>
        new Vector3().fromArray(
          matrices,
          16 * source.joints.findIndex((one) => one.name === joint) + 12,
        );
      const ours = (bone) => worldOf(vrm.humanoid.getRawBoneNode(bone));
      for (const [from, to, ownFrom, ownTo] of [
        ["LeftArm", "LeftForeArm", "leftUpperArm", "leftLowerArm"],
        ["RightForeArm", "RightHand", "rightLowerArm", "rightHand"],
      ]) {
        const angle = theirs(to)
          .sub(theirs(from))
          .angleTo(ours(ownTo).sub(ours(ownFrom)));
        assert.ok(angle < 0.02, `${ownFrom} is ${angle} rad off at ${time} s`);
      }
    }
  });
}

test(
  "an avatar faces and stands as at rest, whatever the source and its own bones do",
  withCorpus,
  async () => {
    const source = await Scene.open(corpus("../locomotion/A01_Stand.bvh"));
    const hipsOf = async (turn, sink) => {
      const joints = source.joints.map((joint) => ({ ...joint, rest: [...joint.rest] }));
      const armature = {
        name: "Armature",
        parent: -1,
        rest: [0, 0, 0, 0, turn, 0, 1 - turn, 1, 1, 1],
      };
      const rig = [armature, ...joints.map((joint) => ({ ...joint, parent: joint.parent + 1 }))];
      const locals = rig.flatMap(({ rest }) => rest);
      const still = await Scene.fromFrames(rig, [
        { name: "still", rate: 30, locals: [...locals, ...locals] },
      ]);
      const vrm = await avatar("debug_robot.vrm");
      vrm.humanoid.normalizedRestPose.hips.position[1] -= sink;
      const [{ tracks }] = await retargetToVrm(still.toGlb(), vrm);
      const [place, rotation] = tracks.filter(({ name }) =>
        name.includes(vrm.humanoid.getNormalizedBoneNode("hips").name),
      );
      return [place.values[1] + sink, Math.abs(rotation.values[3])];
    };
    const [plain, odd] = [await hipsOf(0, 0), await hipsOf(1, 0.15)];
    assert.ok(plain[1] > 0.95 && odd[1] > 0.95, `${plain} and ${odd}`);
    assert.ok(Math.abs(plain[0] - odd[0]) < 0.01, `${plain} and ${odd}`);
  },
);

test("a VRMA's turns, expressions and gaze reach an avatar", withCorpus, async () => {
  const bytes = readFileSync(corpus("../vrm/hips_spine_twisting.vrma"));
  const size = bytes.readUInt32LE(12);
  const json = JSON.parse(bytes.subarray(20, 20 + size));
  const inline = (data) => `data:application/octet-stream;base64,${data.toString("base64")}`;
  json.buffers[0].uri = inline(bytes.subarray(28 + size));
  // Its rest pose is twisted on purpose, and its first keys are the T-pose that the format asks for.
  const original = await loadModel("../vrm/hips_spine_twisting.vrma");
  for (const { name, values } of original.animations[0].tracks)
    json.nodes.find((node) => name === `${node.name}.quaternion`).rotation = [
      ...values.slice(0, 4),
    ];
  const accessorOf = (type, count, numbers) => {
    const data = Buffer.from(Float32Array.from(numbers).buffer);
    const buffer = json.buffers.push({ byteLength: data.length, uri: inline(data) }) - 1;
    const bufferView = json.bufferViews.push({ buffer, byteLength: data.length }) - 1;
    return json.accessors.push({ bufferView, componentType: 5126, type, count }) - 1;
  };
  const animate = (path, type, numbers) => {
    const node = json.nodes.push({ name: path }) - 1;
    const [input, output] = [accessorOf("SCALAR", 2, [0, 1]), accessorOf(type, 2, numbers)];
    const sampler = json.animations[0].samplers.push({ input, output }) - 1;
    json.animations[0].channels.push({ sampler, target: { node, path } });
    return { node };
  };
  Object.assign(json.extensions.VRMC_vrm_animation, {
    expressions: { preset: { blink: animate("translation", "VEC3", [0, 0, 0, 1, 0, 0]) } },
    lookAt: animate("rotation", "VEC4", [0, 0, 0, 1, 0, Math.sin(0.1), 0, Math.cos(0.1)]),
  });

  // For three's FileLoader, which reads the buffers.
  globalThis.ProgressEvent ??= globalThis.Event;
  const vrm = await avatar("Godette.vrm");
  const [clip] = await retargetToVrm(Buffer.from(JSON.stringify(json)), vrm);
  const mixer = new AnimationMixer(vrm.scene);
  mixer.clipAction(clip).play();
  mixer.update(0.5);
  assert.ok(Math.abs(vrm.expressionManager.getValue("blink") - 0.5) < 1e-6);
  assert.ok(Math.abs(vrm.lookAt.yaw - (0.1 * 180) / Math.PI) < 1e-3);

  const theirs = new AnimationMixer(original.scene);
  theirs.clipAction(original.animations[0]).play();
  for (const side of [mixer, theirs]) side.setTime(15);
  const { humanBones } = json.extensions.VRMC_vrm_animation.humanoid;
  const across = (left, right) => worldOf(left).sub(worldOf(right));
  const arms = ["leftUpperArm", "rightUpperArm"];
  const nodes = await original.parser.getDependencies("node");
  vrm.scene.rotation.y = Math.PI;
  const angle = across(...arms.map((arm) => nodes[humanBones[arm].node])).angleTo(
    across(...arms.map((arm) => vrm.humanoid.getNormalizedBoneNode(arm))),
  );
  assert.ok(angle < 1e-3, `the shoulders are ${angle} rad off`);
});

test("useAnimations plays in react-three-fiber, and stops on unmounting", withCorpus, async () => {
  globalThis.IS_REACT_ACT_ENVIRONMENT = true;
  const { scene, animations } = await loadModel(knightFile());
  const [twin, rest] = [clone(scene), worldOf(scene.getObjectByName("handr"))];
  function Hero() {
    const { ref, actions } = useAnimations([...animations]);
    useEffect(() => void actions.Cheer.play(), [actions]);
    return createElement("primitive", { object: scene, ref });
  }
  const root = createRoot({});
  const gl = { render() {}, setSize() {}, setPixelRatio() {} };
  await root.configure({ gl, frameloop: "never", size: { width: 1, height: 1, top: 0, left: 0 } });
  await act(async () => void root.render(createElement(StrictMode, null, createElement(Hero))));
  advance(0.5);

  const mixer = new AnimationMixer(twin);
  mixer.clipAction(AnimationClip.findByName(animations, "Cheer")).play();
  mixer.update(0.5);
  const handOf = (model) => worldOf(model.getObjectByName("handr"));
  assert.ok(handOf(scene).distanceTo(handOf(twin)) < 1e-4);
  assert.ok(handOf(scene).distanceTo(rest) > 0.1);
  await act(async () => root.unmount());
  assert.ok(handOf(scene).distanceTo(rest) < 1e-6);
});
