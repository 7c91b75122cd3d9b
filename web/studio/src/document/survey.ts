// What an archive's clips do, as far as a graph or a course for them needs to know.

import { type Archive, Character, type Clip, Graph, Pose } from "tarsus-motion";
import { Vector3 } from "three";
import { bodyJoints } from "../figures/body.js";
import { Model } from "../figures/model.js";
import type { Baked } from "./clips.js";

export interface ClipSurvey {
  clip: Clip;
  /** Metres a second along its path. */
  speed: number;
  /** Of its travel, in radians about +y from +z. */
  bearing: number;
  /** Whether it ends about as it begins, without having turned. */
  loops: boolean;
  travels: boolean;
}

export interface Survey {
  /** Metres: its longest extent and its height as it is drawn, and the height of its hips. */
  size: number;
  height: number;
  leg: number;
  clips: ClipSurvey[];
  /** Whether it has contacts, on legs that foot IK can bend. */
  hasFeet: boolean;
}

const LONGEST_STEP = 0.25;
const MOST_STEPS = 200;

const pointsOf = (matrices: Float32Array, joints: readonly number[]) =>
  joints.map((joint) => Array.from(matrices.subarray(16 * joint + 12, 16 * joint + 15)));

/** A graph plays it, since a walk that was made on the spot travels only there. */
function travelOf(archive: Archive, { name, duration }: Clip) {
  const graph = new Graph(archive, { state: [{ clip: name, wrap: "clamp" }] });
  const character = new Character(graph);
  const { figure } = character;
  const steps = Math.min(Math.ceil(duration / LONGEST_STEP), MOST_STEPS);
  let length = 0;
  for (let step = 0; step < steps; step++) {
    const { x, z } = figure;
    character.update(duration / steps);
    length += Math.hypot(figure.x - x, figure.z - z);
  }
  const { x, z, heading } = figure;
  for (const held of [character, graph]) held.dispose();
  return { speed: length / duration, bearing: Math.atan2(x, z), turn: heading };
}

/** The lowest joint that carries every foot. */
function hipsOf({ joints, clips }: Archive): number | undefined {
  const feet = new Set(clips.flatMap(({ contacts }) => contacts.map(({ joint }) => joint)));
  const lineOf = (joint: number): number[] =>
    joint < 0 ? [] : [joint, ...lineOf(joints[joint].parent)];
  const lines = [...feet].map(lineOf);
  return lines.at(0)?.find((joint) => lines.every((line) => line.includes(joint)));
}

function takesFootIk(archive: Archive, { name }: Clip): boolean {
  try {
    new Graph(archive, { state: [{ clip: name }], feet: {} }).dispose();
    return true;
  } catch {
    return false;
  }
}

/** Throws if no clip moves. */
export function surveyOf({ archive, rig, look }: Baked): Survey {
  const body = bodyJoints(rig);
  const pose = new Pose(archive);
  const moving = archive.clips.filter(({ additive, duration }) => !additive && duration > 0);
  if (moving.length === 0)
    throw new Error(`${rig.name} has no clips to move by. Drop some, such as a BVH file.`);
  const pointsAt = ({ name }: Clip, time: number, joints = body) =>
    pointsOf(pose.sample(name, time, true).toModelSpace(), joints);
  // A rest pose may be no pose at all, and some clips lie down.
  const typical = (measure: (clip: Clip) => number) =>
    moving.map(measure).sort((a, b) => a - b)[Math.floor(0.7 * moving.length)];
  const extent = (points: number[][], axis: number) =>
    Math.max(...points.map((at) => at[axis])) - Math.min(...points.map((at) => at[axis]));

  const middle = (clip: Clip, joints = body) => pointsAt(clip, clip.duration / 2, joints);
  const size = typical((clip) => Math.max(...[0, 1, 2].map((i) => extent(middle(clip), i)))) || 1;
  const height = typical((clip) => extent(middle(clip), 1)) || size;
  const hips = hipsOf(archive);
  const hipHeight = hips === undefined ? 0 : typical((clip) => middle(clip, [hips])[0][1]);

  const clips = moving.map((clip) => {
    const { speed, bearing, turn } = travelOf(archive, clip);
    const [first, last] = [pointsAt(clip, 0), pointsAt(clip, clip.duration)];
    const gaps = first.map((at, i) => Math.hypot(...at.map((x, axis) => x - last[i][axis])));
    const gap = gaps.reduce((sum, one) => sum + one) / gaps.length;
    const loops = gap < 0.04 * size && Math.abs(turn) < 0.2;
    return { clip, speed, bearing, loops, travels: speed > 0.1 * size };
  });
  // A head or a tail may reach far beyond the joints.
  const model = new Model(rig.joints, look, true);
  const upright = moving.find((clip) => extent(middle(clip), 1) === height) ?? moving[0];
  model.setLocals(pose.sample(upright, upright.duration / 2, true).toLocals());
  const drawn = model.measure().getSize(new Vector3());
  pose.dispose();
  const isHips = hipHeight > 0.2 * height && hipHeight < 1.1 * height;
  return {
    size: Math.max(...drawn) || size,
    height: drawn.y || height,
    leg: isHips ? hipHeight : 0.55 * height,
    clips,
    hasFeet: hips !== undefined && takesFootIk(archive, upright),
  };
}
