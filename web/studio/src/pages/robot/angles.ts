// Forward kinematics: from angles to how the robot comes to rest.

import { PoseSolver, type RobotJoint, TarsusError } from "tarsus-motion/robots";
import { hint } from "../../shell/controls.js";
import type { Child } from "../../shell/dom.js";
import { DEGREE, type Mode, Setting, type Setup, type Sight } from "./mode.js";

/** What one degree or millimetre of a joint is in its own unit. */
export const shownUnit = ({ prismatic }: RobotJoint): number => (prismatic ? 0.001 : DEGREE);

function settingFor({ state }: Setup, key: string, label: string, joint: RobotJoint): Setting {
  const [lower, upper, rest] = [joint.lower, joint.upper, joint.rest].map(
    (value) => value / shownUnit(joint),
  );
  const most = joint.prismatic ? 1000 : 180;
  const [min, max] = [
    Number.isFinite(lower) ? lower : -most,
    Number.isFinite(upper) ? upper : most,
  ];
  const range = {
    min: Math.ceil(min - 1e-6),
    max: Math.floor(max + 1e-6),
    unit: joint.prismatic ? "mm" : "°",
  };
  return new Setting(state, key, label, range, Math.round(10 * rest) / 10);
}

/** What is left of a joint's name without its leg's. */
function shortName(joint: string, leg: string): string {
  return joint.startsWith(`${leg}_`) ? joint.slice(leg.length + 1) : joint;
}

/** `settings` has the one that drives each joint, and `rows` lays out their controls. */
function settling(setup: Setup, settings: Setting[], rows: (Setting | Child)[]): Mode {
  const { robot } = setup;
  const solver = new PoseSolver(robot);
  let sight: Sight;
  const settle = () => {
    const angles = robot.joints.map((joint, i) =>
      Math.min(Math.max(settings[i].value * shownUnit(joint), joint.lower), joint.upper),
    );
    sight = { pose: solver.pose, message: "It has no legs, so it is held in place." };
    try {
      if (robot.legs.length === 0) solver.placeLinks(angles);
      else
        sight.message = `It rests on ${solver.settle(angles).planted.filter(Boolean).length} legs.`;
    } catch (error) {
      if (!(error instanceof TarsusError)) throw error;
      solver.placeLinks(angles, [0, 0, robot.stanceHeight + setup.size / 5]);
      Object.assign(sight, { message: error.message, failed: true });
    }
    const links = solver.collision(angles);
    if (links) Object.assign(sight, { message: `${links} collide.`, failed: true });
  };
  settle();
  return {
    controls: () => rows.map((row) => (row instanceof Setting ? row.control(settle) : row)),
    update: () => sight,
    close: () => solver.dispose(),
  };
}

export function eachJoint(setup: Setup): Mode {
  const { joints, legs } = setup.robot;
  const rows: (Setting | Child)[] = [];
  const settings = joints.map((joint, i) => {
    const leg = legs.find((one) => one.joints.includes(i));
    const setting = settingFor(setup, `joints.${i}`, shortName(joint.name, leg?.name ?? ""), joint);
    if (leg?.joints[0] === i) rows.push(hint(leg.name));
    rows.push(setting);
    return setting;
  });
  return settling(setup, settings, rows);
}

export function onePattern(setup: Setup): Mode {
  const { joints, legs } = setup.robot;
  const [first] = legs;
  if (legs.length === 0) return eachJoint(setup);
  const shared = first.joints.map((joint, i) =>
    settingFor(setup, `pattern.${i}`, shortName(joints[joint].name, first.name), joints[joint]),
  );
  const settings = joints.map((joint, i) => {
    const place = legs.find((leg) => leg.joints.includes(i))?.joints.indexOf(i) ?? Infinity;
    return shared[place] ?? settingFor(setup, `pattern.other${i}`, "", joint);
  });
  return settling(setup, settings, [...shared, hint("Every leg gets the same angles.")]);
}
