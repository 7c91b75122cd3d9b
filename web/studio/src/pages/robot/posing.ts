import { type PoseGoal, PoseSolver, type Vector } from "tarsus-motion/robots";
import { Euler, Quaternion, Vector3 } from "three";
import { button, hint } from "../../shell/controls.js";
import { around, DEGREE, type Mode, Setting, type Setup, type Sight } from "./mode.js";

const AXES = ["x", "y", "z"] as const;

/** Inverse kinematics: from the body's place and the feet's to the angles. */
export function posing({ robot, size, state, restart }: Setup): Mode {
  const solver = new PoseSolver(robot);
  const setting = (key: string, label: string, most: number, unit: string) =>
    new Setting(state, `pose.${key}`, label, around(most, unit));
  const shifts = ["Forward", "Left", "Up"].map((label, i) =>
    setting(AXES[i], label, 300 * size, "mm"),
  );
  const turns = ["Roll", "Pitch", "Yaw"].map((label) =>
    setting(label.toLowerCase(), label, 60, "°"),
  );
  const stances = [setting("hips", "Hip stance", 60, "°"), setting("legs", "Leg stance", 90, "°")];
  const feet = robot.legs.map((_, leg) =>
    AXES.map((axis) => setting(`foot${leg}${axis}`, "", 1000 * size, "")),
  );

  const goal = (): PoseGoal => {
    const [roll, pitch, yaw] = turns.map(({ value }) => value * DEGREE);
    const { x, y, z, w } = new Quaternion().setFromEuler(new Euler(roll, pitch, yaw, "ZYX"));
    const metres = (settings: Setting[]) =>
      new Vector3(...settings.map(({ value }) => value / 1000));
    const [hipStance, legStance] = stances.map(({ value }) => value * DEGREE);
    const posed = solver.goal({
      hipStance,
      legStance,
      rotation: [x, y, z, w],
      shift: metres(shifts).toArray(),
    });
    posed.feet = posed.feet.map((foot, leg): Vector =>
      metres(feet[leg])
        .add(new Vector3(...foot))
        .toArray(),
    );
    return posed;
  };

  let sight: Sight;
  const solve = () => {
    const wanted = goal();
    const { solved, leg, explanation } = solver.solve(wanted);
    const message = explanation || "Every foot is on its target.";
    sight = { pose: solver.pose, message, failed: !solved, leg, targets: wanted.feet };
  };

  const moveToNearest = () => {
    const nearest = solver.nearest(goal());
    if (!nearest) throw new Error("No place for the body lets every foot reach its target.");
    const { position } = solver.goal({
      hipStance: stances[0].value * DEGREE,
      legStance: stances[1].value * DEGREE,
    });
    const angles = new Euler().setFromQuaternion(new Quaternion(...nearest.rotation), "ZYX");
    AXES.forEach((axis, i) => {
      shifts[i].value = 1000 * (nearest.position[i] - position[i]);
      turns[i].value = angles[axis] / DEGREE;
    });
    restart();
  };

  // What shows if the address holds a pose that fails.
  solver.solve(solver.goal());
  solve();
  return {
    controls: () => [
      ...[...shifts, ...turns, ...stances].map((one) => one.control(solve)),
      button("Move to the nearest pose that works", moveToNearest),
      hint("Drag the body or a foot in the view. With Shift, it moves up and down."),
    ],
    update: () => sight,
    drag(handle, by) {
      (feet[handle] ?? shifts).forEach((one, i) => (one.value += 1000 * by.getComponent(i)));
      solve();
    },
    close: () => solver.dispose(),
  };
}
