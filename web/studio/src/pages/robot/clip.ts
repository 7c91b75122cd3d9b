import type { Compressed } from "tarsus-motion/compressor";
import { PoseSolver, type Robot } from "tarsus-motion/robots";
import { Matrix4, Quaternion, Vector3 } from "three";
import { Y_UP_FROM_Z_UP } from "../../figures/robot-model.js";
import { Workshop } from "../../work/client.js";
import { TICKS_A_SECOND } from "./walking.js";

/** Metres, so that planted feet stay within 0.1 mm. */
const DEFAULT_ERROR = 2e-5;
const ONE = new Vector3(1, 1, 1);

/** Ten numbers for each link, in its parent's frame; the body's are in a world whose y is up. */
function localsOf({ links }: Robot, world: Float64Array): number[][] {
  const frameOf = (link: number) =>
    new Matrix4().compose(
      new Vector3().fromArray(world, 7 * link),
      new Quaternion(...world.subarray(7 * link + 3, 7 * link + 7)),
      ONE,
    );
  return links.map(({ parent }, link) => {
    const above =
      parent < 0
        ? new Matrix4().makeRotationFromQuaternion(Y_UP_FROM_Z_UP)
        : frameOf(parent).invert();
    const [position, rotation] = [new Vector3(), new Quaternion()];
    above.multiply(frameOf(link)).decompose(position, rotation, new Vector3());
    return [...position, ...rotation, ...ONE];
  });
}

/** An archive such as `tarsus robot walk` writes, and `tarsus robot servo` plays. */
export async function archiveOf(
  robot: Robot,
  name: string,
  frames: readonly Float64Array[],
  progress: (fraction?: number) => void,
): Promise<Compressed> {
  const rests = localsOf(robot, new PoseSolver(robot).pose.links);
  const joints = robot.links.map((link, i) => ({ ...link, rest: rests[i] }));
  const locals = Float32Array.from(frames.flatMap((frame) => localsOf(robot, frame).flat()));
  const feet = robot.legs.map(({ points }) => robot.links[points[points.length - 1]].name);
  const workshop = new Workshop(progress);
  try {
    const { id } = await workshop.run("record", name, joints, {
      name,
      rate: TICKS_A_SECOND,
      locals,
    });
    return await workshop.run("compress", id, { defaultError: DEFAULT_ERROR, feet });
  } finally {
    workshop.close();
  }
}
