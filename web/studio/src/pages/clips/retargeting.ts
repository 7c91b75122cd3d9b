import type { JointPair } from "tarsus-motion/compressor";
import { type Choices, choicesNow, mapOf, rigOf, setMap } from "../../document/clips.js";
import { type Bundle, doc } from "../../document/document.js";
import { writeMap } from "../../document/joint-map.js";
import type { RobotReport, Worst } from "../../document/onto-robot.js";
import { robotBundleNow } from "../../document/robot.js";
import {
  button,
  choices as list,
  hint,
  type Option,
  saveButton,
  section,
  SettingControls,
  table,
} from "../../shell/controls.js";
import { box, type Child, element, Part } from "../../shell/dom.js";
import { filePicker } from "../../shell/files.js";
import { CONTROLS } from "../../shell/wording.js";
import type { Rig } from "../../work/jobs.js";

const SIDED = ["shoulder", "upper_arm", "forearm", "hand", "thigh", "shin", "foot", "toe"];
const MAIN_ROLES = ["hips", "chest", "neck", "head"].concat(
  ["left", "right"].flatMap((side) => SIDED.map((part) => `${side}_${part}`)),
);
const UNITS = { m: 1, cm: 0.01, mm: 0.001, in: 0.0254 };
const UP_AXES: Option[] = [["", "as it stands"], "y", "z", "x"];
const DEGREES = 180 / Math.PI;

export function unitOptions(rig: Rig | undefined, chosen: string | undefined): Option[] {
  const own = Object.entries(UNITS).find(([, metres]) => metres === rig?.unit)?.[0];
  const known = rig?.unit && !chosen ? `: ${own ?? `${Number(rig.unit.toPrecision(4))} m`}` : "";
  return [["", `as it is read${known}`], ...Object.keys(UNITS)];
}

function verifiedTable({ robotClips: [clip] }: RobotReport): HTMLElement {
  const row = (name: string, worst: Worst, factor: number, unit: string, most: string) => {
    const { value, time, part } = worst;
    const shown = (factor * value).toFixed(unit === " mm" ? 2 : 0);
    const where = Number(shown) > 0 && part ? [hint(`${part} at ${time.toFixed(2)} s`)] : [];
    return [box("measure", name, ...where), shown + unit, most];
  };
  return table(
    "Verified",
    ["at every frame", "worst", "allowed"],
    [
      row("Joint past its limit", clip.pastLimit, DEGREES, "°", "0°"),
      row("Joint's speed, of its top speed", clip.speed, 100, " %", "100 %"),
      row("Link under the floor", clip.sinking, 1000, " mm", "1 mm"),
      row("Planted sole above the floor", clip.floating, 1000, " mm", "1 mm"),
      row("Planted sole sliding", clip.sliding, 1000, " mm", "1 mm"),
      row("Links overlapping", clip.overlap, 1000, " mm", "1 mm"),
      row("Joint's jump, of a flip", clip.flip, 100, " %", "100 %"),
      row("Limb's angle from the source's", clip.departure, DEGREES, "°", "any"),
    ],
  );
}

/** The controls for moving the clips onto another character or a robot. */
export class Retargeting {
  readonly element: HTMLElement;
  private readonly parts = { choice: new Part(), verified: new Part(), map: new Part() };
  /** Onto a robot, the one that the program found. */
  private found: JointPair[] = [];

  constructor(private readonly refresh: () => void) {
    const { choice, verified, map } = this.parts;
    this.element = section("Retarget", [choice.element, verified.element, map.element]);
    this.element.dataset.takes = "rig";
  }

  async present(choices: Choices, source: Rig | undefined): Promise<void> {
    const { parts } = this;
    const rig = await rigOf(choices).catch(() => undefined);
    parts.choice.show([choices.character, choices.rig, rig], () =>
      this.choiceControls(choices, rig),
    );
    parts.verified.show([], () => []);
    if (!source || !choices.rig) return parts.map.show([], () => []);
    const map = rig || choices.map ? await mapOf(choices) : this.found;
    this.presentMap(source, rig, map);
  }

  presentVerified(choices: Choices, source: Rig, report: RobotReport): void {
    this.found = report.map;
    this.parts.verified.show([report], () => [verifiedTable(report)]);
    if (!choices.map) this.presentMap(source, undefined, report.map);
  }

  private choose(rig: Bundle | undefined): void {
    this.found = [];
    doc.put("rig", rig);
    this.refresh();
  }

  private choiceControls({ rig: bundle, rigUnit }: Choices, rig: Rig | undefined): Child[] {
    const controls = new SettingControls(doc.settings.clips, this.refresh);
    const ontoRobot = () => doc.amend(async () => this.choose(await robotBundleNow()));
    const row = box(
      "row",
      filePicker("Onto a rig…", "rig"),
      button("Onto the open robot", ontoRobot),
    );
    if (!bundle)
      return [row, hint("Pick or drop a character or a robot here, to give it these clips.")];
    const name = element("strong", { className: "name" }, bundle.name);
    return [
      row,
      box(
        "row",
        name,
        button("Remove", () => this.choose(undefined), "narrow"),
      ),
      controls.select(CONTROLS.source_up, "source.up", UP_AXES),
      ...(bundle.kind === "robot"
        ? [controls.toggle(CONTROLS.slow, "slow")]
        : [
            controls.select("Rig's unit", "rig.unit", unitOptions(rig, rigUnit)),
            controls.toggle("Plant feet", "plant", true),
          ]),
    ];
  }

  /** Every main role has a row, so that one that was not found can be filled in. Without a rig, the
   * targets are a robot's, which are found from its shape. */
  private presentMap(source: Rig, rig: Rig | undefined, map: JointPair[]): void {
    const roles = [...new Set([...MAIN_ROLES, ...map.map(({ role }) => role)])].filter(Boolean);
    const rows = roles.map((role) => ({
      ...(map.find((pair) => pair.role === role) ?? { role, source: "", target: "" }),
    }));
    const change = (next: JointPair[] | undefined) => {
      setMap(next);
      this.refresh();
    };
    const cell = (pair: JointPair, side: "source" | "target", { joints }: Rig) =>
      list(
        `${pair.role} of the ${side}`,
        ["", ...joints.map(({ name }) => name)],
        pair[side],
        (name) => {
          pair[side] = name;
          change([...rows, ...map.filter(({ role }) => !role)]);
        },
      );
    const line = (pair: JointPair) => [
      pair.role.replaceAll("_", " "),
      cell(pair, "source", source),
      rig ? cell(pair, "target", rig) : pair.target,
    ];
    const saved = async (): Promise<[string, string]> => {
      const now = choicesNow();
      return ["map.toml", writeMap(rig || now.map ? await mapOf(now) : this.found)];
    };
    this.parts.map.show([source, rig, JSON.stringify(map)], () => [
      box(
        "scrolling",
        table(CONTROLS.map, ["map: role", "source's joint", "rig's joint"], rows.map(line)),
      ),
      box(
        "row",
        saveButton("Save the map", saved),
        button("Reset the map", () => change(undefined)),
      ),
    ]);
  }
}
