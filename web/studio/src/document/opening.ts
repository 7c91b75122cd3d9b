// Puts what was dropped where it belongs in the document.

import { stringify } from "smol-toml";
import type { GraphDescription } from "tarsus-motion";
import type { Files } from "tarsus-motion/compressor";
import { fileNameOf, stemOf } from "../shell/format.js";
import { namesControl } from "../shell/wording.js";
import { programRun, servedFile } from "../work/program.js";
import { choicesNow, mapOf, opened, setMap, sourceOf } from "./clips.js";
import { type Bundle, doc, type PageName } from "./document.js";
import { isMatched } from "./graph.js";
import { isMap, readMap } from "./joint-map.js";
import { checkPicture } from "./picture.js";
import { chooseRobot, readRobotNow, setReadOptions } from "./robot.js";
import { type Table, tableOf, textOf, withLines } from "./toml.js";

/** The pages that show what was opened. The first is where to go from any other. */
export type Homes = readonly PageName[];

/** Where on the page it was dropped, if that asks for one thing. */
export type Intent = "rig" | "picture";

const CHARACTER_HOMES: Homes = ["clips", "character", "crowd", "ar"];
const MOTION = /\.(glb|gltf|vrm|vrma|fbx|bvh|dae|ozz|tarsus)$/i;
const PICTURE = /\.(png|jpe?g|webp|gif|bmp|avif|svg|heic)$/i;
const LINKED = /\.(bin|stl|obj|mtl|dae|png|jpe?g|webp|gif|bmp|avif|tga|psd|ktx2|xml|mjcf)$/i;
const WHAT_OPENS =
  "The studio opens glTF, VRM, FBX, BVH, COLLADA, ozz and .tarsus files; robots in URDF, MJCF or " +
  "TOML; maps and graphs in TOML; and pictures.";

const pick = (files: Files, isWanted: (path: string) => boolean): Files =>
  Object.fromEntries(Object.entries(files).filter(([path]) => isWanted(path)));

function bundleOf(kind: Bundle["kind"], inputs: string[], all: Files): Bundle {
  // Of several, the largest is most likely the model.
  const [first] =
    kind === "clips" ? inputs.toSorted((a, b) => all[b].length - all[a].length) : inputs;
  const folder = /^[^/]+(?=\/)/.exec(first)?.[0];
  const several = folder ?? `${stemOf(first)} and ${inputs.length - 1} more`;
  const name = inputs.length > 1 && kind === "clips" ? several : fileNameOf(first);
  const isNeeded = (path: string) =>
    inputs.includes(path) || LINKED.test(path) || /\.ozz$/i.test(path);
  return { kind, name, inputs, files: pick(all, isNeeded) };
}

/** URDF comes first, and xacro, which is often a part of another, last. */
function robotsAmong(files: Files): string[] {
  const head = (path: string) => textOf(files[path].subarray(0, 20_000));
  const paths = Object.keys(files);
  const whole = [
    ...paths.filter((path) => /\.urdf$/i.test(path)),
    ...paths.filter((path) => /\.(xml|mjcf)$/i.test(path) && /<(robot|mujoco)\b/.test(head(path))),
  ];
  return whole.length > 0 ? whole : paths.filter((path) => /\.xacro$/i.test(path));
}

/** One that a control of the page can mend stays open, so that the control is there. */
async function unlessMendable(reading: Promise<unknown>): Promise<void> {
  await reading.catch((error: Error) => {
    if (!namesControl(error.message)) throw error;
  });
}

async function openRobot(bundle: Bundle, options: Table = {}): Promise<Homes> {
  doc.put("robot", bundle);
  chooseRobot(`file:${bundle.inputs[0]}`);
  doc.settings.robot.reset(/^design$/);
  setReadOptions(options);
  await unlessMendable(readRobotNow());
  return ["robot"];
}

async function openDesign(name: string, text: string, options: Table = {}): Promise<Homes> {
  const settings = doc.settings.robot;
  chooseRobot(`file:${name}`);
  const design = JSON.stringify(tableOf(text, name));
  // Or dimensions that were typed here would hide those that have been changed in the file.
  if (design !== settings.text("design")) settings.reset(/^(size|read)\./);
  settings.set("design", design);
  setReadOptions(options);
  await readRobotNow().catch((error: Error) => {
    const message = withLines(error.message, "robot", text, name);
    throw new Error(message.startsWith(name) ? message : `${name}: ${message}`);
  });
  return ["robot"];
}

async function openRig(bundle: Bundle): Promise<Homes> {
  doc.put("rig", bundle);
  doc.settings.clips.set("rig.unit", undefined);
  if (bundle.kind === "clips") await opened(bundle, undefined);
  return CHARACTER_HOMES.slice(0, bundle.kind === "clips" ? undefined : 1);
}

/** Whether the open clips would go onto the open rig with no help. */
async function isMatchedWhole(): Promise<boolean> {
  const map = await mapOf(choicesNow()).catch(() => []);
  const roles = map.filter(({ source, target }) => source && target).map(({ role }) => role);
  return ["hips", "left_foot", "right_foot"].every((role) => roles.includes(role));
}

async function openCharacter(bundle: Bundle, unit?: string): Promise<Homes> {
  const before = doc.files;
  doc.put("character", bundle);
  if (unit) doc.settings.clips.set("unit", unit);
  const reading = sourceOf(choicesNow());
  await unlessMendable(reading);
  const source = await reading.catch(() => undefined);
  if (source?.clips.length === 0) {
    // A character without motion takes the clips that were open, and stands alone if it cannot.
    doc.put("character", before.character);
    await openRig(bundle);
    if (await isMatchedWhole()) return CHARACTER_HOMES;
    doc.put("character", bundle);
  }
  // Motion without a character goes onto the rig that is open.
  const keepsRig = source?.meshes.length === 0 && source.clips.length > 0;
  if (!keepsRig) doc.put("rig", undefined);
  return CHARACTER_HOMES;
}

/** Returns whether these were clips without a mesh, for the skeleton of the character that is open. */
async function addedToCharacter(added: Bundle): Promise<boolean> {
  const choices = choicesNow();
  const { character, rig, unit } = choices;
  if (!character || rig || added.inputs.every((path) => character.inputs.includes(path)))
    return false;
  const inputs = [...new Set([...character.inputs, ...added.inputs])];
  const all = { ...character, inputs, files: { ...character.files, ...added.files } };
  try {
    const [own, others] = [await sourceOf(choices), await opened(added, undefined)];
    if (own.stored || own.meshes.length === 0 || others.meshes.length > 0) return false;
    const { clips } = await opened(all, unit);
    doc.put("character", all);
    const isNew = ({ name }: { name: string }) => own.clips.every((clip) => clip.name !== name);
    doc.settings.clips.set("clip", clips.find(isNew)?.name);
    return true;
  } catch {
    return false;
  }
}

/** Files of one skeleton are one character. Failing that, the one of another format is the rig. */
async function openMotion(inputs: string[], files: Files): Promise<Homes> {
  const bundle = bundleOf("clips", inputs, files);
  if (await addedToCharacter(bundle)) return CHARACTER_HOMES;
  try {
    return await openCharacter(bundle);
  } catch (error) {
    const models = inputs.filter((path) => !/\.(bvh|vrma|ozz)$/i.test(path));
    if (models.length !== 1 || inputs.length === 1) throw error;
    const clips = inputs.filter((path) => path !== models[0]);
    await openCharacter(bundleOf("clips", clips, files));
    return openRig(bundleOf("clips", models, files));
  }
}

async function openPicture(path: string, files: Files): Promise<Homes> {
  const bundle = bundleOf("picture", [path], { [path]: files[path] });
  await checkPicture(bundle);
  doc.put("picture", bundle);
  return ["ar"];
}

interface Text {
  name: string;
  kind: "robot" | "map" | "graph" | undefined;
  text: string;
  table: Table;
}

function readText(path: string, bytes: Uint8Array): Text {
  const name = fileNameOf(path);
  const text = textOf(bytes);
  const table = tableOf(text, name);
  const has = (...keys: string[]) => keys.some((key) => key in table);
  if (has("leg", "defaults", "stance")) return { name, kind: "robot", text, table };
  if (has("state", "layer", "transition", "parameters"))
    return { name, kind: "graph", text, table };
  return { name, kind: isMap(table) ? "map" : undefined, text, table };
}

function checkReplacing(own: string | undefined, other: string | undefined, what: string): void {
  if (own && own !== other && !confirm(`Replace ${what}?`)) throw new Error("Nothing was changed.");
}

function openText({ name, kind, text, table }: Text): Promise<Homes> | Homes {
  if (kind === "robot") return openDesign(name, text);
  if (kind === "graph") {
    const method = isMatched(table as GraphDescription) ? "matching" : "graph";
    checkReplacing(doc.settings.character.text(method), text, `your graph with ${name}`);
    doc.settings.character.set("method", method);
    doc.settings.character.set(method, text);
    return ["character"];
  }
  if (!doc.files.rig)
    throw new Error(`${name} is a map of joints. Choose its rig with “Onto a rig…”, then open it.`);
  const [before, map] = [choicesNow().map, readMap(table, name)];
  setMap(map);
  checkReplacing(before, choicesNow().map, `your map with ${name}`);
  return ["clips"];
}

/** A graph may be JSON too. */
function asToml(files: Files): Files {
  const [[path, bytes], ...others] = Object.entries(files);
  if (others.length > 0 || !/\.json$/i.test(path)) return files;
  try {
    const toml = stringify(JSON.parse(textOf(bytes)) as Table);
    return { [path.replace(/json$/i, "toml")]: new TextEncoder().encode(toml) };
  } catch (error) {
    throw new Error(`${path}: this is no graph in JSON: ${(error as Error).message}`);
  }
}

async function place(files: Files, intent: Intent | undefined): Promise<Homes> {
  const paths = Object.keys(files);
  const robots = robotsAmong(files);
  // Beside a robot, models are its meshes. An ozz skeleton is found by its animations.
  const isSkeleton = (path: string) => textOf(files[path].subarray(1, 13)) === "ozz-skeleton";
  const models = robots.length > 0 ? [] : paths.filter((path) => MOTION.test(path));
  const motion = models.length > 1 ? models.filter((path) => !isSkeleton(path)) : models;
  const pictures = paths.filter((path) => PICTURE.test(path));
  const texts = paths
    .filter((path) => /\.toml$/i.test(path))
    .map((path) => readText(path, files[path]));

  if (intent === "picture") return openPicture(pictures.at(0) ?? paths[0], files);
  if (intent === "rig" && !texts.some(({ kind }) => kind === "map" && paths.length === 1)) {
    const robot = robots.at(0) ?? paths.find((path) => /\.toml$/i.test(path));
    const isRobot = robot !== undefined && motion.length === 0;
    return openRig(
      bundleOf(isRobot ? "robot" : "clips", [motion.at(0) ?? robot ?? paths[0]], files),
    );
  }

  let homes: Homes | undefined;
  if (robots.length > 0) homes = await openRobot(bundleOf("robot", robots, files));
  if (motion.length > 0) homes = await openMotion(motion, files);
  for (const text of texts.filter(({ kind }) => kind)) {
    const own = await openText(text);
    homes ??= own;
  }
  if (homes) return homes;
  if (pictures.length === 1 && texts.length === 0) return openPicture(pictures[0], files);
  if (paths.length === 1 && texts.length === 0 && !LINKED.test(paths[0])) {
    // Its content may tell, and the reader knows what to do about several other formats.
    return openMotion(paths, files).catch((error: Error) => {
      throw new Error(
        error.message.replace(/byte 0: .*/, `this is no format of Tarsus. ${WHAT_OPENS}`),
      );
    });
  }
  const which = paths.length === 1 ? `${fileNameOf(paths[0])}: this does` : "These files do";
  const advice = paths.every((path) => LINKED.test(path))
    ? "Drop meshes, buffers and textures together with their model or robot, and one picture at a time."
    : WHAT_OPENS;
  throw new Error(`${which} not open here. ${advice}`);
}

/** If it fails, the document is as it was. */
export function openFiles(files: Files, intent?: Intent): Promise<Homes> {
  if (Object.keys(files).length === 0) throw new Error(`That folder is empty. ${WHAT_OPENS}`);
  return doc.amend(() => place(asToml(files), intent));
}

/** The file of `tarsus studio FILE`, once: a reload must not put it over later work. */
export async function openServedFile(): Promise<Homes | undefined> {
  const run = await programRun;
  if (!run || run === doc.run) return undefined;
  const { input, kind, files, options } = await servedFile();
  doc.run = run;
  if (!input) return undefined;
  return doc.amend(async () => {
    const bundle = { kind, name: fileNameOf(input), inputs: [input], files };
    if (kind === "clips") {
      const { unit, ...others } = options;
      const names = { 1: "m", 0.01: "cm", 0.001: "mm", 0.0254: "in" } as Record<string, string>;
      const text = unit === undefined ? undefined : (names[String(unit)] ?? String(unit));
      return openCharacter({ ...bundle, options: others }, text);
    }
    if (/\.toml$/i.test(input)) return openDesign(bundle.name, textOf(files[input]), options);
    if (input in files) return openRobot(bundle, options);
    chooseRobot(input);
    setReadOptions(options);
    return ["robot"] as const;
  });
}
