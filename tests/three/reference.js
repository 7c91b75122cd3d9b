// What three.js makes of a file: { root, joints: [{ name, object }], clips, weights },
// and for glTF its meshes.

import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { AnimationMixer, Group, KeyframeTrack, InterpolateDiscrete, LoopOnce, MeshBasicMaterial } from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

// In 32 bits, the time of a BVH's frame is microseconds off, and a fast foot 0.01 mm.
KeyframeTrack.prototype.TimeBufferType = Float64Array;

/** Zeroes each offset that position channels replace, because three.js adds the two. */
export function withoutReplacedOffsets(text) {
  return text.replace(/OFFSET\s+(\S+)\s+(\S+)\s+(\S+)(\s+CHANNELS.*)/g, (_, x, y, z, channels) => {
    const kept = [x, y, z].map((value, i) =>
      channels.includes("XYZ"[i] + "position") ? 0 : value,
    );
    return `OFFSET ${kept.join(" ")}${channels}`;
  });
}

export function loadBvh(text, unit) {
  const { skeleton, clip } = new BVHLoader().parse(text);
  const root = new Group().add(skeleton.bones[0]);
  for (const bone of skeleton.bones) bone.position.multiplyScalar(unit);
  for (const track of clip.tracks.filter(({ name }) => name.endsWith(".position"))) {
    track.values = Float64Array.from(track.values, (value) => value * unit);
  }
  const bones = skeleton.bones.filter((bone) => bone.name !== "ENDSITE");
  const joints = bones.map((object) => ({ name: object.name, object }));
  return { root, joints, clips: [clip], weights: new Map() };
}

/** The indices of the skins' joints, the nodes whose transform is animated, and their ancestors. */
function jointNodes({ nodes, skins = [], animations = [] }) {
  const targets = animations.flatMap(({ channels }) => channels.map(({ target }) => target));
  const found = new Set([
    ...skins.flatMap((skin) => skin.joints),
    ...targets.filter(({ path }) => path !== "weights").map(({ node }) => node),
  ]);
  for (const child of found) {
    const parent = nodes.findIndex(({ children }) => children?.includes(child));
    if (parent >= 0) found.add(parent);
  }
  return [...found].sort((a, b) => a - b);
}

/** Stands in for the parts of the loader that need a browser. */
function withoutBrowser(parser, folder) {
  const buffers = parser.json.buffers.map(
    ({ uri }) =>
      uri &&
      (uri.startsWith("data:")
        ? Buffer.from(uri.slice(uri.indexOf(",") + 1), "base64")
        : readFileSync(join(folder, decodeURIComponent(uri)))),
  );
  return {
    name: "without_browser",
    loadMaterial: async () => new MeshBasicMaterial(),
    loadBufferView(index) {
      const { buffer, byteOffset = 0, byteLength } = parser.json.bufferViews[index];
      const bytes = buffers[buffer]?.subarray(byteOffset, byteOffset + byteLength);
      return bytes && Promise.resolve(new Uint8Array(bytes).buffer);
    },
  };
}

export async function loadGltf(path) {
  const loader = new GLTFLoader().register((parser) => withoutBrowser(parser, dirname(path)));
  const bytes = new Uint8Array(readFileSync(path)).buffer;
  const { scene, animations, parser } = await loader.parseAsync(bytes, "");
  const objects = await parser.getDependencies("node");
  const nodes = objects.map((object, i) => ({
    name: parser.json.nodes[i].name || `node_${i}`,
    object,
  }));

  const weights = new Map();
  for (const { name, object } of nodes) {
    for (const [target, i] of Object.entries(object.morphTargetDictionary ?? {})) {
      const label = target === String(i) ? `morph_${i}` : target;
      weights.set(`${name}.${label}`, () => object.morphTargetInfluences[i]);
    }
  }
  // A node of several primitives is a group of meshes, which come before its child nodes.
  const meshes = objects.flatMap((object) =>
    [object, ...object.children.filter((child) => !objects.includes(child))].filter(
      (part) => part.isMesh,
    ),
  );
  return {
    root: scene,
    joints: jointNodes(parser.json).map((i) => nodes[i]),
    clips: animations,
    weights,
    meshes,
  };
}

/** The time at which three.js shows what Tarsus does: a step is there 10 µs before its key. */
export function afterSteps(clip, time) {
  const stepped = clip.tracks.filter((track) => track.getInterpolation() === InterpolateDiscrete);
  const keys = stepped.flatMap(({ times }) => [...times]);
  return keys.find((key) => key >= time && key - time <= 1e-5) ?? time;
}

/** Calls `use` with a function that puts the model at a time of the clip, then restores the model. */
export function playing({ root }, clip, use) {
  const mixer = new AnimationMixer(root);
  const action = mixer.clipAction(clip).setLoop(LoopOnce);
  action.clampWhenFinished = true;
  use((time) => {
    action.reset().play();
    mixer.setTime(time);
    root.updateMatrixWorld(true);
  });
  mixer.stopAllAction();
}
