// Robot: dimensions, poses and gaits of any machine with legs.

import type { Robot, RobotDesign } from "tarsus-motion/robots";
import { button, hint, section, select } from "../../shell/controls.js";
import type { Document } from "../../shell/documents.js";
import { box, download, element } from "../../shell/dom.js";
import type { Context, Mount, Page } from "../../shell/page.js";
import { Stage } from "../../shell/stage.js";
import { coalesced } from "../../work/client.js";
import { eachJoint, onePattern } from "./angles.js";
import { Blueprint, DIMENSIONS, type Dimensions, PRESETS, sourceIn } from "./blueprint.js";
import { boundOf } from "../clips/format.js";
import { archiveOf } from "./clip.js";
import { enableDragging } from "./dragging.js";
import { type Mode, Setting, type Sight } from "./mode.js";
import { posing } from "./posing.js";
import { Readings } from "./readings.js";
import { RobotView } from "./view.js";
import { walking } from "./walking.js";

const MODES = { walk: walking, pose: posing, joints: eachJoint, pattern: onePattern };
const MODE_NAMES = Object.keys(MODES) as (keyof typeof MODES)[];
const SIZE_LABELS: Record<keyof Dimensions, string> = {
  side: "Hips ahead",
  front: "Corner hips out",
  middle: "Middle hips out",
  coxa: "Coxa",
  femur: "Femur",
  tibia: "Tibia",
};

/** What the program assumed about a file. Several are folded, to keep the controls in view. */
function notesOf({ name, notes = [] }: Document): HTMLElement[] {
  const hints = notes.map((note) => hint(note.split(`${name}: `).at(-1) ?? note));
  if (hints.length < 2) return hints;
  const summary = element("summary", {}, `${hints.length} notes on this file`);
  return [element("details", {}, summary, ...hints)];
}

class RobotPage implements Page {
  readonly takes = ["design", "links"] as const;
  private readonly stage: Stage;
  private readonly readings = new Readings();
  private readonly boxes = {
    choice: box("stack"),
    sizes: box("stack"),
    tabs: box("row"),
    mode: box("stack"),
  };
  private readonly savedNote = hint();
  private readonly tomlButton = button("Save TOML", () => this.saveToml());
  private blueprint: Blueprint | undefined;
  private view: RobotView | undefined;
  private mode: Mode | undefined;
  private sight: Sight | undefined;
  /** The file that is open, which stays among the presets to choose from. */
  private opened: Document | undefined;

  constructor(private readonly context: Context) {
    const { boxes, readings } = this;
    this.stage = new Stage(context.stage, (seconds) => this.frame(seconds));
    enableDragging(this.stage, {
      handles: () =>
        this.view && this.mode?.drag ? [this.view.model.body, ...this.view.markers.handles] : [],
      move: (handle, by) => this.mode?.drag?.(handle, by),
      drop: () => this.showControls(),
    });
    context.stage.append(box("overlay", "Green: the support polygon. Blue: the centre of mass."));
    context.panel.append(
      section("Robot", [boxes.choice, boxes.tabs, readings.verdict, readings.figures.element]),
      section("Controls", [boxes.mode]),
      section("Dimensions", [boxes.sizes]),
      section("Angles", [readings.table]),
      section("Take it with you", [
        box(
          "row",
          this.tomlButton,
          button("Save clip", () => this.saveClip(), "primary"),
        ),
        hint(
          "The clip is the last 20 s of the walk, or the pose. The page's address holds its settings.",
        ),
        this.savedNote,
      ]),
    );
  }

  /** Shows the robot that the address names or holds; or else the last file, or a preset. */
  async start(): Promise<void> {
    const { state, last } = this.context;
    this.opened = last;
    const design = state.text("design");
    if (design) return this.adopt(await Blueprint.load(JSON.parse(design) as RobotDesign));
    const isFile = last && !state.text("preset");
    return this.adopt(
      await Blueprint.load(isFile ? sourceIn(last) : state.choice("preset", PRESETS)),
    );
  }

  async open(opened: Document): Promise<void> {
    const source = sourceIn(opened);
    const blueprint = await Blueprint.load(source).catch((error: Error) => {
      throw new Error(`${opened.name}: ${error.message}`);
    });
    this.opened = opened;
    this.context.state.reset();
    if (opened.kind === "design") this.context.state.set("design", JSON.stringify(source));
    await this.adopt(blueprint);
  }

  async choosePreset(name: string): Promise<void> {
    const { state } = this.context;
    if (name === this.opened?.name) return this.open(this.opened);
    const mode = state.text("mode");
    state.reset();
    state.set("mode", mode);
    state.set("preset", name);
    await this.adopt(await Blueprint.load(state.choice("preset", PRESETS)));
  }

  close(): void {
    this.mode?.close?.();
    this.stage.close();
  }

  private get robot(): Robot | undefined {
    return this.view?.model.robot;
  }

  private sizeSettings({ dimensions }: Blueprint): [keyof Dimensions, Setting][] {
    return DIMENSIONS.filter((key) => dimensions[key] > 1e-6).map((key) => {
      const usual = 1000 * dimensions[key];
      const range = { min: Math.ceil(usual / 4), max: Math.ceil(3 * usual), unit: "mm" };
      return [key, new Setting(this.context.state, `size.${key}`, SIZE_LABELS[key], range, usual)];
    });
  }

  private async adopt(blueprint: Blueprint): Promise<void> {
    const { state } = this.context;
    this.blueprint = blueprint;
    const own = this.opened?.name ?? blueprint.robot.name;
    const isOwn = !state.text("preset") && (!!this.opened || !!state.text("design"));
    const names = [...PRESETS, ...(isOwn || this.opened ? [own] : [])];
    const chosen = isOwn ? own : state.choice("preset", PRESETS);
    this.boxes.choice.replaceChildren(
      select("Robot", names, chosen, (name) => void this.choosePreset(name)),
      ...(isOwn && this.opened ? notesOf(this.opened) : []),
    );
    this.boxes.sizes.replaceChildren(
      ...this.sizeSettings(blueprint).map(([, setting]) =>
        setting.control(() => void this.rebuild()),
      ),
      button("Reset dimensions", () => {
        state.reset("size.");
        return this.adopt(blueprint);
      }),
    );
    await this.rebuild();
    this.view?.lookAfresh();
  }

  private readonly rebuild = coalesced(async () => {
    const { blueprint, context } = this;
    if (!blueprint) return;
    const wanted = { ...blueprint.dimensions };
    for (const [key, { value }] of this.sizeSettings(blueprint)) {
      if (context.state.text(`size.${key}`)) wanted[key] = value / 1000;
    }
    const robot = await blueprint.resized(wanted);
    this.view?.close();
    this.view = new RobotView(this.stage, robot);
    this.readings.setRobot(robot);
    this.tomlButton.disabled = !robot.toml;
    this.tomlButton.title = robot.toml ? "" : "A robot from URDF has no TOML";
    this.startMode();
  });

  private readonly startMode = (): void => {
    const { view, robot, context } = this;
    if (!view || !robot) return;
    const { state, status, dock } = context;
    const setup = { robot, size: view.model.size, state, restart: this.startMode };
    let name = robot.legs.length > 0 ? state.choice("mode", MODE_NAMES) : "joints";
    this.mode?.close?.();
    status.clear();
    try {
      this.mode = MODES[name](setup);
    } catch (error) {
      // A robot that cannot stand or walk still has joints to move.
      status.fail(error);
      this.mode = MODES[(name = "joints")](setup);
    }
    view.setGround(this.mode.ground);
    dock.replaceChildren(...(this.mode.dock ? [this.mode.dock] : []));
    this.boxes.tabs.replaceChildren(...MODE_NAMES.map((other) => this.tab(other, other === name)));
    this.showControls();
  };

  private tab(name: string, isChosen: boolean): HTMLElement {
    const choose = () => {
      this.context.state.set("mode", name);
      this.startMode();
    };
    const tab = button(name[0].toUpperCase() + name.slice(1), choose);
    return Object.assign(tab, { ariaPressed: String(isChosen) });
  }

  private showControls(): void {
    const reset = () => {
      for (const name of MODE_NAMES) this.context.state.reset(`${name}.`);
      this.startMode();
    };
    this.boxes.mode.replaceChildren(...(this.mode?.controls() ?? []), button("Reset", reset));
  }

  private frame(seconds: number): void {
    this.sight = this.mode?.update(seconds);
    if (!this.sight) return;
    this.view?.show(this.sight, 1 - Math.exp(-4 * seconds));
    this.readings.show(this.sight);
  }

  private saveToml(): void {
    const text = this.robot && this.blueprint?.toml(this.robot);
    if (text) download(`${this.robot?.name}.toml`, text);
  }

  private async saveClip(): Promise<void> {
    const { robot, sight } = this;
    if (!robot || !sight) return;
    if (sight.failed) throw new Error("This pose has failed, so there is no clip of it.");
    const walked = this.mode?.frames?.() ?? [];
    const [name, frames] = walked.length > 0 ? ["walk", walked] : ["pose", [sight.pose.links]];
    const { archive, clips } = await archiveOf(robot, name, frames, this.context.status.progress);
    download(`${robot.name}-${name}.tarsus`, archive);
    this.savedNote.textContent = `The saved clip is ${boundOf(clips[0])}.`;
  }
}

export const mount: Mount = async (context) => {
  const page = new RobotPage(context);
  await page.start().catch(async (error: unknown) => {
    await page.choosePreset(PRESETS[0]);
    context.status.fail(error);
  });
  return page;
};
