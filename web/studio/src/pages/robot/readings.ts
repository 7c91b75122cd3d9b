import type { Robot } from "tarsus-motion/robots";
import { Figures, table } from "../../shell/controls.js";
import { box, element, setText } from "../../shell/dom.js";
import { inPageTerms } from "../../shell/wording.js";
import { shortName, shownUnit } from "./angles.js";
import type { Sight } from "./mode.js";

/** The verdict, the balance, and a table of the angles. */
export class Readings {
  readonly verdict = element("p", { className: "verdict" });
  readonly figures = new Figures("stability margin", "body height", "feet down");
  readonly angles = box("wide");
  private robot: Robot | undefined;
  private rows: HTMLTableRowElement[] = [];

  setRobot(robot: Robot | undefined): void {
    this.robot = robot;
    const { legs = [], joints = [] } = robot ?? {};
    const longest = legs.toSorted((a, b) => b.joints.length - a.joints.length).at(0);
    const headings = longest?.joints.map((joint) => shortName(joints[joint].name, longest.name));
    const cells = legs.map((leg) => [leg.name, ...leg.joints.map(() => "")]);
    const made = table("Angles", ["leg", ...(headings ?? [])], cells);
    this.rows = [...made.tBodies[0].rows];
    this.angles.replaceChildren(longest ? made : "");
    this.verdict.classList.add("failed");
    setText(this.verdict, "There is no robot for these settings.");
    this.figures.show();
  }

  show(sight: Sight): void {
    const { pose, message, failed = false, isStandIn, leg: blamed, groundHeight = 0 } = sight;
    const { legs = [], joints = [] } = this.robot ?? {};
    const length = (metres: number) =>
      Number.isFinite(metres) ? `${Math.round(1000 * metres) + 0} mm` : undefined;
    setText(this.verdict, inPageTerms(message));
    this.verdict.classList.toggle("failed", failed);
    const down = sight.feetDown ?? pose.planted.reduce((sum, isDown) => sum + isDown, 0);
    const height = length(pose.links[2] - groundHeight);
    if (isStandIn || legs.length === 0) this.figures.show();
    else this.figures.show(length(pose.margin), height, `${down} of ${legs.length}`);
    legs.forEach((leg, i) => {
      const row = this.rows[i];
      row.classList.toggle("failed", i === blamed);
      leg.joints.forEach((joint, place) => {
        const shown = Math.round((10 * pose.angles[joint]) / shownUnit(joints[joint])) / 10 + 0;
        const text = shown.toFixed(1) + (joints[joint].prismatic ? " mm" : "°");
        setText(row.cells[place + 1], isStandIn ? "–" : text);
      });
    });
  }
}
