// CPU time from clips to bone matrices for 1,000 skinned characters that blend two clips.
//   node bench/mixers.js [MODEL CLIP CLIP], with a model of the corpus

import console from "node:console";
import process from "node:process";
import { Archive, Graph } from "tarsus-motion";
import { Crowd } from "tarsus-motion/three";
import { AnimationMixer } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { compressed, loadModel } from "../test/files.js";

const COUNT = 1000;
const [model = "Knight.glb", ...names] = process.argv.slice(2);
const clips = names.length > 0 ? names : ["Walking_A", "Running_A"];
const { scene, animations } = await loadModel(model);

const theirs = Array.from({ length: COUNT }, (_, i) => {
  const root = clone(scene);
  const mixer = new AnimationMixer(root);
  for (const name of clips) {
    mixer
      .clipAction(animations.find((clip) => clip.name === name))
      .setEffectiveWeight(0.5)
      .play();
  }
  mixer.update(i / 100);
  // Cloning gives each mesh a skeleton of its own. One is enough.
  return { root, mixer, skeleton: root.getObjectByProperty("isSkinnedMesh", true).skeleton };
});

const state = { name: "move", blend: "mix", clips: clips.map((clip, at) => ({ clip, at })) };
const graph = new Graph(await Archive.open(compressed(model)), { parameters: { mix: 0.5 }, state });
const crowd = new Crowd(scene, graph, { capacity: COUNT });
for (let i = 0; i < COUNT; i++) crowd.addFigure().skip(i / 100);

const frames = {
  three() {
    for (const { root, mixer, skeleton } of theirs) {
      mixer.update(1 / 60);
      root.updateMatrixWorld();
      skeleton.update();
    }
  },
  tarsus: () => crowd.update(1 / 60),
};
const best = { three: Infinity, tarsus: Infinity };
for (let round = 0; round < 20; round++) {
  for (const [name, frame] of Object.entries(frames)) {
    for (let i = 0; i < 5; i++) {
      const start = process.hrtime.bigint();
      frame();
      best[name] = Math.min(best[name], Number(process.hrtime.bigint() - start) / 1e6);
    }
  }
}
const [three, tarsus] = [best.three, best.tarsus].map((ms) => ms.toFixed(2));
console.log(
  `three.js ${three} ms, Tarsus ${tarsus} ms: 1/${(best.three / best.tarsus).toFixed(1)}`,
);
