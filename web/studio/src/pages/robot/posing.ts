import { type PoseGoal, PoseSolver, type Vector } from "tarsus-motion/robots";
import { Euler, Quaternion, Vector3 } from "three";
import { button, hint, SettingControls } from "../../shell/controls.js";
import { millimetres } from "../../shell/format.js";
import { NumberSetting } from "../../shell/number-setting.js";
import { around, DEGREE, type Mode, settings, type Setup, type Sight } from "./mode.js";

const AXES = ["x", "y", "z"] as const;
const HALVINGS = 8;

/** Inverse kinematics: from the body's place and the feet's to the angles. */
export function posing({ robot, size, restart }: Setup): Mode {
  const solver = new PoseSolver(robot);
  const setting = (key: string, label: string, most: number, unit: string) =>
    new NumberSetting(settings, `pose.${key}`, label, around(most, unit));
  const shifts = ["Forward", "Left", "Up"].map((label, i) =>
    setting(AXES[i], label, 300 * size, "mm"),
  );
  const turns = ["Roll", "Pitch", "Yaw"].map((label) =>
    setting(label.toLowerCase(), label, 60, "°"),
  );
  const stances = [setting("hips", "Hip stance", 60, "°"), setting("legs", "Leg stance", 90, "°")];
  const feet = robot.legs.map((_, leg) =>
    ["Foot forward", "Foot left", "Foot up"].map((label, i) =>
      setting(`foot${leg}${AXES[i]}`, label, 300 * size, "mm"),
    ),
  );

  /** That fraction of the way from the stance. */
  const goal = (fraction = 1): PoseGoal => {
    const scaled = (some: NumberSetting[], unit: number) =>
      some.map(({ value }) => value * unit * fraction);
    const [roll, pitch, yaw] = scaled(turns, DEGREE);
    const { x, y, z, w } = new Quaternion().setFromEuler(new Euler(roll, pitch, yaw, "ZYX"));
    const [hipStance, legStance] = scaled(stances, DEGREE);
    const shift = new Vector3(...scaled(shifts, 0.001)).toArray();
    const posed = solver.goal({ hipStance, legStance, rotation: [x, y, z, w], shift });
    posed.feet = posed.feet.map((foot, leg): Vector => {
      const moved = new Vector3(...scaled(feet[leg], 0.001));
      return moved.add(new Vector3(...foot)).toArray();
    });
    return posed;
  };

  /** The solver takes a foot under level ground for one in a hollow. */
  const sunkenLeg = () => feet.findIndex(([, , up]) => up.value < 0);

  /** So that a pose that fails looks the same however it was reached. */
  const showAsFarAsItGoes = () => {
    let reached = 0;
    for (let step = 0.5; step > 2 ** -HALVINGS; step /= 2)
      if (solver.solve(goal(reached + step)).solved) reached += step;
    solver.solve(goal(reached));
  };

  let sight: Sight;
  const solve = () => {
    const [wanted, sunken] = [goal(), sunkenLeg()];
    const { solved, leg, explanation } = solver.solve(wanted);
    const shown = { pose: solver.pose, targets: wanted.feet };
    sight = { ...shown, leg, message: explanation || "Every foot is on its target." };
    if (sunken >= 0) {
      const depth = millimetres(-feet[sunken][2].value / 1000);
      const message = `The foot of ${robot.legs[sunken].name} is ${depth} under the ground.`;
      sight = { ...shown, leg: sunken, message };
    }
    sight.failed = sight.isStandIn = !solved || sunken >= 0;
    if (!solved) showAsFarAsItGoes();
  };

  const moveToNearest = () => {
    for (const [, , up] of feet) if (up.value < 0) up.value = undefined;
    const wanted = goal();
    const nearest = solver.nearest(wanted);
    if (nearest) {
      const angles = new Euler().setFromQuaternion(new Quaternion(...nearest.rotation), "ZYX");
      AXES.forEach((axis, i) => {
        shifts[i].value += 1000 * (nearest.position[i] - wanted.position[i]);
        turns[i].value = angles[axis] / DEGREE;
      });
    }
    solve();
    if (!nearest) throw new Error("No place for the body lets every foot reach its target.");
  };

  solve();
  const names = robot.legs.map(({ name }) => name);
  return {
    controls: () => [
      ...[...shifts, ...turns, ...stances].map((one) => one.control(solve)),
      new SettingControls(settings, restart).select("Foot", "pose.leg", names, names[0]),
      ...feet[names.indexOf(settings.choice("pose.leg", names))].map((one) => one.control(solve)),
      button("Move to the nearest pose that works", moveToNearest),
      hint("You can also drag the body or a foot in the view. With Shift, it moves up and down."),
    ],
    update: () => sight,
    drag(handle, by) {
      (feet[handle] ?? shifts).forEach((one, i) => {
        const step = 1000 * by.getComponent(i);
        if (step !== 0) one.value += step;
      });
      if (handle >= 0) settings.set("pose.leg", names[handle]);
      solve();
    },
    close: () => solver.dispose(),
  };
}
