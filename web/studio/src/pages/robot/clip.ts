import type { Compressed, FramedClip } from "tarsus-motion/compressor";
import { PoseSolver, type Robot } from "tarsus-motion/robots";
import { Matrix4, Quaternion, Vector3 } from "three";
import { Y_UP_FROM_Z_UP } from "../../figures/robot-model.js";
import { inWorker } from "../../work/client.js";
import type { Frame } from "./mode.js";
import { TICKS_A_SECOND } from "./walking.js";

/** Metres, so that planted feet stay within 0.1 mm. */
const DEFAULT_ERROR = 2e-5;
const TICKS_A_ROOT_KEY = TICKS_A_SECOND / 4;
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

function contactsOf({ legs }: Robot, frames: readonly Frame[]): FramedClip["contacts"] {
  return legs.flatMap(({ points }, leg) => {
    const contacts: { joint: number; begin: number; end: number }[] = [];
    frames.forEach(({ planted }, tick) => {
      const [joint, time] = [points[points.length - 1], tick / TICKS_A_SECOND];
      if (!planted[leg]) return;
      if (!frames[tick - 1]?.planted[leg]) contacts.push({ joint, begin: time, end: time });
      contacts[contacts.length - 1].end = time;
    });
    return contacts;
  });
}

/** The body's way over the ground. */
function rootPathOf(frames: readonly Frame[]): FramedClip["rootPath"] {
  let heading = 0;
  return frames.flatMap(({ links }, tick) => {
    const ahead = new Vector3(1, 0, 0).applyQuaternion(new Quaternion(...links.subarray(3, 7)));
    const change = Math.atan2(ahead.y, ahead.x) - heading;
    heading += Math.atan2(Math.sin(change), Math.cos(change));
    if (tick % TICKS_A_ROOT_KEY > 0 && tick < frames.length - 1) return [];
    const position = new Vector3(links[0], links[1], 0).applyQuaternion(Y_UP_FROM_Z_UP).toArray();
    return { time: tick / TICKS_A_SECOND, position, heading };
  });
}

/** An archive such as `tarsus robot walk` writes, and `tarsus robot servo` plays. */
export async function archiveOf(
  robot: Robot,
  name: string,
  frames: readonly Frame[],
): Promise<Compressed> {
  const rests = localsOf(robot, new PoseSolver(robot).pose.links);
  const joints = robot.links.map((link, i) => ({ ...link, rest: rests[i] }));
  const { id } = await inWorker("record", name, joints, {
    name,
    rate: TICKS_A_SECOND,
    locals: Float32Array.from(frames.flatMap(({ links }) => localsOf(robot, links).flat())),
    contacts: contactsOf(robot, frames),
    rootPath: rootPathOf(frames),
  });
  try {
    return await inWorker("compress", id, { defaultError: DEFAULT_ERROR, locomotion: false });
  } finally {
    void inWorker("forget", id);
  }
}
