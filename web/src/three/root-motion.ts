import {
  type AnimationClip,
  Matrix4,
  type Object3D,
  PropertyBinding,
  Quaternion,
  QuaternionKeyframeTrack,
  Vector3,
  VectorKeyframeTrack,
} from "three";
import { LANES, type Sampler } from "../clips/sampler.js";
import { invalid } from "../error.js";
import { nestingOf } from "./heading.js";
import type { Step, Travel } from "./progress.js";
import { originOf, PackedClip, packedClipOf, packedClips } from "./tracks.js";

const made = new WeakMap<AnimationClip, AnimationClip>();

function pathAt({ sampler, index }: PackedClip, time: number, part: number): number {
  return sampler.engine.call.clip_path(sampler.handle, index, time, part);
}

/** Adds a level vector, turned by `heading` about +y. */
function addTurned(step: Step, x: number, z: number, heading: number): void {
  step.x += x * Math.cos(heading) + z * Math.sin(heading);
  step.z += z * Math.cos(heading) - x * Math.sin(heading);
}

/** `joint` is a topmost one, by which the archive's space is found in a mixer's root. */
function travelOf(clip: PackedClip, joint: number): Travel {
  const { sampler, index, targets } = clip;
  const [x, y, z] = [0, 1, 2].map((axis) =>
    sampler.engine.call.clip_implied_velocity(sampler.handle, index, axis),
  );
  const spaces = new WeakMap<Object3D, Object3D>();
  const spaceIn = (root: Object3D) => {
    let space = (PropertyBinding.findNode(root, targets.joints[joint] ?? "") ?? root) as Object3D;
    for (let at = joint; at >= 0 && space !== root; at = sampler.parents[at])
      space = space.parent ?? root;
    return space;
  };
  return (from, to, step, root) => {
    const space = spaces.get(root) ?? spaceIn(root);
    spaces.set(root, space);
    const { heading, scale } = nestingOf(space, root);
    const gain = (part: number) => pathAt(clip, to, part) - pathAt(clip, from, part);
    const [facing, way] = [step.heading + heading, scale * (to - from)];
    addTurned(step, scale * gain(0), scale * gain(2), facing - pathAt(clip, from, 3));
    addTurned(step, x * way, z * way, facing);
    step.y += scale * gain(1) + y * way;
    step.heading += gain(3);
  };
}

/** From a joint to model space, in a pose of the sampler's. */
function modelMatrixOf(sampler: Sampler, pose: Float32Array, joint: number): Matrix4 {
  if (joint < 0) return new Matrix4();
  const [position, rotation, scale] = [0, 1, 2].map((property) =>
    [0, 1, 2, 3].map((i) => pose[sampler.placeOf(joint, property) + LANES * i]),
  );
  return modelMatrixOf(sampler, pose, sampler.parents[joint]).multiply(
    new Matrix4().compose(
      new Vector3().fromArray(position),
      new Quaternion().fromArray(rotation),
      new Vector3().fromArray(scale),
    ),
  );
}

/** The position and the quaternion of a joint, less the path. */
function inPlace(clip: PackedClip, joint: number, prefix: string) {
  const { sampler, index, keys } = clip;
  const [positions, rotations]: number[][] = [[], []];
  const [position, rotation, scale] = [new Vector3(), new Quaternion(), new Vector3()];
  for (const time of keys.samples) {
    const [x, y, z, heading] = [0, 1, 2, 3].map((part) => pathAt(clip, time, part));
    const pose = sampler.sample(index, time);
    modelMatrixOf(sampler, pose, sampler.parents[joint])
      .invert()
      .multiply(new Matrix4().makeRotationY(heading).setPosition(x, y, z).invert())
      .multiply(modelMatrixOf(sampler, pose, joint))
      .decompose(position, rotation, scale);
    positions.push(...position);
    rotations.push(...rotation.normalize());
  }
  return [
    new VectorKeyframeTrack(`${prefix}.position`, keys.times.slice(), positions),
    new QuaternionKeyframeTrack(`${prefix}.quaternion`, keys.times.slice(), rotations),
  ];
}

/**
 * A packed clip that plays on the spot, while a Mixer moves its root object along the clip's path.
 * A clip that was made on the spot travels as its feet imply. Each clip has one such twin.
 */
export function withRootMotion(clip: AnimationClip): AnimationClip {
  const packed = packedClipOf(clip);
  const known = packed?.path ? clip : made.get(clip);
  if (known) return known;
  if (!packed) throw invalid(`'${clip.name}' has no root motion, since it is not a packed clip`);
  const { sampler, index, targets, keys } = packed;
  const twin = clip.clone();
  const isKeyed = (joint: number) => [0, 1].some((kind) => sampler.isKeyed(index, joint, kind));
  const isBelowKeyed = (joint: number): boolean => {
    const parent = sampler.parents[joint];
    return parent >= 0 && (isKeyed(parent) || isBelowKeyed(parent));
  };
  const hasPath = keys.samples.some((time) => [0, 1, 2, 3].some((i) => pathAt(packed, time, i)));
  const names = new Set(twin.tracks.map(({ name }) => name));
  let top = -1;
  targets.joints.forEach((prefix, joint) => {
    if (prefix === undefined || !isKeyed(joint) || isBelowKeyed(joint)) return;
    const pair = [`${prefix}.position`, `${prefix}.quaternion`];
    // A clip that was cut down to other joints stays so.
    if (!pair.some((name) => names.has(name))) return;
    const topmost = twin.tracks.filter(({ name }) => pair.includes(name));
    const others = twin.tracks.filter((track) => !topmost.includes(track));
    twin.tracks = [...(hasPath ? inPlace(packed, joint, prefix) : topmost), ...others];
    top = joint;
  });
  // Its tracks know of it, so that a copy travels too.
  const own = new PackedClip(sampler, index, targets);
  if (top >= 0) own.path = { travel: travelOf(packed, top), track: twin.tracks[0].name };
  for (const origin of twin.tracks.map(originOf)) if (origin?.clip === packed) origin.clip = own;
  packedClips.set(twin, own);
  made.set(clip, twin);
  return twin;
}
