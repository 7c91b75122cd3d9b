// The least that a page does with a packed model.

import { Mixer, tarsusPlugin } from "tarsus-motion/three";
import { Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** Where a foot is, a moment into a run. */
export async function play(url) {
  const { scene, animations } = await new GLTFLoader().register(tarsusPlugin).loadAsync(url);
  const mixer = new Mixer(scene);
  mixer.clipAction(animations.find(({ name }) => name === "run")).play();
  mixer.update(0.15);
  return scene.getObjectByName("footL").getWorldPosition(new Vector3()).toArray();
}
