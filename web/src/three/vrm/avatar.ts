// An avatar of three-vrm's, and tracks for its normalized bones.

import {
  type KeyframeTrack,
  type Object3D,
  Quaternion,
  QuaternionKeyframeTrack,
  Vector3,
  VectorKeyframeTrack,
} from "three";
import { trackPrefixOf } from "../tracks.js";

/** What is needed of three-vrm's `VRM`. */
export interface Avatar {
  scene: Object3D;
  meta: { metaVersion: string };
  humanoid: {
    normalizedHumanBones: Partial<Record<string, { node: Object3D }>>;
    normalizedRestPose: Partial<Record<string, { position?: readonly number[] }>>;
  };
  expressionManager?: { getExpressionTrackName(name: string): string | null } | undefined;
  lookAt?: { yaw: number; pitch: number } | undefined;
}

export interface Bone {
  role: string;
  node: Object3D;
  parent: number;
  /** From its parent, when the avatar is at rest and faces +z. */
  offset: Vector3;
}

/** A pose of an avatar that faces +z, in its model space. */
export interface BodyPose {
  hips: Vector3;
  /** Of each bone, from rest. One without any follows its parent. */
  rotations: (Quaternion | undefined)[];
}

/** A half turn about +y takes a VRM 0.x, which faces -z, to the other way round, and back. */
const signOf = ({ meta }: Avatar) => (meta.metaVersion === "0" ? -1 : 1);

export function bonesOf(avatar: Avatar): Bone[] {
  const { normalizedHumanBones, normalizedRestPose } = avatar.humanoid;
  const all = Object.entries(normalizedHumanBones).flatMap(([role, bone]) =>
    bone ? { role, node: bone.node } : [],
  );
  return all.map(({ role, node }) => {
    const [x, y, z] = normalizedRestPose[role]?.position ?? [0, 0, 0];
    const offset = new Vector3(signOf(avatar) * x, y, signOf(avatar) * z);
    return { role, node, offset, parent: all.findIndex((bone) => bone.node === node.parent) };
  });
}

export function bodyTracks(
  avatar: Avatar,
  times: number[],
  poses: readonly BodyPose[],
): KeyframeTrack[] {
  const [sign, bones] = [signOf(avatar), bonesOf(avatar)];
  const rotationOf = (pose: BodyPose, joint: number): Quaternion =>
    joint < 0 ? new Quaternion() : (pose.rotations[joint] ?? rotationOf(pose, bones[joint].parent));
  return bones.flatMap(({ role, node, parent }, joint): KeyframeTrack[] => {
    const values = poses.flatMap((pose) => {
      const above = rotationOf(pose, parent).clone().invert();
      const { x, y, z, w } = above.multiply(rotationOf(pose, joint)).normalize();
      return [sign * x, y, sign * z, w];
    });
    const turns = new QuaternionKeyframeTrack(`${trackPrefixOf(node)}.quaternion`, times, values);
    // Eyes and a jaw that the source does not move stay free for three-vrm or the user.
    const rests = values.every((value, i) => i % 4 === 3 || Math.abs(value) < 1e-6);
    if (role !== "hips") return rests && /Eye$|^jaw$/.test(role) ? [] : [turns];
    const places = poses.flatMap(({ hips: { x, y, z } }) => [sign * x, y, sign * z]);
    return [new VectorKeyframeTrack(`${trackPrefixOf(node)}.position`, times, places), turns];
  });
}
