import {
  type AnimationClip,
  type KeyframeTrack,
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
import { originOf, PackedClip, ROTATION, sourceOf, type Timing, widthOf } from "./tracks.js";

/** Seconds. */
const STEP_SIDE = 2.5e-6;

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

/** A joint's position or quaternion track, less the path. The joints above it are at rest. */
function inPlace(
  clip: PackedClip,
  { rate, start }: Timing,
  joint: number,
  track: KeyframeTrack,
): void {
  const { sampler } = clip;
  const above = modelMatrixOf(sampler, sampler.rest(), sampler.parents[joint]);
  const [position, rotation] = [new Vector3(), new Quaternion()];
  const { times, values } = track;
  times.forEach((time, key) => {
    // Two keys at one time are the two sides of a step.
    const side = STEP_SIDE * (+(time === times[key - 1]) - +(time === times[key + 1]));
    const [x, y, z, heading] = [0, 1, 2, 3].map((part) =>
      pathAt(clip, (time - start) / rate + side, part),
    );
    const path = new Matrix4().makeRotationY(heading).setPosition(x, y, z);
    const undo = path.multiply(above).invert().multiply(above);
    if (track.ValueTypeName === "quaternion") {
      undo.decompose(position, rotation, new Vector3());
      rotation
        .normalize()
        .multiply(new Quaternion().fromArray(values, 4 * key))
        .toArray(values, 4 * key);
    } else {
      position
        .fromArray(values, 3 * key)
        .applyMatrix4(undo)
        .toArray(values, 3 * key);
    }
  });
}

/** For a position or a quaternion that a clip does not key, and that the path yet changes. */
function heldAtRest(
  { sampler }: PackedClip,
  joint: number,
  property: number,
  name: string,
  times: Float32Array,
): KeyframeTrack {
  const [rest, place] = [sampler.rest(), sampler.placeOf(joint, property)];
  const value = Array.from({ length: widthOf(property) }, (_, i) => rest[place + LANES * i]);
  const Type = property === ROTATION ? QuaternionKeyframeTrack : VectorKeyframeTrack;
  return new Type(
    name,
    times.slice(),
    [...times].flatMap(() => value),
  );
}

/** Whether a joint rests at its parent's origin, and its tracks only hold it there. */
function staysAtOrigin(
  { sampler, targets }: PackedClip,
  joint: number,
  tracks: KeyframeTrack[],
): boolean {
  const rest = sampler.rest();
  return ["position", "quaternion"].every((name, property) => {
    const [place, width] = [sampler.placeOf(joint, property), widthOf(property)];
    const expected = (i: number) => (property === ROTATION ? rest[place + LANES * (i % width)] : 0);
    const track = tracks.find((other) => other.name === `${targets.joints[joint]}.${name}`);
    const values = track?.values ?? [0, 1, 2].map((i) => rest[place + LANES * i]);
    return (
      values.every((value, i) => Math.abs(value - expected(i)) < 1e-4) &&
      (property === ROTATION || [0, 1, 2].every((i) => rest[place + LANES * i] === 0))
    );
  });
}

/**
 * A packed clip that plays on the spot, while a Mixer moves its root object along the clip's path.
 * A clip that was made on the spot travels as its feet imply. Each clip has one such twin.
 */
export function withRootMotion(clip: AnimationClip): AnimationClip {
  const source = sourceOf(clip);
  const known = source?.clip.path ? clip : made.get(clip);
  if (known) return known;
  if (!source) throw invalid(`'${clip.name}' has no root motion, since it is not a packed clip`);
  const packed = source.clip;
  const { sampler, index, targets, keys } = packed;
  const twin = clip.clone();
  // A still joint above the hips leaves the path to them, or the two would not blend.
  const still = new Set<number>();
  const isKeyed = (joint: number) =>
    !still.has(joint) && [0, 1].some((kind) => sampler.isKeyed(index, joint, kind));
  const isBelowKeyed = (joint: number): boolean => {
    const parent = sampler.parents[joint];
    return parent >= 0 && (isKeyed(parent) || isBelowKeyed(parent));
  };
  for (let before = -1; still.size > before;) {
    before = still.size;
    for (const joint of new Set(sampler.parents)) {
      if (joint < 0 || !isKeyed(joint) || isBelowKeyed(joint)) continue;
      if (staysAtOrigin(packed, joint, twin.tracks)) still.add(joint);
    }
  }
  const hasPath = keys.samples.some((time) => [0, 1, 2, 3].some((i) => pathAt(packed, time, i)));
  let top = -1;
  targets.joints.forEach((prefix, joint) => {
    if (prefix === undefined || !isKeyed(joint) || isBelowKeyed(joint)) return;
    const pair = [`${prefix}.position`, `${prefix}.quaternion`];
    let topmost = twin.tracks.filter(({ name }) => pair.includes(name));
    const others = twin.tracks.filter((track) => !topmost.includes(track));
    // A clip that was cut down to other joints stays so.
    if (topmost.length === 0) return;
    if (hasPath) {
      topmost = pair.map(
        (name, property) =>
          topmost.find((track) => track.name === name) ??
          heldAtRest(packed, joint, property, name, topmost[0].times),
      );
      for (const track of topmost) inPlace(packed, source, joint, track);
    }
    twin.tracks = [...topmost, ...others];
    top = joint;
  });
  // Its tracks know of it, so that a copy travels too.
  const own = new PackedClip(sampler, index, targets);
  if (top >= 0) own.path = { travel: travelOf(packed, top), track: twin.tracks[0].name };
  for (const origin of twin.tracks.map(originOf)) if (origin?.clip === packed) origin.clip = own;
  made.set(clip, twin);
  return twin;
}
