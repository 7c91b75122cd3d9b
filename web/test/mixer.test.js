// The loader's plug-in and Mixer against three.js's own, on the same models.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { Archive } from "tarsus-motion";
import { Mixer, nameNodes, withRootMotion } from "tarsus-motion/three";
import {
  AdditiveAnimationBlendMode,
  AnimationClip,
  AnimationMixer,
  AnimationObjectGroup,
  AnimationUtils,
  LoopOnce,
  LoopPingPong,
  Object3D,
  Quaternion,
  Vector3,
} from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import {
  compressed,
  corpus,
  golden,
  inProject,
  loadModel,
  packed,
  tarsus,
  withCorpus,
} from "./files.js";
import { Script } from "./scripts.js";

const paths = new Map();
/** At a tenth of the millimetre that the comparisons allow. */
function loadPacked(name) {
  // The Fox is in centimetres.
  if (!paths.has(name))
    paths.set(name, packed(name, "--error", name === "Fox.glb" ? "1cm" : "0.1mm"));
  return loadModel(paths.get(name));
}

const named = ({ animations }, name) => AnimationClip.findByName(animations, name);
const isDecoded = (track) => Object.hasOwn(track, "values");
const POINTS = [new Vector3(), new Vector3(0.03, 0, 0), new Vector3(0, 0.03, 0)];

/** Every object within a millimetre, also 3 cm from its origin, and every morph weight. */
function assertSamePose(ours, theirs, where) {
  const [all, expected] = [ours, theirs].map((root) => {
    root.updateMatrixWorld();
    return root.getObjectsByProperty("isObject3D", true);
  });
  assert.equal(all.length, expected.length);
  all.forEach((object, i) => {
    const other = expected[i];
    const scale = Math.max(other.matrixWorld.getMaxScaleOnAxis(), 1);
    for (const point of POINTS) {
      const [a, b] = [object, other].map(({ matrixWorld }) =>
        point.clone().divideScalar(scale).applyMatrix4(matrixWorld),
      );
      if (!(a.distanceTo(b) < 1e-3))
        assert.fail(`${where}: ${object.name} is ${a.distanceTo(b)} m off`);
    }
    assert.equal(object.visible, other.visible);
    // three.js sets either from the other.
    const { rotation, quaternion } = object;
    assert.ok(
      rotation.equals(rotation.clone().setFromQuaternion(quaternion)) ||
        quaternion.equals(new Quaternion().setFromEuler(rotation)),
      `${where}: the Euler angles of ${object.name}`,
    );
    object.morphTargetInfluences?.forEach((weight, k) =>
      assert.ok(Math.abs(weight - other.morphTargetInfluences[k]) < 2e-3, where),
    );
  });
}

for (const [name, seeds] of [
  ["Knight.glb", 40],
  ["RobotExpressive.glb", 25],
]) {
  test(
    `random scripts give the poses and events of AnimationMixer: ${name}`,
    withCorpus,
    async () => {
      let events = 0;
      for (let seed = 1; seed <= seeds; seed++) {
        const [ours, theirs] = await Promise.all(
          [Mixer, AnimationMixer].map(async (Type) => {
            const { scene, animations } = await loadPacked(name);
            const roots = [scene, clone(scene)];
            const moving = animations.filter(({ duration }) => duration > 0.2);
            return new Script(7919 * seed + 1e6, new Type(scene), roots, moving);
          }),
        );
        for (let frame = 0; frame < 150; frame++) {
          const where = `seed ${seed}, frame ${frame}`;
          for (const side of [ours, theirs]) side.frame();
          events += theirs.log.filter((line) => typeof line?.[0] === "string").length;
          assert.deepEqual(ours.log.splice(0), theirs.log.splice(0), where);
          for (const i of [0, 1]) assertSamePose(ours.roots[i], theirs.roots[i], where);
        }
      }
      assert.ok(events > 5 * seeds, `only ${events} events were compared`);
    },
  );
}

/** `script` on the source under three's mixer, against the packed file under both, and an archive. */
async function compareWithSource(name, script) {
  const archive = await Archive.open(compressed(name));
  const sides = await Promise.all(
    [
      [loadModel(name), (root) => new AnimationMixer(root)],
      [loadPacked(name), (root) => new AnimationMixer(root)],
      [loadPacked(name), (root) => new Mixer(root)],
      [loadModel(name), (root) => new Mixer(root, archive)],
    ].map(async ([loading, make], side) => {
      const gltf = await loading;
      nameNodes(gltf);
      const mixer = make(gltf.scene);
      const clip = (own) => (side === 3 ? mixer.clipAction(own).getClip() : named(gltf, own));
      script(mixer, clip, gltf.scene);
      return { mixer, root: gltf.scene };
    }),
  );
  for (let frame = 0; frame < 90; frame++) {
    for (const { mixer } of sides) mixer.update(0.023);
    sides.forEach(({ root }, i) => assertSamePose(root, sides[0].root, `side ${i}, ${frame}`));
  }
}

const only = (clip, isKept) =>
  new AnimationClip(clip.name, clip.duration, clip.tracks.filter(isKept));
const isLeg = ({ name }) => /leg|foot|toes/.test(name);

const EXAMPLES = {
  "a cross-fade": (mixer, clip) => {
    const [walk, attack] = ["Walking_A", "2H_Melee_Attack_Spin"].map((name) =>
      mixer.clipAction(clip(name)).play(),
    );
    walk.crossFadeTo(attack, 1.5, true);
  },
  makeClipAdditive: (mixer, clip) => {
    mixer.clipAction(clip("Walking_A")).play();
    mixer.clipAction(AnimationUtils.makeClipAdditive(clip("Cheer").clone())).play();
  },
  "the blendMode argument": (mixer, clip) => {
    const turns = only(clip("Cheer"), ({ name }) => name === "head.quaternion");
    mixer.clipAction(clip("Walking_A")).play();
    mixer.clipAction(turns, undefined, AdditiveAnimationBlendMode).play();
  },
  "an upper and a lower body": (mixer, clip) => {
    mixer.clipAction(only(clip("Running_A"), isLeg)).play();
    mixer.clipAction(only(clip("Cheer"), (track) => !isLeg(track))).play();
  },
  "a clone as a second action": (mixer, clip) => {
    mixer.clipAction(clip("Running_A")).play();
    mixer.clipAction(clip("Running_A").clone()).play().time = 0.3;
  },
  "an armature that the user has moved": (mixer, clip, root) => {
    mixer.clipAction(clip("Idle")).play();
    root.getObjectByName("Rig").position.x = 3;
  },
};
for (const [title, script] of Object.entries(EXAMPLES))
  test(`${title} plays as from the source`, withCorpus, () =>
    compareWithSource("Knight.glb", script),
  );

test("what is set on a keyed property lasts as long as with the source", withCorpus, async () => {
  const name = "Knight.glb";
  const [source] = await Promise.all([loadModel(name), loadPacked(name)]);
  const archive = await Archive.open(paths.get(name));
  /** For each property, whether what is set on it is still there some frames later. */
  const outcomes = async (loading, make, clip, isPaused) => {
    const gltf = await loading;
    const mixer = make(gltf.scene);
    const action = mixer.clipAction(mixer.archive ? clip : named(gltf, clip)).play();
    const run = (frames) => Array.from({ length: frames }, () => mixer.update(0.017));
    run(5);
    action.paused = isPaused;
    run(1);
    const values = gltf.scene
      .getObjectsByProperty("isBone", true)
      .flatMap(({ position, quaternion, scale }) => [position, quaternion, scale]);
    for (const value of values) value.x = 0.123;
    run(60);
    return values.map(({ x }) => x === 0.123);
  };
  for (const [clip, isPaused] of [
    ["Idle", false],
    ["Cheer", false],
    ["Cheer", true],
  ]) {
    const expected = await outcomes(
      loadModel(name),
      (root) => new AnimationMixer(root),
      clip,
      isPaused,
    );
    // Whether three.js writes such a constant again is up to its rounding, and may take seconds.
    const bones = source.scene.getObjectsByProperty("isBone", true);
    for (const { name, values } of isPaused ? [] : named(source, clip).tracks) {
      const [bone, property] = name.split(".");
      const at = 3 * bones.findIndex((one) => one.name === bone) + (property === "scale" ? 2 : 0);
      if (property !== "quaternion" && values.some((x) => Math.log2(Math.abs(x)) % 1))
        expected[at] = false;
    }
    assert.deepEqual([expected.includes(true), expected.includes(false)], [true, !isPaused]);
    for (const [loading, make] of [
      [loadPacked(name), (root) => new AnimationMixer(root)],
      [loadPacked(name), (root) => new Mixer(root)],
      [loadModel(name), (root) => new Mixer(root, archive)],
    ])
      assert.deepEqual(await outcomes(loading, make, clip, isPaused), expected, `${clip}, ${make}`);
  }
});

test(
  "a bone's length that is set by hand is undone by the clips of an archive",
  withCorpus,
  async () => {
    const { scene } = await loadModel("Knight.glb");
    const mixer = new Mixer(scene, await Archive.open(compressed("Knight.glb")));
    mixer.clipAction("Idle").play();
    const { position } = scene.getObjectByName("lowerarml");
    const length = position.length();
    for (let i = 0; i < 9; i++) mixer.update((position.multiplyScalar(2), 0.017));
    assert.ok(Math.abs(position.length() - length) < 1e-4);
  },
);

test(
  "a turn added in each frame does not pile up under an archive's clips",
  withCorpus,
  async () => {
    const { scene } = await loadModel("Knight.glb");
    const mixer = new Mixer(scene, await Archive.open(compressed("Knight.glb")));
    mixer.clipAction("Idle").play();
    const bones = scene.getObjectsByProperty("isBone", true);
    mixer.update(0.017);
    const before = bones.map(({ quaternion }) => quaternion.clone());
    for (let i = 0; i < 9; i++) {
      for (const bone of bones) bone.rotateX(0.1);
      mixer.update(1e-4);
    }
    bones.forEach(({ quaternion, name }, i) =>
      assert.ok(quaternion.angleTo(before[i]) < 0.01, name),
    );
  },
);

test("a model without clips has normals that three.js can work out again", withCorpus, async () => {
  const path = inProject("build/web/still.glb");
  const bytes = readFileSync(corpus("Knight.glb"));
  // The same length, so that the GLB stays whole.
  bytes.write('"animationz"', bytes.indexOf('"animations"'));
  writeFileSync(path, bytes);
  tarsus("pack", path, "-o", inProject("build/web/still.packed.glb"));
  const { scene, animations } = await loadModel(inProject("build/web/still.packed.glb"));
  assert.deepEqual(animations, []);
  const { geometry } = scene.getObjectByName("Knight_Head");
  const given = geometry.attributes.normal.clone();
  geometry.computeVertexNormals();
  const at = (normals, i) => new Vector3().fromBufferAttribute(normals, i);
  let off = 0;
  for (let i = 0; i < given.count; i++)
    off += at(given, i).angleTo(at(geometry.attributes.normal, i)) > 0.5;
  assert.ok(off < 0.1 * given.count, `${off} of ${given.count}`);
});

test("morph weights and unnamed joints play as from the source", withCorpus, async () => {
  await compareWithSource("RobotExpressive.glb", (mixer, clip, root) => {
    mixer.clipAction(clip("Death")).play();
    root.getObjectByName("Torso_1").position.y = 0.01;
  });
  await compareWithSource("cesium_man.gltf", (mixer, clip) =>
    mixer.clipAction(clip("animation_0")).play(),
  );
});

test("a subclip of a source with a key in each frame plays as from it", withCorpus, () =>
  compareWithSource("Fox.glb", (mixer, clip, root) => {
    root.scale.setScalar(0.01);
    mixer.clipAction(AnimationUtils.subclip(clip("Walk"), "half", 3, 12, 24)).play();
  }),
);

test(
  "a packed file has its source's clips, and decodes only what is touched",
  withCorpus,
  async () => {
    const [source, gltf] = await Promise.all(
      [loadModel, loadPacked].map((load) => load("Knight.glb")),
    );
    const outline = ({ animations }) =>
      animations.map(({ name, duration, tracks }) => [
        name,
        duration,
        tracks.map((track) => track.name + track.ValueTypeName).sort(),
      ]);
    assert.deepEqual(outline(gltf), outline(source));
    const [walk, mixer] = [named(gltf, "Walking_A"), new Mixer(gltf.scene)];
    mixer.clipAction(walk).play();
    mixer.clipAction(only(walk.clone(), isLeg)).play();
    mixer.update(0.1);
    const decoded = () => gltf.animations.flatMap(({ tracks }) => tracks.filter(isDecoded));
    assert.deepEqual(decoded(), []);
    assert.ok(walk.tracks[5].times.length > 1);
    assert.deepEqual(decoded(), [walk.tracks[5]]);
    assert.ok(AnimationClip.parse(AnimationClip.toJSON(walk)).validate());
  },
);

test(
  "bones that are moved, added or frozen get the matrices of three's own",
  withCorpus,
  async () => {
    const sides = await Promise.all(
      [Mixer, AnimationMixer].map(async (Type) => {
        const gltf = await loadPacked("Knight.glb");
        const mixer = new Type(gltf.scene);
        mixer.clipAction(named(gltf, "Cheer")).play();
        return { mixer, root: gltf.scene, bone: (name) => gltf.scene.getObjectByName(name) };
      }),
    );
    const turns = [0, 0];
    const steps = [
      () => {},
      ({ bone }) => bone("handr").add(new Object3D().translateX(1)),
      ({ bone }) => bone("handr").attach(bone("handslotl")),
      ({ bone }) => (bone("chest").matrixAutoUpdate = false),
      ({ bone }) => (bone("chest").matrixAutoUpdate = true),
      ({ bone }) => (bone("head").matrixWorld = bone("head").matrixWorld.clone()),
      ({ bone }) => (bone("root").matrixWorldAutoUpdate = false),
      ({ bone, root }) => (
        root.add(bone("root")).translateZ(2),
        (bone("root").matrixWorldAutoUpdate = true)
      ),
      ({ bone }) => (bone("head").rotation.y += 2),
      ({ bone }) => (bone("upperarml").rotation.order = "ZYX"),
      ({ bone }, side) => bone("lowerarml").quaternion._onChange(() => turns[side]++),
    ];
    steps.forEach((step, i) => {
      sides.forEach((side, k) => (side.mixer.update(0.05), step(side, k)));
      assertSamePose(sides[0].root, sides[1].root, `step ${i}`);
    });
    for (const { mixer } of sides) mixer.update(0.05);
    assert.deepEqual(turns, [1, 1]);
  },
);

test(
  "decoded keys have their source's times to the bit, and normals are floats",
  withCorpus,
  async () => {
    const name = "AnimationLibrary_Godot_Standard.gltf";
    const [source, gltf] = await Promise.all([loadModel, loadPacked].map((load) => load(name)));
    const longest = ({ tracks }) =>
      tracks.reduce((a, b) => (b.times.length > a.times.length ? b : a));
    source.animations.forEach((clip, i) => {
      const ours = new Set(gltf.animations[i].tracks[0].times);
      const onFrames = [...longest(clip).times].filter(
        (time) => time === Math.fround(Math.round(120 * time) / 120),
      );
      assert.deepEqual(
        onFrames.filter((time) => !ours.has(time)),
        [],
        clip.name,
      );
    });
    const { geometry } = gltf.scene.getObjectByProperty("isMesh", true);
    assert.ok(geometry.attributes.normal.array instanceof Float32Array);
  },
);

test("an AnimationObjectGroup plays a packed clip on all its members", withCorpus, async () => {
  const gltf = await loadPacked("Knight.glb");
  const roots = [0, 1, 2].map(() => clone(gltf.scene));
  const group = new AnimationObjectGroup(roots[0], roots[1]);
  for (const mixer of [new Mixer(group), new AnimationMixer(roots[2])]) {
    mixer.clipAction(named(gltf, "Cheer")).play();
    mixer.update(0.5);
  }
  for (const root of roots) assertSamePose(root, roots[2], "");
});

test("what is not bound is listed, and what is attached follows", withCorpus, async () => {
  const { scene } = await loadModel("Knight.glb");
  scene.getObjectByName("toesl").removeFromParent();
  const torch = new Object3D();
  scene.getObjectByName("handr").add(torch);
  const mixer = new Mixer(scene, await Archive.open(compressed("Knight.glb")));
  assert.deepEqual(mixer.unbound, ["toes.l"]);
  const before = torch.getWorldPosition(new Vector3());
  mixer.clipAction("Idle").play();
  mixer.update(0.1);
  assert.ok(torch.getWorldPosition(new Vector3()).distanceTo(before) > 0.1);
  assert.throws(() => mixer.clipAction("Idel"), /no clip is named 'Idel'/);
});

test("a model that does not fit the archive is an error", withCorpus, async () => {
  const archive = await Archive.open(compressed("Knight.glb"));
  const fox = await loadModel("Fox.glb");
  assert.throws(() => new Mixer(fox.scene, archive), /does not fit the archive: it lacks/);
  const { scene } = await loadModel("Knight.glb");
  scene.traverse((object) => object.position.multiplyScalar(100));
  assert.throws(() => new Mixer(scene, archive), /is 100 times as long/);
});

/** The hips of a model with root motion and of one without, whose mixers these are. */
function assertSameWay(moved, plain, mixers, seconds) {
  const hipsOf = ({ scene }) => scene.getObjectByName("Hips");
  const matrixOf = (gltf) => (gltf.scene.updateMatrixWorld(), hipsOf(gltf).matrixWorld.clone());
  for (const mixer of mixers) mixer.update(0);
  // The twin starts at the origin, wherever the capture did.
  const offset = matrixOf(moved).multiply(matrixOf(plain).invert());
  for (let time = 0.1; time < seconds; time += 0.1) {
    for (const mixer of mixers) mixer.update(0.1);
    const [ours, theirs] = [matrixOf(moved), matrixOf(plain).premultiply(offset)].map((matrix) =>
      new Vector3(0.1, 0, 0).applyMatrix4(matrix),
    );
    assert.ok(ours.distanceTo(theirs) < 2e-3, `${ours.distanceTo(theirs)} m at ${time} s`);
    assert.ok(Math.hypot(hipsOf(moved).position.x, hipsOf(moved).position.z) < 0.3);
  }
}

test(
  "with root motion the joints go where the source's do, and on from there",
  withCorpus,
  async () => {
    for (const name of ["../bvh/accad_B15_WalkTurnAround180.bvh", "../bvh/accad_C03_Run.bvh"]) {
      const [moved, plain] = await Promise.all([loadPacked(name), loadPacked(name)]);
      const [clip] = moved.animations;
      const mixers = [new Mixer(moved.scene), new AnimationMixer(plain.scene)];
      mixers[0].clipAction(withRootMotion(clip)).play();
      mixers[1].clipAction(plain.animations[0]).play();
      assertSameWay(moved, plain, mixers, clip.duration);
      const before = moved.scene.position.clone();
      mixers[0].update(0.2);
      assert.ok(before.distanceTo(moved.scene.position) < 1, "it jumped back at the loop");
    }
  },
);

test("with root motion a still joint above the hips stays at the root", withCorpus, async () => {
  const channels = "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation";
  const path = inProject("build/web/rooted.bvh");
  const rooted = readFileSync(corpus("../bvh/accad_C03_Run.bvh"), "utf8")
    .replace("ROOT Hips", `ROOT Top\n{\nOFFSET 0 0 0\n${channels}\nJOINT Hips`)
    .replace("MOTION", "}\nMOTION")
    .replace(/^(?=-?\d)/gm, "0 0 0 0 0 0 ");
  writeFileSync(path, rooted);
  const [moved, plain] = await Promise.all([loadPacked(path), loadPacked(path)]);
  const mixers = [new Mixer(moved.scene), new AnimationMixer(plain.scene)];
  mixers[0].clipAction(withRootMotion(moved.animations[0])).play();
  mixers[1].clipAction(plain.animations[0]).play();
  assertSameWay(moved, plain, mixers, moved.animations[0].duration);
  assert.equal(moved.scene.getObjectByName("Top").position.length(), 0);
});

test("a clip's events are told each time that an action passes them", async () => {
  const [{ scene }, archive] = await withEvents();
  const [clip] = archive.clips.filter(({ events }) => events.length > 1);
  const forwards = clip.events.map(({ name }) => name);
  const heard = (prepare, laps) => {
    const [mixer, names] = [new Mixer(clone(scene), archive), []];
    mixer.addEventListener("event", ({ name }) => names.push(name));
    prepare(mixer.clipAction(clip.name).play());
    for (let i = 0; i < 7; i++) mixer.update((laps * clip.duration) / 7);
    return names;
  };
  assert.deepEqual(
    heard(() => {}, 1.999),
    [...forwards, ...forwards],
  );
  assert.deepEqual(
    heard((action) => action.setLoop(LoopOnce), 9),
    forwards,
  );
  const backwards = forwards.toReversed();
  assert.deepEqual(
    heard((action) => action.setLoop(LoopPingPong), 1.999),
    [...forwards, ...backwards],
  );
  assert.deepEqual(
    heard((action) => (action.timeScale = -1), 0.999),
    backwards,
  );
  assert.deepEqual(
    heard((action) => (action.weight = 0), 2),
    [],
  );
});

test("a subclip, a copy and a slowed clip have the events of their part", async () => {
  const [{ scene }, archive] = await withEvents();
  const [{ name, events, duration }] = archive.clips.filter(({ events }) => events.length > 1);
  const whole = new Mixer(scene, archive).clipAction(name).getClip();
  const timesIn = (clip) => {
    const [mixer, times] = [new Mixer(scene), []];
    mixer.addEventListener("event", () => times.push(mixer.time));
    mixer.clipAction(clip).setLoop(LoopOnce).play();
    while (mixer.time < 2 * duration) mixer.update(0.001);
    return times;
  };
  const assertAt = (clip, expected) => {
    const times = timesIn(clip);
    assert.equal(times.length, expected.length);
    times.forEach((time, i) => assert.ok(Math.abs(time - expected[i]) < 0.0011, `${time} s`));
  };
  const all = events.map(({ time }) => time);
  const start = whole.tracks[0].times.find((time) => time > all[0] + 0.01);
  const cut = AnimationUtils.subclip(whole, "late", start, 99, 1);
  assertAt(
    cut,
    all.slice(1).map((time) => time - start),
  );
  const slow = cut.clone();
  for (const track of slow.tracks) track.scale(2);
  assertAt(
    slow.resetDuration(),
    all.slice(1).map((time) => 2 * (time - start)),
  );
  assertAt(whole.clone(), all);
});

test("a subclip with root motion goes as that part of the source does", withCorpus, async () => {
  const name = "../bvh/accad_B15_WalkTurnAround180.bvh";
  const cut = (clip) => AnimationUtils.subclip(clip, "turn", 30, 90, 30);
  for (const make of [(clip) => withRootMotion(cut(clip)), (clip) => cut(withRootMotion(clip))]) {
    const [moved, plain] = await Promise.all([loadPacked(name), loadPacked(name)]);
    const mixers = [new Mixer(moved.scene), new AnimationMixer(plain.scene)];
    mixers[0].clipAction(make(moved.animations[0])).play();
    mixers[1].clipAction(cut(plain.animations[0])).play();
    assertSameWay(moved, plain, mixers, 1.9);
  }
});

async function withEvents() {
  const path = inProject("build/web/mannequin.glb");
  tarsus("convert", golden("characters/mannequin.tarsus"), "-o", path);
  return Promise.all([loadModel(path), Archive.open(golden("characters/mannequin.tarsus"))]);
}
