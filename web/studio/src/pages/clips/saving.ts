import { bakedOf, choicesNow, sourceOf } from "../../document/clips.js";
import { doc } from "../../document/document.js";
import { castNow, methodOf, playerNow } from "../../document/graph.js";
import { onRobotOf, robotFileOf } from "../../document/onto-robot.js";
import { hint, saveButton } from "../../shell/controls.js";
import { box, setText } from "../../shell/dom.js";
import { byteSize, millimetres, stemOf } from "../../shell/format.js";
import { inWorker } from "../../work/client.js";

type Saved = Promise<[name: string, content: BlobPart]>;

async function archive(): Saved {
  const choices = choicesNow();
  const { rig, bytes } = await (choices.rig?.kind === "robot"
    ? onRobotOf(choices, choices.rig)
    : bakedOf(choices));
  return [`${stemOf(rig.name)}.tarsus`, bytes];
}

async function glb(): Saved {
  const { rig } = await bakedOf(choicesNow());
  return [`${stemOf(rig.name)}.glb`, await inWorker("glb", rig.id)];
}

/** The one that the user has written, or else the one that came with the file. */
async function graphToPack(): Promise<object | undefined> {
  const cast = await castNow().catch(() => undefined);
  const isWritten = cast && doc.settings.character.text(methodOf(cast));
  return isWritten ? (await playerNow()).description : cast?.archive.graph;
}

async function packedGlb(notes: HTMLElement): Saved {
  const choices = choicesNow();
  const [{ rig }, graph] = await Promise.all([bakedOf(choices), graphToPack()]);
  const stem = stemOf(rig.name);
  const { glb, report } = await inWorker("pack", rig.id, `${stem}.glb`, choices.error, graph);
  const bound = `every vertex within ${millimetres(report.errorBound)}`;
  const note = notes.firstElementChild as HTMLElement;
  setText(note, `Packed: ${byteSize(report.bytes)}, ${bound}${graph ? ", with its graph" : ""}.`);
  return [`${stem}-packed.glb`, glb];
}

async function robotFile(ending: string, options = {}): Saved {
  const choices = choicesNow();
  const [robot, source] = [choices.rig, await sourceOf(choices)];
  if (!robot) throw new Error("No robot is chosen.");
  const bytes = await robotFileOf(choices, robot, ending, options);
  const clip = choices.clip ?? source.clips[0].name;
  return [
    `${clip} on ${stemOf(robot.name)}${"csv" in options ? " for trainers" : ""}.${ending}`,
    bytes,
  ];
}

export function packingHint(): HTMLElement {
  const note = hint("Unless you set an error, a packed GLB gets the one for the web: about 1 mm.");
  note.classList.add("two-lines");
  return note;
}

/** `notes` holds the packing hint, which a packed file's figures replace. */
export function saveButtons(isOntoRobot: boolean, notes: HTMLElement): HTMLElement[] {
  const first = saveButton("Save .tarsus", archive, "primary");
  if (isOntoRobot) {
    const others = ["csv", "npz", "glb"].map((ending) =>
      saveButton(`Save .${ending}`, () => robotFile(ending)),
    );
    const trainer = saveButton("Save a trainer's .csv", () => robotFile("csv", { csv: "trainer" }));
    return [box("row", first, ...others, trainer)];
  }
  const packed = saveButton("Save packed .glb", () => packedGlb(notes));
  return [box("row", first, saveButton("Save .glb", glb), packed), notes];
}
