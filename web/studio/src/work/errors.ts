import { Archive, Pose } from "tarsus-motion";
import type { Scene } from "tarsus-motion/compressor";

const USUAL_SHELL = 0.03;

/** In metres, at the points that the compressor bounds. */
export interface Errors {
  byJoint: Float32Array;
  byFrame: Float32Array;
}

/** How far along each joint's own axes its shell lies, so that it is in metres at rest. */
function shellsOf(scene: Scene): number[][] {
  const rest = scene.matrices();
  return scene.joints.map(({ reach }, joint) =>
    [0, 4, 8].map((axis) => {
      const scale = Math.hypot(...rest.subarray(16 * joint + axis).subarray(0, 3));
      return Math.max(reach, USUAL_SHELL) / (scale || 1);
    }),
  );
}

/** Plays the archive through the runtime, and compares each frame with the source. */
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
  times.forEach((time, frame) => {
    const exact = scene.matrices(clip, time);
    if (archive.clip(clip).additive) pose.reset().add(layer.sample(clip, time));
    else pose.sample(clip, time);
    const played = pose.toModelSpace();
    shells.forEach((shell, joint) => {
      const off = (i: number) => played[16 * joint + i] - exact[16 * joint + i];
      for (let axis = 0; axis < 3; axis++) {
        const along = (i: number) => off(12 + i) + shell[axis] * off(4 * axis + i);
        const error = Math.hypot(along(0), along(1), along(2));
        byJoint[joint] = Math.max(byJoint[joint], error);
        byFrame[frame] = Math.max(byFrame[frame], error);
      }
    });
  });
  for (const held of [pose, layer, archive]) held.dispose();
  return { byJoint, byFrame };
}
