// A VRMA plays on an avatar as its specification says: each bone turns from rest as the file's does,
// and the hips move in proportion to their height.

import {
  AnimationClip,
  AnimationMixer,
  Euler,
  type KeyframeTrack,
  LoopOnce,
  MathUtils,
  NumberKeyframeTrack,
  Object3D,
  Quaternion,
  Vector3,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { TarsusError } from "../../error.js";
import { trackPrefixOf } from "../tracks.js";
import { type Avatar, bodyTracks, bonesOf } from "./avatar.js";

type Nodes = Partial<Record<string, { node: number }>>;

interface Vrma {
  humanoid?: { humanBones?: Nodes };
  expressions?: { preset?: Nodes; custom?: Nodes };
  lookAt?: { node: number };
}

const GAZE = "TarsusGaze";
/** Keys a second, at least, so that a spline keeps its shape. */
const LEAST_RATE = 30;

/** The JSON of a glTF comes first, and a VRMA's is all but the whole of it. */
export function isVrma(bytes: Uint8Array): boolean {
  return new TextDecoder().decode(bytes.subarray(0, 1 << 20)).includes('"VRMC_vrm_animation"');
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

function timesOf({ tracks, duration }: AnimationClip): number[] {
  const times = new Set(tracks.flatMap((track) => [...track.times]));
  const count = Math.ceil(duration * LEAST_RATE);
  if (times.size < count) for (let i = 0; i < count; i++) times.add(Math.fround(i / LEAST_RATE));
  return [...times].sort((a, b) => a - b);
}

function clipFor(
  avatar: Avatar,
  clip: AnimationClip,
  vrma: Vrma,
  nodes: Object3D[],
  root: Object3D,
) {
  const bones = bonesOf(avatar);
  const sources = bones.map(({ role }) =>
    nodes.at(vrma.humanoid?.humanBones?.[role]?.node ?? Infinity),
  );
  const rotationOf = (object?: Object3D) => object?.getWorldQuaternion(new Quaternion());
  const fromRest = sources.map((object) => rotationOf(object)?.invert());
  const hips = bones.findIndex(({ role }) => role === "hips");
  const placeOfHips = () => sources[hips]?.getWorldPosition(new Vector3()) ?? new Vector3();
  const rest = placeOfHips();
  const scale = rest.y > 1e-3 ? bones[hips].offset.y / rest.y : 1;

  const numbers: { name: string; read: () => number; values: number[] }[] = [];
  const { preset, custom } = vrma.expressions ?? {};
  for (const [expression, { node = -1 } = {}] of Object.entries({ ...preset, ...custom })) {
    const name = avatar.expressionManager?.getExpressionTrackName(expression);
    if (name && isMoved(nodes[node]))
      numbers.push({ name, read: () => nodes[node].position.x, values: [] });
  }
  const gaze = nodes[vrma.lookAt?.node ?? -1];
  if (avatar.lookAt && isMoved(gaze)) {
    addGaze(avatar);
    const degrees = (axis: "x" | "y") => () =>
      MathUtils.RAD2DEG * new Euler().setFromQuaternion(gaze.quaternion, "YXZ")[axis];
    numbers.push({ name: `${GAZE}.yaw`, read: degrees("y"), values: [] });
    numbers.push({ name: `${GAZE}.pitch`, read: degrees("x"), values: [] });
  }

  const [mixer, times] = [new AnimationMixer(root), timesOf(clip)];
  const action = Object.assign(mixer.clipAction(clip).play(), { loop: LoopOnce, paused: true });
  const poses = times.map((time) => {
    action.time = time;
    mixer.update(0);
    for (const { read, values } of numbers) values.push(read());
    return {
      hips: placeOfHips().sub(rest).multiplyScalar(scale).add(bones[hips].offset),
      rotations: sources.map((object, i) =>
        rotationOf(object)?.multiply(fromRest[i] as Quaternion),
      ),
    };
  });
  action.stop();
  const tracks: KeyframeTrack[] = sources[hips] ? bodyTracks(avatar, times, poses) : [];
  for (const { name, values } of numbers) tracks.push(new NumberKeyframeTrack(name, times, values));
  return new AnimationClip(clip.name, -1, tracks);

  function isMoved(object: Object3D | undefined): boolean {
    return !!object && clip.tracks.some(({ name }) => name.startsWith(`${trackPrefixOf(object)}.`));
  }
}

export async function clipsOfVrma(bytes: Uint8Array, avatar: Avatar): Promise<AnimationClip[]> {
  const { animations, parser, scene } = await new GLTFLoader()
    .parseAsync(new Uint8Array(bytes).buffer, "")
    .catch((error: Error) => {
      throw new TarsusError("bad-input", `the VRMA cannot be read: ${error.message}`);
    });
  const json = parser.json as { extensions?: { VRMC_vrm_animation?: Vrma } };
  const nodes = (await parser.getDependencies("node")) as Object3D[];
  // Those of expressions are often in no scene.
  const root = scene ?? new Object3D();
  for (const node of nodes) if (!node.parent) root.add(node);
  const vrma = json.extensions?.VRMC_vrm_animation ?? {};
  return animations
    .filter(({ tracks }) => tracks.length > 0)
    .map((clip) => clipFor(avatar, clip, vrma, nodes, root));
}
