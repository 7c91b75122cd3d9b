import type { Robot } from "tarsus-motion/robots";
import { Figures } from "../../shell/controls.js";
import { element, setText } from "../../shell/dom.js";
import { shownUnit } from "./angles.js";
import type { Sight } from "./mode.js";

/** The verdict, the balance, and a table of the angles. */
export class Readings {
  readonly verdict = element("p", { className: "verdict" });
  readonly figures = new Figures("margin", "body height", "feet down");
  readonly table = element("table", { ariaLabel: "Angles" });
  private robot: Robot | undefined;

  setRobot(robot: Robot): void {
    this.robot = robot;
    const row = ({ name, joints }: Robot["legs"][number]) =>
      element(
        "tr",
        {},
        element("th", { className: "name" }, name),
        ...joints.map(() => element("td")),
      );
    this.table.replaceChildren(...robot.legs.map(row));
  }

  show({ pose, message, failed = false, leg: blamed }: Sight): void {
    const { legs = [], joints = [] } = this.robot ?? {};
    const length = (metres: number) =>
      Number.isFinite(metres) ? `${(1000 * metres).toFixed(0)} mm` : "–";
    setText(this.verdict, message);
    this.verdict.classList.toggle("failed", failed);
    const down = pose.planted.reduce((sum, isDown) => sum + isDown, 0);
    this.figures.show(length(pose.margin), length(pose.links[2]), `${down} of ${legs.length}`);
    legs.forEach((leg, i) => {
      const row = this.table.rows[i];
      row.classList.toggle("failed", i === blamed);
      leg.joints.forEach((joint, place) => {
        const shown = Math.round((10 * pose.angles[joint]) / shownUnit(joints[joint])) / 10 + 0;
        setText(row.cells[place + 1], shown.toFixed(1) + (joints[joint].prismatic ? " mm" : "°"));
      });
    });
  }
}
