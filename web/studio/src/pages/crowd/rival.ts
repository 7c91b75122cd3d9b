import { type Archive, Pose } from "tarsus-motion";
import { findJoints } from "tarsus-motion/three";
import * as THREE from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";

const RATE = 30;
/** Seconds of a long capture that will do for timing. */
const LONGEST = 5;

/** A clip as a glTF exporter would leave it: keys at each frame, for whatever moves. */
function asKeyframes(archive: Archive, name: string): THREE.AnimationClip {
  const pose = new Pose(archive);
  const duration = Math.min(archive.clip(name).duration, LONGEST);
  const times = Array.from({ length: Math.round(duration * RATE) + 1 }, (_, i) => i / RATE);
  const frames = times.map((time) => pose.sample(name, time).toLocals().slice());
  const values = (from: number, size: number) =>
    frames.flatMap((frame) => [...frame.subarray(from, from + size)]);
  const tracks = archive.joints.flatMap((_, joint) => [
    new THREE.VectorKeyframeTrack(`joint${joint}.position`, times, values(10 * joint, 3)),
    new THREE.QuaternionKeyframeTrack(`joint${joint}.quaternion`, times, values(10 * joint + 3, 4)),
  ]);
  const moves = (track: THREE.KeyframeTrack) =>
    track.values.some((value, i) => value !== track.values[i % track.getValueSize()]);
  return new THREE.AnimationClip(name, duration, tracks.filter(moves));
}

/** Figures that three.js's own mixer takes from clips to bone matrices. They are never drawn. */
export class Rival {
  private readonly clips: THREE.AnimationClip[];
  private readonly figures: {
    mixer: THREE.AnimationMixer;
    root: THREE.Object3D;
    skins: THREE.Skeleton[];
  }[] = [];

  constructor(
    private readonly model: THREE.Object3D,
    private readonly archive: Archive,
    clips: readonly string[],
  ) {
    this.clips = clips.map((name) => asKeyframes(archive, name));
  }

  /** Milliseconds for `count` of them. */
  update(seconds: number, count: number): number {
    while (this.figures.length < count) this.add();
    const start = performance.now();
    for (let i = 0; i < count; i++) {
      const { mixer, root, skins } = this.figures[i];
      mixer.update(seconds);
      root.updateMatrixWorld();
      for (const skeleton of skins) skeleton.update();
    }
    return performance.now() - start;
  }

  private add(): void {
    const root = clone(this.model);
    // Meshes of one skin share a skeleton, which a copy has once for each.
    const meshes = root.getObjectsByProperty("isSkinnedMesh", true) as THREE.SkinnedMesh[];
    const skins = [
      ...new Map(meshes.map(({ skeleton }) => [skeleton.boneInverses, skeleton])).values(),
    ];
    // Its tracks find joints by name, and cannot take a dot in one.
    findJoints(root, this.archive.joints).forEach((object, joint) =>
      Object.assign(object ?? root.add(new THREE.Bone()).children.at(-1) ?? {}, {
        name: `joint${joint}`,
      }),
    );
    const mixer = new THREE.AnimationMixer(root);
    for (const clip of this.clips) mixer.clipAction(clip).setEffectiveWeight(0.5).play();
    this.figures.push({ mixer: mixer.update(this.figures.length / 7), root, skins });
  }
}
