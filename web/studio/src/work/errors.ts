import { Archive, Pose } from "tarsus-motion";
import type { Scene } from "tarsus-motion/compressor";

const USUAL_SHELL = 0.03;
/** The bound holds at any time, so the times between frames are looked at too. */
const SAMPLES_A_FRAME = 4;

type Vector = [number, number, number];

/** In metres, over the ball around each joint. A frame has the worst of the times nearest to it. */
export interface Errors {
  byJoint: Float32Array;
  byFrame: Float32Array;
}

/** The radii of each joint's ball along its own axes, so that it is in metres at rest. */
function shellsOf(scene: Scene): number[][] {
  const rest = scene.matrices();
  return scene.joints.map(({ reach }, joint) =>
    [0, 4, 8].map((axis) => {
      const scale = Math.hypot(...rest.subarray(16 * joint + axis).subarray(0, 3));
      return Math.max(reach, USUAL_SHELL) / (scale || 1);
    }),
  );
}

const dot = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/**
 * How far the worst point of a ball is off, when its radii are off by the columns x, y and z of A
 * and its centre by t. As in the compressor, |A u + t|² ≤ |A|² + 2 |Aᵀ t| + |t|² for |u| ≤ 1,
 * which is exact for a rigid error.
 */
function ballError(x: Vector, y: Vector, z: Vector, t: Vector): number {
  const [xx, yy, zz, xy, xz, yz] = [
    dot(x, x),
    dot(y, y),
    dot(z, z),
    dot(x, y),
    dot(x, z),
    dot(y, z),
  ];
  // At least the largest eigenvalue of AᵀA, from its three invariants.
  const trace = xx + yy + zz;
  const minors = xx * yy + xx * zz + yy * zz - xy * xy - xz * xz - yz * yz;
  const determinant = xx * yy * zz + 2 * xy * xz * yz - xx * yz * yz - yy * xz * xz - zz * xy * xy;
  const gap = trace * trace - 4 * minors + (8 * determinant) / (trace || 1);
  const largest = (trace + Math.sqrt(Math.max(gap, 0))) / 2;
  return Math.sqrt(largest + 2 * Math.hypot(dot(x, t), dot(y, t), dot(z, t)) + dot(t, t));
}

/** Plays the archive through the runtime, and compares it with the source. */
export async function measureErrors(
  scene: Scene,
  bytes: Uint8Array,
  clip: string,
): Promise<Errors> {
  const archive = await Archive.open(bytes);
  const [pose, layer] = [new Pose(archive), new Pose(archive)];
  const times = scene.frameTimes(clip);
  const shells = shellsOf(scene);
  const byJoint = new Float32Array(shells.length);
  const byFrame = new Float32Array(times.length);
  for (let sample = 0; sample <= SAMPLES_A_FRAME * (times.length - 1); sample++) {
    const place = sample / SAMPLES_A_FRAME;
    const [before, after] = [times[Math.floor(place)], times[Math.ceil(place)]];
    const [time, frame] = [before + (place % 1) * (after - before), Math.round(place)];
    const exact = scene.matrices(clip, time);
    if (archive.clip(clip).additive) pose.reset().add(layer.sample(clip, time));
    else pose.sample(clip, time);
    const played = pose.toModelSpace();
    shells.forEach((shell, joint) => {
      const off = (i: number) => played[16 * joint + i] - exact[16 * joint + i];
      const column = (i: number, size: number): Vector => [
        size * off(4 * i),
        size * off(4 * i + 1),
        size * off(4 * i + 2),
      ];
      const error = ballError(
        column(0, shell[0]),
        column(1, shell[1]),
        column(2, shell[2]),
        column(3, 1),
      );
      byJoint[joint] = Math.max(byJoint[joint], error);
      byFrame[frame] = Math.max(byFrame[frame], error);
    });
  }
  for (const held of [pose, layer, archive]) held.dispose();
  return { byJoint, byFrame };
}
