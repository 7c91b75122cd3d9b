import type { JointPair } from "tarsus-motion/compressor";
import { button, choices, filePicker, hint, toggle } from "../../shell/controls.js";
import { documentOf } from "../../shell/documents.js";
import { box, type Child, download, element } from "../../shell/dom.js";
import type { Rig } from "../../work/jobs.js";
import type { Choices, Project } from "./project.js";

const SIDED = ["shoulder", "upper_arm", "forearm", "hand", "thigh", "shin", "foot", "toe"];
const MAIN_ROLES = ["hips", "chest", "neck", "head"].concat(
  ["left", "right"].flatMap((side) => SIDED.map((part) => `${side}_${part}`)),
);

/** As `tarsus retarget --map` reads it. */
function mapFile(map: readonly JointPair[]): string {
  const names = ({ source, target }: JointPair) => JSON.stringify([source, target]);
  const roles = map.filter(({ role }) => role).map((pair) => `${pair.role} = ${names(pair)}\n`);
  const others = map.filter(({ role }) => !role).map((pair) => `  ${names(pair)},\n`);
  return `${roles.join("")}pairs = [\n${others.join("")}]\n`;
}

/** Every main role has a row, so that one that was not found can be filled in. */
function mapTable(rigs: Rig[], map: JointPair[], change: (map: JointPair[]) => void): HTMLElement {
  const rows = [...new Set([...MAIN_ROLES, ...map.map(({ role }) => role)])]
    .filter((role) => role)
    .map((role) => map.find((pair) => pair.role === role) ?? { role, source: "", target: "" });
  const cell = (pair: JointPair, side: "source" | "target", rig: Rig) => {
    const list = choices(["", ...rig.joints.map(({ name }) => name)], pair[side], (name) => {
      pair[side] = name;
      change([...rows.map((row) => ({ ...row })), ...map.filter(({ role }) => !role)]);
    });
    return element("td", {}, Object.assign(list, { ariaLabel: `${pair.role} of the ${side}` }));
  };
  const line = (pair: JointPair) =>
    element(
      "tr",
      {},
      element("th", { className: "name" }, pair.role.replaceAll("_", " ")),
      cell(pair, "source", rigs[0]),
      cell(pair, "target", rigs[1]),
    );
  return box("scrolling", element("table", {}, ...rows.map(line)));
}

/** The controls for moving the clips onto another rig. */
export function retargetControls(
  project: Project,
  { source, onto }: Choices,
  choose: (change: (now: Choices) => Partial<Choices>) => void,
): Child[] {
  const pickRig = async (files: File[]) => {
    const rig = await project.open(await documentOf(files));
    const map = await project.workshop.run("match", source.id, rig.id);
    choose(() => ({ onto: { rig, map, plantFeet: true } }));
  };
  const picker = filePicker(onto ? "Another rig…" : "Onto a rig…", (files) => void pickRig(files));
  if (!onto) return [picker, hint("Put this motion on another character.")];
  const amend = (change: Partial<typeof onto>) =>
    choose((now) => ({ onto: { ...(now.onto ?? onto), ...change } }));
  return [
    box(
      "row",
      picker,
      button("Remove", () => choose(() => ({ onto: undefined }))),
    ),
    toggle("Plant feet", onto.plantFeet, (plantFeet) => amend({ plantFeet })),
    mapTable([source, onto.rig], onto.map, (map) => amend({ map })),
    button("Save the map", () => download("map.toml", mapFile(onto.map))),
  ];
}
