// Prints the figures of docs/benchmarks.md: swings at several frame rates, and times, beside three-vrm.
//   node compare.mjs SOLVER.wasm FOLDER_WITH_NODE_MODULES [AVATAR.vrm AVATAR.tarsus JOINTS.json]
import console from "node:console";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { WASI } from "node:wasi";

const [solverPath, peers, avatarPath, archivePath, summaryPath] = process.argv.slice(2);
const peer = (path) => import(pathToFileURL(resolve(peers, "node_modules", path)).href);
const THREE = await peer("three/build/three.module.js");
const VRM = await peer("@pixiv/three-vrm/lib/three-vrm.module.js");
const { GLTFLoader } = await peer("three/examples/jsm/loaders/GLTFLoader.js");

const wasi = new WASI({ version: "preview1" });
const { instance } = await WebAssembly.instantiate(readFileSync(solverPath), {
  wasi_snapshot_preview1: wasi.wasiImport,
});
wasi.initialize(instance);
const solver = instance.exports;

// Each side is {update(seconds, x, y, z, yaw), position(joint)}, with positions in model space.

function ours() {
  let matrices = 0;
  return {
    update: (seconds, x, y, z, yaw) => (matrices = solver.update(seconds, x, y, z, yaw)),
    position: (joint) => [...new Float32Array(solver.memory.buffer, matrices + 64 * joint + 48, 3)],
  };
}

function theirs(root, manager, nodes) {
  return {
    update(seconds, x, y, z, yaw) {
      root.position.set(x, y, z);
      root.rotation.y = yaw;
      manager.update(seconds);
    },
    position: (joint) =>
      root.worldToLocal(nodes[joint].getWorldPosition(new THREE.Vector3())).toArray(),
  };
}

/** Chains that hang side by side from one root, with spheres beside them: ours and theirs. */
function chains(count, bones, length, spheres, stiffness, dragForce, gravityPower) {
  const makeTheirs = () => {
    const root = new THREE.Object3D();
    const nodes = [root];
    const colliders = Array.from({ length: spheres }, (_, i) => {
      const offset = new THREE.Vector3(0.05 * i - 0.06, -0.3, 0.02);
      const shape = new VRM.VRMSpringBoneColliderShapeSphere({ offset, radius: 0.04 });
      return new VRM.VRMSpringBoneCollider(shape);
    });
    for (const collider of colliders) root.add(collider);
    const manager = new VRM.VRMSpringBoneManager();
    const settings = { hitRadius: 0.01, stiffness, dragForce, gravityPower };
    for (let chain = 0; chain < count; ++chain) {
      for (let i = 0; i <= bones; ++i) {
        const parent = i === 0 ? root : nodes.at(-1);
        const node = new THREE.Object3D();
        node.position.set(i === 0 ? 0.04 * chain : 0, i === 0 ? 0 : -length / bones, 0);
        parent.add(node);
        nodes.push(node);
        parent.updateMatrix();
        if (i > 0) {
          manager.addJoint(new VRM.VRMSpringBoneJoint(parent, node, settings, [{ colliders }]));
        }
      }
    }
    root.updateMatrixWorld(true);
    manager.setInitState();
    return theirs(root, manager, nodes);
  };
  const makeOurs = () => {
    solver.chains(count, bones, length, spheres, stiffness, dragForce, gravityPower);
    return ours();
  };
  return [makeOurs, makeTheirs];
}

async function avatar() {
  const names = JSON.parse(readFileSync(summaryPath, "utf8")).joints.map((joint) => joint.name);
  const loader = new GLTFLoader()
    .register((parser) => new VRM.VRMSpringBoneLoaderPlugin(parser))
    .register(() => ({ name: "no textures", loadTexture: async () => new THREE.Texture() }));
  const gltf = await loader.parseAsync(new Uint8Array(readFileSync(avatarPath)).buffer, "");
  const manager = gltf.userData.vrmSpringBoneManager;
  const nodes = names.map((name) =>
    gltf.scene.getObjectByName(THREE.PropertyBinding.sanitizeNodeName(name)),
  );
  const makeOurs = () => {
    const bytes = readFileSync(archivePath);
    const at = solver.room(bytes.length);
    new Uint8Array(solver.memory.buffer).set(bytes, at);
    solver.open();
    return ours();
  };
  const makeTheirs = () => {
    gltf.scene.position.set(0, 0, 0);
    gltf.scene.rotation.y = 0;
    gltf.scene.updateMatrixWorld(true);
    manager.reset();
    return theirs(gltf.scene, manager, nodes);
  };
  const ends = [...manager.joints].filter((joint) => !joint.child).map((joint) => joint.bone);
  return [[makeOurs, makeTheirs], ends.map((end) => [end.name, nodes.indexOf(end)])];
}

const wave = (hertz, time) => Math.sin(2 * Math.PI * hertz * time);
const sway = (time) => [0.05 * wave(1, time), 0, 0, 0];
const skip = (time) => [0, 0.05 * wave(2, time), 1.5 * time, 0.6 * wave(1, time)];

/** The diagonal in mm of the box that a joint keeps to, from the fourth second to the eighth. */
function swing(side, joint, rate, motion) {
  const seen = [];
  side.update(0, ...motion(0));
  for (let frame = 1; frame <= 8 * rate; ++frame) {
    side.update(1 / rate, ...motion(frame / rate));
    if (frame > 4 * rate) seen.push(side.position(joint));
  }
  const range = (values) => Math.max(...values) - Math.min(...values);
  return 1000 * Math.hypot(...[0, 1, 2].map((axis) => range(seen.map((at) => at[axis]))));
}

/** three-vrm measures a bone from its joint now to its child a frame ago. This mends that. */
function withTrueLengths(measure) {
  const { prototype } = VRM.VRMSpringBoneJoint;
  const original = prototype._calcWorldSpaceBoneLength;
  prototype._calcWorldSpaceBoneLength = function () {
    this._worldSpaceBoneLength = this.initialLocalChildPosition.length();
  };
  const result = measure();
  prototype._calcWorldSpaceBoneLength = original;
  return result;
}

function printSwings(label, [makeOurs, makeTheirs], joint, motion) {
  const rates = [30, 60, 144, 240];
  const own = rates.map((rate) => swing(makeOurs(), joint, rate, motion));
  const other = rates.map((rate) => swing(makeTheirs(), joint, rate, motion));
  const exact = withTrueLengths(() => swing(makeTheirs(), joint, 60, motion));
  const listed = (swings) => swings.map((mm) => mm.toFixed(1).padStart(6)).join(" ");
  const percent = (ratio) => `${(100 * (ratio - 1)).toFixed(2)} %`;
  console.log(
    `${label.padEnd(46)} ${listed(own)} | ${listed(other)} | ` +
      `${percent(Math.max(...own) / Math.min(...own))} apart, ${percent(own[1] / other[1])} off, ` +
      `${percent(own[1] / exact)} with true lengths`,
  );
}

/** The least of many rounds, taken in turn, since others use the machine. */
function printTimes(label, makers, rate, jitter = 0) {
  const sides = makers.map((make) => make());
  const least = sides.map(() => Infinity);
  const times = sides.map(() => 0);
  for (let round = 0; round < 150; ++round) {
    sides.forEach((side, i) => {
      const start = performance.now();
      for (let frame = 0; frame < 240; ++frame) {
        const seconds = (1 + jitter * Math.sin(frame * 2.4)) / rate;
        times[i] += seconds;
        side.update(seconds, 0.05 * wave(1, times[i]), 0, 0, 0);
      }
      least[i] = Math.min(least[i], ((performance.now() - start) * 1000) / 240);
    });
  }
  const [own, other] = least;
  console.log(
    `${label.padEnd(46)} ${own.toFixed(1)} us, three-vrm ${other.toFixed(1)} us: ` +
      (own / other).toFixed(3),
  );
}

console.log("a frame of 100 joints, with posing them");
for (const spheres of [0, 8]) {
  const rig = chains(10, 10, 0.4, spheres, 1, 0.4, 0.2);
  printTimes(`10 chains, ${spheres} spheres, 60 Hz`, rig, 60);
  printTimes(`10 chains, ${spheres} spheres, 60 Hz with 3 % of jitter`, rig, 60, 0.03);
  printTimes(`10 chains, ${spheres} spheres, 144 Hz`, rig, 144);
  printTimes(`10 chains, ${spheres} spheres, 30 Hz`, rig, 30);
  printTimes(`25 chains, ${spheres} spheres, 60 Hz`, chains(25, 4, 0.4, spheres, 1, 0.4, 0.2), 60);
}

console.log("swing in mm at 30, 60, 144 and 240 Hz: Tarsus | three-vrm");
for (const stiffness of [0.25, 1, 4]) {
  for (const drag of [0.1, 0.4, 0.8]) {
    const rig = chains(1, 4, 0.4, 0, stiffness, drag, 0);
    printSwings(`stiffness ${stiffness}, drag ${drag}`, rig, 5, sway);
  }
}
printSwings("stiffness 0, drag 0.1, gravity 0.5", chains(1, 4, 0.4, 0, 0, 0.1, 0.5), 5, sway);
printSwings("stiffness 1, drag 0.4, a sphere", chains(1, 4, 0.4, 1, 1, 0.4, 0), 5, sway);
printSwings("stiffness 1, drag 0.4, 10 bones", chains(1, 10, 0.4, 0, 1, 0.4, 0), 11, sway);
if (avatarPath) {
  const [makers, ends] = await avatar();
  for (const [name, joint] of ends) {
    printSwings(`${name}, swaying`, makers, joint, sway);
    printSwings(`${name}, skipping`, makers, joint, skip);
  }
}
