// Forward kinematics: from angles to how the robot comes to rest.

import {
  PoseSolver,
  type Robot,
  type RobotJoint,
  type RobotPose,
  TarsusError,
} from "tarsus-motion/robots";
import { hint } from "../../shell/controls.js";
import type { Child } from "../../shell/dom.js";
import { counted } from "../../shell/format.js";
import { NumberSetting } from "../../shell/number-setting.js";
import { DEGREE, type Mode, settings, type Setup, type Sight } from "./mode.js";

/** Metres within which a point is on the ground, as the solver has it. */
const TOUCHING = 1e-3;

/** What one degree or millimetre of a joint is in its own unit. */
export const shownUnit = ({ prismatic }: RobotJoint): number => (prismatic ? 0.001 : DEGREE);

/** It drives all of these joints, so it has the range that they share. */
function settingFor(key: string, label: string, joints: RobotJoint[]): NumberSetting {
  const [joint] = joints;
  const shown = (value: number) => value / shownUnit(joint);
  const widest = joint.prismatic ? 1000 : 180;
  const least = Math.max(...joints.map(({ lower }) => shown(lower))) - 1e-6;
  const most = Math.min(...joints.map(({ upper }) => shown(upper))) + 1e-6;
  const range = {
    min: Number.isFinite(least) ? Math.ceil(least) : -widest,
    max: Number.isFinite(most) ? Math.floor(most) : widest,
    least: Number.isFinite(least) ? least : -10 * widest,
    most: Number.isFinite(most) ? most : 10 * widest,
    unit: joint.prismatic ? "mm" : "°",
  };
  const usual = Math.min(Math.max(shown(joint.rest), least), most);
  return new NumberSetting(settings, key, label, range, usual);
}

/** A leg may bear weight on its knee, or lie under the body. */
function restOf({ legs }: Robot, pose: RobotPose): Sight {
  const heightOf = (link: number) => pose.links[7 * link + 2];
  const planted = legs.filter((_, leg) => pose.planted[leg]);
  const feetDown = planted.filter(({ points }) => {
    const heights = points.map(heightOf);
    return heights[heights.length - 1] <= Math.min(...heights) + TOUCHING;
  }).length;
  const isBodyDown =
    planted.length === 0 || legs.some(({ points }) => heightOf(points[0]) <= TOUCHING);
  const knees = isBodyDown ? 0 : planted.length - feetDown;
  const supports = [
    isBodyDown && "its belly",
    feetDown > 0 && counted(feetDown, "foot").replace("foots", "feet"),
    knees > 0 && counted(knees, "knee"),
  ];
  return { pose, feetDown, message: `It rests on ${supports.filter(Boolean).join(" and ")}.` };
}

/** What is left of a joint's name without what it shares with its leg's. */
export function shortName(joint: string, leg: string): string {
  const [words, others] = [joint.split("_"), leg.split("_")];
  const last = words.length - (words.at(-1) === "joint" ? 2 : 1);
  const first = words.findIndex((word, i) => word !== others[i] || i === last);
  return words
    .slice(Math.max(first, 0))
    .join(" ")
    .replace(/ joint$/i, "");
}

/** `drivers` has the setting of each joint, and `rows` lays out their controls. */
function settling(setup: Setup, drivers: NumberSetting[], rows: (NumberSetting | Child)[]): Mode {
  const { robot } = setup;
  const solver = new PoseSolver(robot);
  let sight: Sight;
  const settle = () => {
    const angles = robot.joints.map((joint, i) =>
      Math.min(Math.max(drivers[i].value * shownUnit(joint), joint.lower), joint.upper),
    );
    try {
      sight =
        robot.legs.length > 0
          ? restOf(robot, solver.settle(angles))
          : { pose: solver.placeLinks(angles), message: "It has no legs, so it is held in place." };
    } catch (error) {
      if (!(error instanceof TarsusError)) throw error;
      const pose = solver.placeLinks(angles, [0, 0, robot.stanceHeight + setup.size / 5]);
      sight = { pose, message: error.message, failed: true, isStandIn: true };
    }
    const links = solver.collision(angles);
    if (links) Object.assign(sight, { message: `${links} collide.`, failed: true });
  };
  settle();
  return {
    controls: () => rows.map((row) => (row instanceof NumberSetting ? row.control(settle) : row)),
    update: () => sight,
    close: () => solver.dispose(),
  };
}

export function eachJoint(setup: Setup): Mode {
  const { joints, legs } = setup.robot;
  const rows: (NumberSetting | Child)[] = [];
  const drivers = joints.map((joint, i) => {
    const leg = legs.find((one) => one.joints.includes(i));
    const setting = settingFor(`joints.${i}`, shortName(joint.name, leg?.name ?? ""), [joint]);
    if (leg?.joints[0] === i) rows.push(hint(leg.name));
    rows.push(setting);
    return setting;
  });
  return settling(setup, drivers, rows);
}

export function onePattern(setup: Setup): Mode {
  const { joints, legs } = setup.robot;
  const [first] = legs;
  const shared = first.joints.map((joint, i) => {
    const alike = legs.flatMap((leg) => joints[leg.joints[i]] ?? []);
    return settingFor(`pattern.${i}`, shortName(joints[joint].name, first.name), alike);
  });
  const drivers = joints.map((joint, i) => {
    const place = legs.find((leg) => leg.joints.includes(i))?.joints.indexOf(i) ?? Infinity;
    return shared[place] ?? settingFor(`pattern.other${i}`, "", [joint]);
  });
  return settling(setup, drivers, [...shared, hint("Every leg gets the same angles.")]);
}
