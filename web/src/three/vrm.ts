// Any humanoid clip on an avatar that three-vrm has loaded.

import {
  AnimationClip,
  Euler,
  type KeyframeTrack,
  MathUtils,
  Matrix4,
  NumberKeyframeTrack,
  Object3D,
  Quaternion,
  QuaternionKeyframeTrack,
  Vector3,
  VectorKeyframeTrack,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { ReadOptions, RetargetOptions } from "../compressor/native.js";
import { Scene } from "../compressor/scene.js";
import { invalid } from "../error.js";
import { bytesOf, isAddress, type Source } from "../source.js";
import { trackPrefixOf } from "./tracks.js";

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

export interface AvatarOptions extends Pick<RetargetOptions, "clips" | "map" | "plantFeet"> {
  /** The length of the source's unit, where it is guessed wrong. */
  unit?: ReadOptions["unit"];
}

interface Bone {
  role: string;
  node: Object3D;
  parent: number;
}

interface Vrma {
  expressions?: Partial<Record<"preset" | "custom", Record<string, { node: number }>>>;
  lookAt?: { node: number };
}

const GAZE = "TarsusGaze";

function bonesOf({ humanoid }: Avatar): Bone[] {
  const all = Object.entries(humanoid.normalizedHumanBones).flatMap(([role, bone]) =>
    bone ? { role, node: bone.node } : [],
  );
  return all.map((bone) => ({
    ...bone,
    parent: all.findIndex(({ node }) => node === bone.node.parent),
  }));
}

/** A half turn about +y takes a VRM 0.x, which faces -z, to the other way round, and back. */
const signOf = ({ meta }: Avatar) => (meta.metaVersion === "0" ? -1 : 1);

/** The normalized bones as a VRM 1.0 of their own, so that each one's role is known. */
function openRig(avatar: Avatar, bones: readonly Bone[]): Promise<Scene> {
  const sign = signOf(avatar);
  const childrenOf = (joint: number) =>
    bones.flatMap(({ parent }, i) => (parent === joint ? i : []));
  const nodes = bones.map(({ role }, joint) => {
    const [x, y, z] = avatar.humanoid.normalizedRestPose[role]?.position ?? [0, 0, 0];
    return { name: role, translation: [sign * x, y, sign * z], children: childrenOf(joint) };
  });
  const humanBones = Object.fromEntries(bones.map(({ role }, node) => [role, { node }]));
  const document = {
    asset: { version: "2.0" },
    scenes: [{ nodes: childrenOf(-1) }],
    nodes,
    extensionsUsed: ["VRMC_vrm"],
    extensions: { VRMC_vrm: { specVersion: "1.0", humanoid: { humanBones } } },
  };
  return Scene.open(new TextEncoder().encode(JSON.stringify(document)), { name: "avatar.gltf" });
}

function bodyTracks(moved: Scene, clip: string, avatar: Avatar, bones: readonly Bone[]) {
  const sign = signOf(avatar);
  const times = Array.from(moved.frameTimes(clip));
  const poses = times.map((time) => moved.matrices(clip, time));
  const [matrix, above, position, rotation] = [
    new Matrix4(),
    new Matrix4(),
    new Vector3(),
    new Quaternion(),
  ];
  return bones.flatMap(({ role, node, parent }, joint): KeyframeTrack[] => {
    const [positions, rotations]: number[][] = [[], []];
    for (const pose of poses) {
      matrix.fromArray(pose, 16 * joint);
      if (parent >= 0) matrix.premultiply(above.fromArray(pose, 16 * parent).invert());
      const { x, y, z, w } = rotation.setFromRotationMatrix(matrix).normalize();
      position.setFromMatrixPosition(matrix);
      rotations.push(sign * x, y, sign * z, w);
      positions.push(sign * position.x, position.y, sign * position.z);
    }
    const prefix = trackPrefixOf(node);
    const turns = new QuaternionKeyframeTrack(`${prefix}.quaternion`, times, rotations);
    if (role === "hips")
      return [new VectorKeyframeTrack(`${prefix}.position`, times, positions), turns];
    // A bone that the source lacks, such as an eye, stays free for three-vrm or the user.
    const rests = rotations.every((value, i) => i % 4 === 3 || Math.abs(value) < 1e-9);
    return rests && /Eye$|^jaw$/.test(role) ? [] : [turns];
  });
}

/** A track needs an object in the scene, and three-vrm's gaze is none. */
function addGaze({ scene, lookAt }: Avatar): void {
  if (!lookAt || scene.getObjectByName(GAZE)) return;
  const gaze = Object.assign(new Object3D(), { name: GAZE });
  for (const angle of ["yaw", "pitch"] as const) {
    Object.defineProperty(gaze, angle, {
      get: () => lookAt[angle],
      set: (degrees: number) => (lookAt[angle] = degrees),
    });
  }
  scene.add(gaze);
}

/** Calls `read` with the value of a track at each of its keys, which may be those of a spline. */
function mapKeys(track: KeyframeTrack, read: (value: number[]) => number): number[] {
  const curve = (
    track as unknown as { createInterpolant(): { evaluate(time: number): ArrayLike<number> } }
  ).createInterpolant();
  return Array.from(track.times, (time) => read(Array.from(curve.evaluate(time))));
}

/** The expressions and the gaze of a VRMA, by the name of their clip. */
async function faceTracks(
  bytes: Uint8Array,
  avatar: Avatar,
): Promise<Map<string, KeyframeTrack[]>> {
  const { animations, parser } = await new GLTFLoader().parseAsync(bytes.slice().buffer, "");
  const json = parser.json as { extensions?: { VRMC_vrm_animation?: Vrma } };
  const { expressions = {}, lookAt } = json.extensions?.VRMC_vrm_animation ?? {};
  const objects = (await parser.getDependencies("node")) as Object3D[];

  const tracksOf = ({ tracks }: AnimationClip) => {
    const made: KeyframeTrack[] = [];
    const add = (name: string, node: number, path: string, read: (value: number[]) => number) => {
      const own = objects[node] && `${trackPrefixOf(objects[node])}.${path}`;
      const track = tracks.find((one) => one.name === own);
      if (!track) return;
      const values = mapKeys(track, read);
      made.push(new NumberKeyframeTrack(name, track.times, values, track.getInterpolation()));
    };
    for (const [name, { node }] of Object.entries({
      ...expressions.preset,
      ...expressions.custom,
    })) {
      const weight = avatar.expressionManager?.getExpressionTrackName(name);
      if (weight) add(weight, node, "position", ([x]) => x);
    }
    if (lookAt && avatar.lookAt) {
      addGaze(avatar);
      const degrees = (axis: "x" | "y") => (value: number[]) =>
        MathUtils.RAD2DEG *
        new Euler().setFromQuaternion(new Quaternion().fromArray(value), "YXZ")[axis];
      add(`${GAZE}.yaw`, lookAt.node, "quaternion", degrees("y"));
      add(`${GAZE}.pitch`, lookAt.node, "quaternion", degrees("x"));
    }
    return made;
  };
  const nameOf = ({ name }: AnimationClip) => name.replace(/^animation_(?=\d+$)/, "clip_");
  return new Map(animations.map((clip) => [nameOf(clip), tracksOf(clip)]));
}

/** The JSON of a glTF comes first, and a VRMA's is all but the whole of it. */
function isVrma(bytes: Uint8Array): boolean {
  return new TextDecoder().decode(bytes.subarray(0, 1 << 20)).includes('"VRMC_vrm_animation"');
}

/**
 * The clips of a Mixamo FBX, a BVH, a VRMA or a glTF, retargeted to the avatar's normalized bones
 * with its feet planted. Play them on `vrm.scene`, with any mixer, before `vrm.update`.
 */
export async function retargetToVrm(
  source: Source,
  avatar: Avatar,
  { unit, ...options }: AvatarOptions = {},
): Promise<AnimationClip[]> {
  if (!avatar?.humanoid) throw invalid("this is not a VRM: give gltf.userData.vrm");
  const bytes = await bytesOf(source);
  const bones = bonesOf(avatar);
  const scenes: Scene[] = [];
  try {
    scenes.push(
      await Scene.open(bytes, { name: isAddress(source) ? String(source) : "clip", unit }),
    );
    scenes.push(await openRig(avatar, bones));
    const moved = scenes[0].retarget(scenes[1], options);
    scenes.push(moved);
    for (const note of moved.notes) console.warn(`Tarsus: ${note}`);
    const faces = isVrma(bytes) ? await faceTracks(bytes, avatar) : undefined;
    return moved.clips.map(({ name }) => {
      const tracks = [...bodyTracks(moved, name, avatar, bones), ...(faces?.get(name) ?? [])];
      return new AnimationClip(name, -1, tracks);
    });
  } finally {
    for (const scene of scenes) scene.dispose();
  }
}
