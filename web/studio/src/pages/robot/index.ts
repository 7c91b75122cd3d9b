// Robot: dimensions, poses and gaits of any machine with legs.

import {
  chooseRobot,
  knownRobots,
  type OpenRobot,
  type ReadRobot,
  readRobotNow,
  robotNow,
  sizeSettings,
} from "../../document/robot.js";
import {
  button,
  hint,
  legend,
  notesOf,
  type Option,
  saveButton,
  section,
  select,
  SettingControls,
} from "../../shell/controls.js";
import { box, type Child, Part, refill, setText } from "../../shell/dom.js";
import { boundOf } from "../../shell/format.js";
import type { Context, Mount } from "../../shell/page.js";
import { Stage } from "../../shell/stage.js";
import { status } from "../../shell/status.js";
import { Steering } from "../../shell/steering.js";
import { CONTROLS } from "../../shell/wording.js";
import { eachJoint, onePattern } from "./angles.js";
import { archiveOf } from "./clip.js";
import { enableDragging } from "./dragging.js";
import { type Mode, settings, type Sight } from "./mode.js";
import { posing } from "./posing.js";
import { Readings } from "./readings.js";
import { RobotView } from "./view.js";
import { walking } from "./walking.js";

const MODES = { walk: walking, pose: posing, joints: eachJoint, pattern: onePattern };
type ModeName = keyof typeof MODES;
const MODE_NAMES = Object.keys(MODES) as ModeName[];
const AXES = ["x", "y", "z", "-x", "-y", "-z"];

/** The options of the program for a robot. Some are only for URDF and MJCF. */
function readingControls(controls: SettingControls): Child[] {
  type Key = keyof typeof CONTROLS;
  const list = (key: Key, usual: string, others: Option[]) =>
    controls.select(CONTROLS[key], `read.${key}`, [["", usual], ...others]);
  const text = (key: Key, example: string) =>
    controls.text(CONTROLS[key], `read.${key}`, `as in ${example}`);
  const forFiles = [
    list(
      "up",
      "z",
      AXES.filter((axis) => axis !== "z"),
    ),
    list("length_unit", "as it is read", ["m", "cm", "mm", "in"]),
    text("feet", "foot_a, foot_b"),
    text("foot_offset", "0, 0, -20cm"),
  ];
  return [
    ...(settings.text("file") && !settings.text("design") ? forFiles : []),
    list("forward", "as it is found", AXES),
    list("knees", "as they are found", ["backward", "forward", "inward", "outward", "up", "down"]),
    text("stance_height", "80mm"),
    text("stance_spread", "120mm"),
    text("joint_speed", "360deg/s"),
    text("may_touch", "link_a:link_b"),
  ];
}

class RobotPage {
  private readonly stage: Stage;
  private readonly steering: Steering;
  private readonly readings = new Readings();
  private readonly parts = {
    choice: new Part(),
    sizes: new Part(),
    reading: new Part(),
    saves: new Part(),
  };
  private readonly boxes = { tabs: box("row tabs"), mode: box("stack") };
  private readonly savedNote = hint();
  private shown: { open: OpenRobot; subject: string; view: RobotView } | undefined;
  private mode: Mode | undefined;
  private sight: Sight | undefined;

  constructor(private readonly context: Context) {
    const { parts, boxes, readings } = this;
    const { stage, panel, signal } = context;
    this.stage = new Stage(stage, signal, (seconds) => this.frame(seconds));
    const axes = { ahead: 1, aside: 0, left: 2 };
    this.steering = new Steering(this.stage.renderer.domElement, signal, { axes });
    enableDragging(this.stage, {
      handles: () => {
        const view = this.mode?.drag && this.shown?.view;
        return view ? [view.model.body, ...view.markers.handles] : [];
      },
      move: (handle, by) => this.mode?.drag?.(handle, by),
      drop: () => this.startMode(),
    });
    signal.addEventListener("abort", () => this.mode?.close?.());
    const keys = legend(
      ["good", "support polygon"],
      ["source", "centre of mass"],
      ["bad", "at fault"],
    );
    stage.append(
      box("overlay", ...keys, "Axes: x red, y green, z blue"),
      this.steering.touchControls,
    );
    const about =
      "The clip is the last 20 s of the walk, or the pose. The address holds the settings.";
    panel.append(
      section("Robot", [
        parts.choice.element,
        boxes.tabs,
        readings.verdict,
        readings.figures.element,
      ]),
      section("Controls", [boxes.mode]),
      section("Dimensions", [parts.sizes.element]),
      section("Angles", [readings.angles]),
      section("How it is read", [parts.reading.element]),
      section("Take it with you", [parts.saves.element, hint(about), this.savedNote]),
    );
  }

  /** The controls come first, so that what fails later can be mended with them. */
  async present(): Promise<void> {
    const read = await readRobotNow().catch(() => undefined);
    this.presentControls(read);
    const open = await robotNow().catch((error: unknown) => {
      this.adopt(undefined);
      throw error;
    });
    if (open !== this.shown?.open && !this.context.signal.aborted) this.adopt(open);
  }

  private presentControls(read: ReadRobot | undefined): void {
    const { parts, context } = this;
    const { subject } = settings;
    const then = (change: () => void) => () => {
      change();
      context.refresh();
    };
    parts.choice.show([subject, read], () => [
      select("Robot", knownRobots(), subject, (name) => then(() => chooseRobot(name))()),
      ...notesOf(read?.notes ?? []),
    ]);
    parts.reading.show([subject, read], () => [
      ...readingControls(new SettingControls(settings, context.refresh)),
    ]);
    const hasToml = !!read?.blueprint.robot.toml;
    parts.saves.show([hasToml], () => {
      const toml = hasToml ? [saveButton("Save TOML", () => this.toml())] : [];
      return [
        box(
          "row",
          ...toml,
          saveButton("Save clip", () => this.clip(), "primary"),
        ),
      ];
    });
    parts.sizes.show([subject, read], () => {
      const sizes = read ? sizeSettings(read.blueprint).map(([, setting]) => setting) : [];
      const reset = then(() => sizes.forEach((setting) => (setting.value = undefined)));
      const meshes = [
        new SettingControls(settings).toggle("Collision shapes", "shapes"),
        hint("At other dimensions it is drawn as rods, since its meshes do not stretch."),
      ];
      return [
        ...sizes.map((setting) => setting.control(context.refresh)),
        button("Reset dimensions", reset),
        ...(read?.look ? meshes : []),
      ];
    });
  }

  private adopt(open: OpenRobot | undefined): void {
    const { subject } = settings;
    const isAnother = subject !== this.shown?.subject;
    this.shown?.view.close();
    this.shown = open && { open, subject, view: new RobotView(this.stage, open) };
    this.shown?.view.frame(isAnother);
    this.readings.setRobot(open?.robot);
    setText(this.savedNote, "");
    this.startMode();
  }

  private startMode(): void {
    const { shown, steering, boxes, context } = this;
    this.mode?.close?.();
    this.mode = this.sight = undefined;
    // Without a robot, the controls stay where they are for the hand that is mending it.
    for (const one of [boxes.tabs, boxes.mode]) one.inert = !shown;
    if (!shown) return;
    const { open, view } = shown;
    const setup = { ...open, size: view.model.size, steering, restart: () => this.startMode() };
    const names = open.robot.legs.length > 0 ? MODE_NAMES : (["joints"] as const);
    let name = settings.choice<ModeName>("mode", names);
    try {
      this.mode = MODES[name](setup);
    } catch (error) {
      // A robot that cannot stand or walk still has joints to move.
      status.fail(error);
      this.mode = MODES[(name = "joints")](setup);
    }
    const { mode } = this;
    const reset = () => {
      settings.reset(new RegExp(`^${name}\\.`));
      mode.forget?.();
      this.startMode();
    };
    view.setGround(mode.ground);
    steering.touchControls.hidden = name !== "walk";
    context.dock.replaceChildren(...(mode.dock ? [mode.dock] : []));
    refill(boxes.tabs, ...names.map((other) => this.tab(other, other === name)));
    refill(boxes.mode, ...mode.controls(), button("Reset", reset));
  }

  private tab(name: string, isChosen: boolean): HTMLElement {
    const choose = () => {
      settings.set("mode", name);
      this.startMode();
    };
    const tab = button(name[0].toUpperCase() + name.slice(1), choose);
    return Object.assign(tab, { ariaPressed: String(isChosen) });
  }

  private frame(seconds: number): void {
    this.sight = this.mode?.update(seconds);
    if (!this.sight || !this.shown) return;
    const { view, open } = this.shown;
    view.model.glass.visible = !open.look || settings.flag("shapes");
    view.show(this.sight, seconds, !this.stage.controls.enabled);
    this.readings.show(this.sight);
  }

  private async toml(): Promise<[string, string]> {
    const { blueprint, robot } = await robotNow();
    return [`${robot.name}.toml`, blueprint.toml(robot) ?? ""];
  }

  private async clip(): Promise<[string, BlobPart]> {
    await this.present();
    this.frame(0);
    const { shown, sight } = this;
    if (!shown || !sight || sight.failed) throw new Error(sight?.message);
    const { robot } = shown.open;
    const walked = this.mode?.frames?.() ?? [];
    const [name, frames] = walked.length > 0 ? ["walk", walked] : ["pose", [sight.pose]];
    const { archive, clips } = await archiveOf(robot, name, frames);
    setText(this.savedNote, `The saved clip is ${boundOf(clips[0])}.`);
    return [`${robot.name}-${name}.tarsus`, archive];
  }
}

export const mount: Mount = (context) => {
  const page = new RobotPage(context);
  return () => page.present();
};
