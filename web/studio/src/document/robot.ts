// The open robot: a preset, a design or a file, as it is read and then resized.

import { stringify } from "smol-toml";
import {
  type Gait,
  type Preset,
  Robot,
  type RobotDescription,
  type RobotDesign,
} from "tarsus-motion/robots";
import { type Look, loadLook } from "../figures/look.js";
import { fileNameOf } from "../shell/format.js";
import { NumberSetting } from "../shell/number-setting.js";
import { inProgram } from "../work/program.js";
import { Blueprint, DIMENSIONS, type Dimensions } from "./blueprint.js";
import { type Bundle, doc } from "./document.js";
import { memo } from "./memo.js";
import { type Table, tableOf } from "./toml.js";

const PRESETS: readonly Preset[] = ["hexapod", "quadruped", "octopod"];
const LIST_OPTIONS = ["feet", "may_touch", "foot_offset"];
const SIZE_LABELS: Record<keyof Dimensions, string> = {
  side: "Hips ahead",
  front: "Corner hips out",
  middle: "Middle hips out",
  coxa: "Coxa",
  femur: "Femur",
  tibia: "Tibia",
};

const settings = doc.settings.robot;

export interface ReadRobot {
  blueprint: Blueprint;
  /** Its own, where the robot does not know them. */
  gaits: readonly Gait[];
  /** If its file has meshes. */
  look: Look | undefined;
  notes: readonly string[];
}

export interface OpenRobot extends ReadRobot {
  /** At the dimensions that were chosen. */
  robot: Robot;
}

/** Those to choose among, each as its subject and its label. */
export function knownRobots(): [subject: string, label: string][] {
  const files = (doc.files.robot?.inputs ?? []).map((input) => `file:${input}`);
  const own = new Set([...settings.subjectsWith("design").sort(), ...files]);
  if (settings.subject.startsWith("file:")) own.add(settings.subject);
  return [
    ...PRESETS.map((name): [string, string] => [name, `${name} (built in)`]),
    ...[...own].map((subject): [string, string] => [subject, fileNameOf(subject.slice(5))]),
  ];
}

export function chooseRobot(subject: string): void {
  settings.turnTo(subject);
  if (subject.startsWith("file:")) settings.set("file", subject.slice(5));
  else settings.set("preset", subject);
}

/** Takes them as the program names them. */
export function setReadOptions(options: Table): void {
  for (const [key, value] of Object.entries(options)) {
    const isLength = key.startsWith("stance") && typeof value === "number";
    const text = isLength ? `${+(1000 * value).toPrecision(10)}mm` : String(value);
    settings.set(`read.${key}`, key === "joint_speed" ? `${text}rad/s` : text);
  }
}

function readOptions(): Table {
  const given = settings.entries.filter(([key]) => key.startsWith("read."));
  return Object.fromEntries(
    given.map(([key, text]) => {
      const name = key.slice("read.".length);
      return [name, LIST_OPTIONS.includes(name) ? text.split(/\s*,\s*/) : text];
    }),
  );
}

/** `options` are JSON, so that they can be told from the last. */
export const readInProgram = memo(async ({ files }: Bundle, input: string, options: string) => {
  type Head = { description: RobotDescription; gaits: Gait[]; hasMeshes: boolean };
  const answer = await inProgram<Head>("robot", input, files, JSON.parse(options) as Table);
  return { ...answer, look: await loadLook(answer.files["model.glb"]) };
});

const readFile = memo(
  async (bundle: Bundle, input: string, options: string): Promise<ReadRobot> => {
    const { description, gaits, hasMeshes, look, notes } = await readInProgram(
      bundle,
      input,
      options,
    );
    const blueprint = await Blueprint.load(description);
    return { blueprint, gaits, look: hasMeshes ? look : undefined, notes };
  },
);

function bundleOf(name: string, toml: string, options: Table = {}): Bundle {
  const files = { [name]: new TextEncoder().encode(toml) };
  return { kind: "robot", name, inputs: [name], files, options };
}

const readDesign = memo(async (source: string, options: string): Promise<ReadRobot> => {
  const given = JSON.parse(source) as Preset | Table;
  const table =
    typeof given === "string" ? tableOf((await Robot.open(given)).toml ?? "", given) : given;
  const { stance_height: height, stance_spread: spread, ...others } = JSON.parse(options) as Table;
  if (Object.keys(others).length > 0)
    return readFile(bundleOf("robot.toml", stringify(table)), "robot.toml", options);
  // A design can hold these two, and then still has its TOML to save.
  const stance = {
    ...(table.stance as Table),
    ...(!!height && { height }),
    ...(!!spread && { spread }),
  };
  const blueprint = await Blueprint.load({ ...table, stance } as unknown as RobotDesign);
  return { blueprint, gaits: [], look: undefined, notes: [] };
});

/** The bundle and its file, if the robot is neither a preset nor a design. */
function fileNow(): [Bundle, string] | undefined {
  const [bundle, file] = [doc.files.robot, settings.text("file")];
  if (!file || settings.text("design")) return undefined;
  if (bundle?.inputs.includes(file)) return [bundle, file];
  throw new Error(`${file} is not open in this browser. Drop it here, or choose another robot.`);
}

export async function readRobotNow(): Promise<ReadRobot> {
  if (!settings.subject) {
    const { entries } = settings;
    chooseRobot(PRESETS[0]);
    for (const [key, value] of entries) settings.set(key, value);
  }
  const [file, options] = [fileNow(), JSON.stringify(readOptions())];
  if (file) return readFile(...file, options);
  return readDesign(settings.text("design") ?? JSON.stringify(settings.text("preset")), options);
}

/** One for each dimension that the robot has. */
export function sizeSettings({ dimensions }: Blueprint): [keyof Dimensions, NumberSetting][] {
  return DIMENSIONS.filter((key) => dimensions[key] > 1e-6).map((key) => {
    const usual = 1000 * dimensions[key];
    const track = { min: Math.ceil(usual / 4), max: Math.ceil(3 * usual) };
    const range = { ...track, least: key === "coxa" ? 0 : 0.1, most: 100 * track.max, unit: "mm" };
    const label = key === "front" && dimensions.middle === 0 ? "Hips out" : SIZE_LABELS[key];
    return [key, new NumberSetting(settings, `size.${key}`, label, range, usual)];
  });
}

const resized = memo(async (read: ReadRobot, sizes: string): Promise<OpenRobot> => {
  const robot = await read.blueprint.resized(JSON.parse(sizes) as Partial<Dimensions>);
  // Meshes are of the robot as it was.
  return { ...read, robot, look: robot === read.blueprint.robot ? read.look : undefined };
});

export async function robotNow(): Promise<OpenRobot> {
  const read = await readRobotNow();
  const sizes = sizeSettings(read.blueprint).filter(([, { isSet }]) => isSet);
  const metres = sizes.map(([key, { value }]) => [key, value / 1000]);
  return resized(read, JSON.stringify(Object.fromEntries(metres)));
}

/** The open robot as files for the program. */
export async function robotBundleNow(): Promise<Bundle> {
  const { blueprint, robot } = await robotNow();
  const [file, options, toml] = [fileNow(), readOptions(), blueprint.toml(robot)];
  if (toml) return bundleOf(`${robot.name}.toml`, toml);
  if (!file || robot !== blueprint.robot)
    throw new Error(
      "Only a robot's own file can take clips. On the Robot page, reset its dimensions.",
    );
  return { ...file[0], name: fileNameOf(file[1]), inputs: [file[1]], options };
}
