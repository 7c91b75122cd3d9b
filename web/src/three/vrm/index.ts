/** @module tarsus-motion/vrm */

// Any humanoid clip on an avatar that three-vrm has loaded.

import { AnimationClip, Matrix4, Quaternion, Vector3 } from "three";
import type { ReadOptions, RetargetOptions } from "../../compressor/native.js";
import { Scene } from "../../compressor/scene.js";
import { invalid } from "../../error.js";
import { bytesOf, isAddress, type Source } from "../../source.js";
import { type Avatar, bodyTracks, type Bone, bonesOf } from "./avatar.js";
import { clipsOfVrma, isVrma } from "./vrma.js";

export type { Avatar } from "./avatar.js";

export interface AvatarOptions extends Pick<
  RetargetOptions,
  "clips" | "map" | "plantFeet" | "fitArms"
> {
  /** The length of the source's unit, where it is guessed wrong. */
  unit?: ReadOptions["unit"];
}

/** A triangle on the floor, from an ankle: a person's heel and toes, in fractions of the hips' height. */
const SOLE = [-0.03, 0, -0.05, 0.03, 0, -0.05, 0, 0, 0.2];

/**
 * The normalized bones as a VRM 1.0 of their own, so that each one's role is known. An avatar stands
 * on the floor at rest, however high its ankles are, and soles of its own tell the retargeting so.
 */
function openRig(bones: readonly Bone[]): Promise<Scene> {
  const childrenOf = (joint: number) =>
    bones.flatMap(({ parent }, i) => (parent === joint ? i : []));
  const heightOf = (joint: number): number =>
    joint < 0 ? 0 : bones[joint].offset.y + heightOf(bones[joint].parent);
  const nodes: object[] = [];
  const size = heightOf(childrenOf(-1)[0]);
  const soles: object[] = [];
  bones.forEach(({ role, offset }, joint) => {
    const children = childrenOf(joint);
    if (role.endsWith("Foot")) {
      const sole = { mesh: 0, translation: [0, -heightOf(joint), 0], scale: [size, size, size] };
      children.push(bones.length + soles.push(sole) - 1);
    }
    nodes.push({ name: role, translation: offset.toArray(), children });
  });
  const humanBones = Object.fromEntries(bones.map(({ role }, node) => [role, { node }]));
  const corners = new Uint8Array(Float32Array.from(SOLE).buffer);
  const document = {
    asset: { version: "2.0" },
    scenes: [{ nodes: childrenOf(-1) }],
    nodes: [...nodes, ...soles],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, type: "VEC3", count: 3 }],
    bufferViews: [{ buffer: 0, byteLength: corners.length }],
    buffers: [{ uri: "sole.bin", byteLength: corners.length }],
    extensionsUsed: ["VRMC_vrm"],
    extensions: { VRMC_vrm: { specVersion: "1.0", humanoid: { humanBones } } },
  };
  const bytes = new TextEncoder().encode(JSON.stringify(document));
  return Scene.open(bytes, { name: "avatar.gltf", files: { "sole.bin": corners } });
}

function clipOf(moved: Scene, name: string, avatar: Avatar): AnimationClip {
  const bones = bonesOf(avatar);
  const times = Array.from(moved.frameTimes(name));
  const poses = times.map((time) => {
    const numbers = moved.matrices(name, time);
    const matrices = bones.map((_, i) => new Matrix4().fromArray(numbers, 16 * i));
    return {
      hips: new Vector3().setFromMatrixPosition(
        matrices[bones.findIndex(({ parent }) => parent < 0)],
      ),
      rotations: matrices.map((matrix) => new Quaternion().setFromRotationMatrix(matrix)),
    };
  });
  return new AnimationClip(name, -1, bodyTracks(avatar, times, poses));
}

/**
 * The clips of a Mixamo FBX, a BVH, a VRMA or a glTF, on the avatar's normalized bones. Play them on
 * `vrm.scene`, with any mixer, before `vrm.update`. The options are not for a VRMA.
 */
export async function retargetToVrm(
  source: Source,
  avatar: Avatar,
  { unit, ...options }: AvatarOptions = {},
): Promise<AnimationClip[]> {
  if (!avatar?.humanoid) throw invalid("this is not a VRM: give gltf.userData.vrm");
  const bytes = await bytesOf(source);
  if (isVrma(bytes)) return clipsOfVrma(bytes, avatar);
  const scenes: Scene[] = [];
  try {
    scenes.push(
      await Scene.open(bytes, { name: isAddress(source) ? String(source) : "clip", unit }),
    );
    scenes.push(await openRig(bonesOf(avatar)));
    scenes.push(scenes[0].retarget(scenes[1], options));
    const moved = scenes[2];
    for (const note of moved.notes) console.warn(`Tarsus: ${note}`);
    return moved.clips.map(({ name }) => clipOf(moved, name, avatar));
  } finally {
    for (const scene of scenes) scene.dispose();
  }
}
