// Clips: what compression does to a file, and what retargeting does.

import type { Clip } from "tarsus-motion";
import {
  type Baked,
  bakedOf,
  type Choices,
  choicesNow,
  errorSetting,
  sourceOf,
} from "../../document/clips.js";
import { doc } from "../../document/document.js";
import { memo } from "../../document/memo.js";
import { onRobotOf } from "../../document/onto-robot.js";
import {
  bar,
  button,
  Figures,
  hint,
  legend,
  notesOf,
  section,
  SettingControls,
  table,
} from "../../shell/controls.js";
import { box, element, Part, refill, setText } from "../../shell/dom.js";
import { boundOf, byteSize, counted, millimetres } from "../../shell/format.js";
import type { Context, Mount } from "../../shell/page.js";
import { Stage } from "../../shell/stage.js";
import { CONTROLS } from "../../shell/wording.js";
import { inWorker } from "../../work/client.js";
import type { Errors } from "../../work/errors.js";
import type { Rig } from "../../work/jobs.js";
import { Retargeting, unitOptions } from "./retargeting.js";
import { packingHint, saveButtons } from "./saving.js";
import { Timeline } from "./timeline.js";
import { Viewer } from "./viewer.js";

const MOST_JOINTS_LISTED = 200;

const settings = doc.settings.clips;
const trailsOf = memo((rig: Rig, clip: string) => inWorker("trails", rig.id, clip));
const errorsOf = memo((baked: Baked, clip: string) =>
  inWorker("errors", baked.rig.id, baked.bytes, clip),
);

const isOntoRobot = ({ rig }: Choices) => rig?.kind === "robot";

/** Says which archive is shown, and what holds for its clip. */
function summaryOf({ isStored, reports }: Baked, source: Rig, clip: Clip | undefined): string {
  const report = clip && reports.at(clip.index);
  if (isStored && !report)
    return "This is the archive as it was opened. Set an error to compress it again.";
  const origin = source.stored
    ? "Compressed again, so this error adds to that of the opened archive."
    : "Compressed here.";
  if (!report) return origin;
  const scope = "That holds at any time, for every vertex and a ball around each joint.";
  return `${origin} The clip is ${boundOf(report)}. ${scope}`;
}

function clipTable({ archive, reports }: Baked): HTMLElement {
  const rows = archive.clips.map(({ name, duration, bytes, index }) => [
    name,
    duration.toFixed(2),
    bytes.toLocaleString("en"),
    reports[index] ? (1000 * reports[index].maxError).toFixed(3) : "–",
  ]);
  return box("scrolling", table("Clips", ["clip", "seconds", "bytes", "error, mm"], rows));
}

function jointErrors({ archive }: Baked, { byJoint }: Errors, bound: number): HTMLElement[] {
  const worst = Array.from(byJoint, (error, joint) => ({ error, ...archive.joints[joint] }))
    .sort((a, b) => b.error - a.error)
    .slice(0, MOST_JOINTS_LISTED)
    .map(({ name, error }) => bar(name, error / bound, `${(1000 * error).toFixed(3)} mm`));
  const how = "Measured in each joint's ball, at and between the frames. A full bar is the bound.";
  return [hint(how), box("stack scrolling", ...worst)];
}

class ClipsPage {
  private readonly timeline = new Timeline();
  private readonly viewer: Viewer;
  private readonly controls: SettingControls;
  private readonly retargeting: Retargeting;
  private readonly figures = new Figures("archive", "clip's ratio", "clip's size", "clip's error");
  private readonly parts = {
    file: new Part(),
    error: new Part(),
    saves: new Part(),
    packing: new Part(),
  };
  private readonly boxes = { notes: box("stack"), clips: box("stack"), joints: box("stack") };
  private readonly legend = box("overlay");
  private readonly summary = hint();

  constructor(private readonly context: Context) {
    const { stage, panel, dock, signal, refresh } = context;
    const { parts, boxes, timeline } = this;
    this.viewer = new Viewer(
      new Stage(stage, signal, (seconds) => {
        timeline.advance(seconds);
        this.viewer.show(timeline.time, seconds, settings.flag("source", true));
      }),
    );
    this.controls = new SettingControls(settings, refresh);
    this.retargeting = new Retargeting(refresh);
    dock.append(timeline.element);
    stage.append(this.legend);
    panel.append(
      section("File", [parts.file.element]),
      section("Compression", [parts.error.element, this.figures.element, parts.saves.element]),
      this.retargeting.element,
      section("Result", [this.summary, boxes.notes]),
      section("Size by clip", [boxes.clips]),
      section("Error by joint", [boxes.joints]),
    );
  }

  /** The controls come first, so that what fails later can be mended with them. */
  async present(): Promise<void> {
    const choices = choicesNow();
    const source = await sourceOf(choices).catch(() => undefined);
    this.presentControls(choices, source);
    this.figures.show();
    try {
      await this.retargeting.present(choices, source);
      await this.presentResult(choices, await sourceOf(choices));
    } catch (error) {
      this.viewer.set(undefined);
      this.timeline.set(undefined);
      setText(this.summary, "There is no result for these settings.");
      for (const one of [this.legend, ...Object.values(this.boxes)]) one.replaceChildren();
      throw error;
    }
  }

  private presentControls(choices: Choices, source: Rig | undefined): void {
    const { controls, parts, context } = this;
    const name = source?.name ?? choices.character?.name ?? "";
    const clips = source?.clips.map((clip) => clip.name) ?? [];
    if (choices.clip && source && !clips.includes(choices.clip)) settings.set("clip", undefined);
    const hasUnit = choices.character && !source?.stored;
    parts.file.show([name, source, choices.rig], () => [
      element("strong", { className: "name" }, name),
      ...(choices.rig
        ? [element("strong", { className: "name" }, `onto ${choices.rig.name}`)]
        : []),
      hint(source && `${counted(source.joints.length, "joint")}, ${counted(clips.length, "clip")}`),
      ...(clips.length > 0
        ? [controls.select("Clip", "clip", clips, choicesNow().clip ?? clips[0])]
        : []),
      ...(hasUnit
        ? [controls.select(CONTROLS.unit, "unit", unitOptions(source, choices.unit))]
        : []),
      ...notesOf(source?.notes ?? []),
    ]);
    const reset = () => {
      errorSetting.value = undefined;
      context.refresh();
    };
    parts.error.show([choices.character, isOntoRobot(choices)], () =>
      isOntoRobot(choices)
        ? []
        : [errorSetting.control(context.refresh), button("Reset the error", reset)],
    );
    parts.packing.show([source, choices.rig, choices.error], () => [packingHint()]);
    // A click that leaves the error's field changes it, and must still find its button there.
    parts.saves.show([isOntoRobot(choices)], () => [
      ...saveButtons(isOntoRobot(choices), parts.packing.element),
      new SettingControls(settings).toggle("Show source", "source", true),
    ]);
  }

  private async presentResult(choices: Choices, source: Rig): Promise<void> {
    const onRobot =
      choices.rig?.kind === "robot" ? await onRobotOf(choices, choices.rig) : undefined;
    const baked = onRobot ?? (await bakedOf(choices));
    const { archive, rig, isStored, reports, look } = baked;
    const clip = archive.clips.find(({ name }) => name === choices.clip) ?? archive.clips.at(0);
    const [errors, exact, trails] = await Promise.all([
      clip && !isStored ? errorsOf(baked, clip.name) : undefined,
      clip && trailsOf(rig, clip.name),
      clip && rig !== source ? trailsOf(source, clip.name) : undefined,
    ]);
    if (this.context.signal.aborted) return;

    const report = clip && reports.at(clip.index);
    const bound = report?.errorBound ?? NaN;
    this.viewer.set({ ...baked, clip, exact, original: trails && { rig: source, trails } });
    this.timeline.set(
      clip &&
        exact && { archive, clip, times: exact.times, errors: errors && { ...errors, bound } },
    );
    if (!onRobot) errorSetting.setUsual(1000 * bound);
    if (onRobot) this.retargeting.presentVerified(choices, source, onRobot.report);
    this.figures.show(
      byteSize(baked.bytes.length),
      report && `${(report.rawBytes / report.bytes).toFixed(1)} : 1`,
      clip && byteSize(clip.bytes),
      report && millimetres(report.maxError),
    );
    setText(this.summary, summaryOf(baked, source, clip));
    this.legend.replaceChildren(
      element("span", {}, `${rig.name}, as the runtime plays it.`),
      ...(isStored || !clip ? [] : legend(["source", "before compression"])),
      ...(trails ? legend(["good", "before retargeting, at this size"]) : []),
    );
    refill(this.boxes.notes, ...notesOf([...(rig === source ? [] : rig.notes), ...look.notes]));
    refill(this.boxes.clips, clipTable(baked));
    refill(
      this.boxes.joints,
      ...(errors
        ? jointErrors(baked, errors, bound)
        : [hint("An archive does not hold its source, so its error cannot be measured.")]),
    );
  }
}

export const mount: Mount = (context) => {
  const page = new ClipsPage(context);
  return () => page.present();
};
