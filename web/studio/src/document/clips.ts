// From the open files to the archive that every page plays: read, retarget, compress.

import { Archive } from "tarsus-motion";
import type { ClipReport, JointPair } from "tarsus-motion/compressor";
import { type Look, loadLook } from "../figures/look.js";
import { MANNEQUIN } from "../figures/mannequin.js";
import { stemOf } from "../shell/format.js";
import { NumberSetting } from "../shell/number-setting.js";
import { inWorker } from "../work/client.js";
import type { Rig } from "../work/jobs.js";
import { inProgram, programRun } from "../work/program.js";
import { type Bundle, doc } from "./document.js";
import { memo } from "./memo.js";

const settings = doc.settings.clips;
const ERROR_RANGE = { min: 0.01, max: 50, least: 1e-4, most: 1e4, unit: "mm", logarithmic: true };

/** Without it an archive stays as it is, and other motion gets the default. */
export const errorSetting = new NumberSetting(settings, "error", "Error", ERROR_RANGE, 0.1);

/** The document at one moment, so that slow work cannot mix two. */
export interface Choices {
  character: Bundle | undefined;
  unit: string | undefined;
  clip: string | undefined;
  /** Metres. */
  error: number | undefined;
  rig: Bundle | undefined;
  rigUnit: string | undefined;
  /** As JSON, if it is not the one that is found. */
  map: string | undefined;
  sourceUp: string | undefined;
  plantFeet: boolean;
  slow: boolean;
}

/** Each rig keeps a map of its own. */
const mapKey = () => `_map ${doc.files.rig?.name}`;

export function choicesNow(): Choices {
  const { character, rig } = doc.files;
  return {
    character,
    unit: settings.text("unit"),
    clip: settings.text("clip") ?? (character ? undefined : "walk"),
    error: errorSetting.isSet ? errorSetting.value / 1000 : undefined,
    rig,
    rigUnit: settings.text("rig.unit"),
    map: settings.text(mapKey()),
    sourceUp: settings.text("source.up"),
    plantFeet: settings.flag("plant", true),
    slow: settings.flag("slow"),
  };
}

export function setMap(map: readonly JointPair[] | undefined): void {
  settings.set(mapKey(), map && JSON.stringify(map.filter((pair) => pair.source || pair.target)));
}

export function forget({ id }: Rig): void {
  void inWorker("forget", id);
}

/** The page's own reader cannot make PNG of these. */
const OTHER_IMAGES = /\.(tga|bmp|gif|psd)$/i;

/** Each input that only the program reads, or reads better, becomes a GLB. */
async function readInProgram(
  { name, inputs, files, options }: Bundle,
  unit?: string,
): Promise<Rig> {
  const read = { ...options, unit, allow_outside_files: true };
  const [models, notes, units] = [{} as Record<string, Uint8Array>, [] as string[], [] as number[]];
  for (const input of inputs) {
    const answer = await inProgram<{ unit: number }>("clips", input, files, read);
    models[`${stemOf(input)}.glb`] = answer.files["model.glb"];
    notes.push(...answer.notes);
    units.push(answer.unit);
  }
  const rig = await inWorker("open", name, Object.keys(models), models);
  return {
    ...rig,
    unit: inputs.length > 1 ? undefined : units[0],
    notes: [...notes, ...rig.notes],
  };
}

async function read(bundle: Bundle, unit: string | undefined): Promise<Rig> {
  const { name, inputs, files } = bundle;
  const hasOtherImages =
    inputs.some((input) => /\.fbx$/i.test(input)) &&
    Object.keys(files).some((file) => OTHER_IMAGES.test(file));
  if (inputs.some((input) => /\.(dae|ozz)$/i.test(input)) || (hasOtherImages && (await programRun)))
    return readInProgram(bundle, unit);
  return inWorker("open", name, inputs, files, unit).catch((error: Error) => {
    if (!/draco/i.test(error.message.replaceAll(inputs[0], ""))) throw error;
    return readInProgram(bundle, unit);
  });
}

async function readSample(): Promise<Rig> {
  const name = "Mannequin";
  const bytes = new Uint8Array(await (await fetch(MANNEQUIN)).arrayBuffer());
  const notes = ["This is a sample. Drop your own files or a folder anywhere on the page."];
  // Its own mesh is a box around each bone, which suits tests better than eyes. It is there to show
  // compression, so it counts as a source.
  const rig = await inWorker("open", name, [name], { [name]: bytes });
  return { ...rig, meshes: [], stored: undefined, notes };
}

/** Without a bundle, the sample. */
export const opened = memo(
  async (bundle: Bundle | undefined, unit: string | undefined): Promise<Rig> => {
    const rig = await (bundle ? read(bundle, unit) : readSample());
    if (rig.joints.length > 0) return rig;
    forget(rig);
    throw new Error(`${rig.name}: it has no joints or clips. Export it with its skeleton.`);
  },
  { kept: 4, free: forget },
);

export const sourceOf = ({ character, unit }: Choices): Promise<Rig> => opened(character, unit);

/** The character that the clips go onto, if there is one. */
export async function rigOf({ rig, rigUnit }: Choices): Promise<Rig | undefined> {
  return rig?.kind === "clips" ? opened(rig, rigUnit) : undefined;
}

const matched = memo((source: Rig, rig: Rig) => inWorker("match", source.id, rig.id));

/** Onto a character. */
export async function mapOf(choices: Choices): Promise<JointPair[]> {
  if (choices.map) return JSON.parse(choices.map) as JointPair[];
  const rig = await rigOf(choices);
  return rig ? matched(await sourceOf(choices), rig) : [];
}

const retargeted = memo(
  (source: Rig, rig: Rig, map: string, plantFeet: boolean, up: string | undefined) =>
    inWorker("retarget", source.id, rig.id, `${stemOf(source.name)} on ${rig.name}`, {
      map: JSON.parse(map) as JointPair[],
      plantFeet,
      sourceUp: up as "y" | undefined,
    }),
  { free: forget },
);

const looks = memo(async (rig: Rig): Promise<Look> => {
  const { glb, notes } = rig.meshes.length > 0 ? await inWorker("model", rig.id) : {};
  return loadLook(glb, rig.meshes, notes);
});

/** An archive, and all that it takes to draw it. */
export interface Baked {
  /** Its motion before compression. */
  rig: Rig;
  look: Look;
  bytes: Uint8Array<ArrayBuffer>;
  archive: Archive;
  /** Whether it is shown as it came, with no source at hand and no reports. */
  isStored: boolean;
  reports: readonly ClipReport[];
}

const compressed = memo(async (rig: Rig, look: Look, error: number | undefined): Promise<Baked> => {
  const stored = error === undefined ? rig.stored : undefined;
  const { archive: bytes, clips: reports } = stored
    ? { archive: stored, clips: [] }
    : await inWorker("compress", rig.id, { error });
  return { rig, look, bytes, reports, archive: await Archive.open(bytes), isStored: !!stored };
});

/** The open character: the source or, if it is retargeted onto another, that one. */
export async function bakedOf(choices: Choices): Promise<Baked> {
  const [source, rig] = await Promise.all([sourceOf(choices), rigOf(choices)]);
  const map = JSON.stringify(await mapOf(choices));
  const motion = rig && retargeted(source, rig, map, choices.plantFeet, choices.sourceUp);
  return compressed(await (motion ?? source), await looks(rig ?? source), choices.error);
}
