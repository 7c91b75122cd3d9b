// CPU time from clips to bone matrices for skinned characters that blend two clips: 1,000 in a Crowd
// and 100 under a Mixer each, against as many under AnimationMixer.
//   node bench/mixers.js [MODEL CLIP CLIP], with a model of the corpus

import console from "node:console";
import process from "node:process";
import { Archive, Graph } from "tarsus-motion";
import { Crowd, Mixer } from "tarsus-motion/three";
import { AnimationClip, AnimationMixer } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { compressed, loadModel, packed } from "../test/files.js";

const [model = "Knight.glb", ...names] = process.argv.slice(2);
const clips = names.length > 0 ? names : ["Walking_A", "Running_A"];
const source = await loadModel(model);

/** A frame of ordinary SkinnedMeshes. */
function mixersOf(Type, { scene, animations }, length) {
  const all = Array.from({ length }, (_, i) => {
    const root = clone(scene);
    const mixer = new Type(root);
    for (const name of clips)
      mixer.clipAction(AnimationClip.findByName(animations, name)).setEffectiveWeight(0.5).play();
    mixer.update(i / 100);
    // Cloning gives each mesh a skeleton of its own. One is enough.
    return { root, mixer, skeleton: root.getObjectByProperty("isSkinnedMesh", true).skeleton };
  });
  return () => {
    for (const { root, mixer, skeleton } of all) {
      mixer.update(1 / 60);
      root.updateMatrixWorld();
      skeleton.update();
    }
  };
}

async function crowdOf(capacity) {
  const state = { name: "move", blend: "mix", clips: clips.map((clip, at) => ({ clip, at })) };
  const archive = await Archive.open(compressed(model));
  const graph = new Graph(archive, { parameters: { mix: 0.5 }, state });
  const crowd = new Crowd(source.scene, graph, { capacity });
  for (let i = 0; i < capacity; i++) crowd.addFigure().skip(i / 100);
  return () => crowd.update(1 / 60);
}

function race(title, rounds, ...frames) {
  const best = frames.map(() => Infinity);
  for (let round = 0; round < rounds; round++) {
    frames.forEach((frame, side) => {
      for (let i = 0; i < 5; i++) {
        const start = process.hrtime.bigint();
        frame();
        best[side] = Math.min(best[side], Number(process.hrtime.bigint() - start) / 1e6);
      }
    });
  }
  const [three, tarsus] = best.map((ms) => ms.toFixed(2));
  const ratio = (best[0] / best[1]).toFixed(1);
  console.log(`${title}: three.js ${three} ms, Tarsus ${tarsus} ms: 1/${ratio}`);
}

const small = await loadModel(packed(model));
race("100, Mixer", 100, mixersOf(AnimationMixer, source, 100), mixersOf(Mixer, small, 100));
race("1,000, Crowd", 20, mixersOf(AnimationMixer, source, 1000), await crowdOf(1000));
