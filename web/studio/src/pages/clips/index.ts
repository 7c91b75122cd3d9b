// Clips: what compression does to a file, and what retargeting does.

import { MANNEQUIN } from "../../figures/mannequin.js";
import {
  bar,
  button,
  Figures,
  hint,
  section,
  select,
  slider,
  toggle,
} from "../../shell/controls.js";
import type { Document } from "../../shell/documents.js";
import { box, download, element } from "../../shell/dom.js";
import type { Context, Mount, Page } from "../../shell/page.js";
import { Stage } from "../../shell/stage.js";
import { coalesced, Workshop } from "../../work/client.js";
import { boundOf, byteSize, millimetres, stemOf } from "./format.js";
import { type Choices, type Outcome, Project } from "./project.js";
import { retargetControls } from "./retargeting.js";
import { Timeline } from "./timeline.js";
import { Viewer } from "./viewer.js";

const ERROR_RANGE = { min: 0.01, max: 50, unit: "mm", logarithmic: true };
const SAMPLE_NAME = "Mannequin";
const MOST_JOINTS_LISTED = 200;

/** Says which archive is shown, and what holds for its clip. */
function summaryOf({ isStored, choices, compressed, clip }: Outcome): string {
  if (isStored) return "This is the archive as it was opened. Set an error to compress it again.";
  const origin = choices.source.stored
    ? "Compressed again, so this error adds to that of the opened archive."
    : "Compressed here.";
  if (!clip) return origin;
  const scope = "That holds at any time, for every vertex and a ball around each joint.";
  return `${origin} The clip is ${boundOf(compressed.clips[clip.index])}. ${scope}`;
}

class ClipsPage implements Page {
  readonly takes = ["clips"] as const;
  private readonly timeline = new Timeline();
  private readonly stage: Stage;
  private readonly viewer: Viewer;
  private readonly project: Project;
  private readonly figures = new Figures("archive", "clip's ratio", "clip's error");
  private readonly boxes = {
    file: box("stack"),
    error: box("stack"),
    joints: box("stack scrolling"),
    onto: box("stack"),
  };
  private readonly legend = box("overlay");
  private readonly summary = hint();
  private readonly sourceToggle = toggle(
    "Show source",
    true,
    (on) => (this.viewer.showsSource = on),
  );
  private readonly resetButton = button("Reset the error", () => this.chooseError(NaN));
  private wanted: Choices | undefined;
  private outcome: Outcome | undefined;
  /** Metres, if the user has chosen. */
  private error: number | undefined;

  constructor(private readonly context: Context) {
    const { stage, panel, dock, state, status } = context;
    this.stage = new Stage(stage, (seconds) => {
      this.timeline.advance(seconds);
      this.viewer.show(this.timeline.time, seconds);
    });
    this.viewer = new Viewer(this.stage);
    this.project = new Project(new Workshop(status.progress));
    const linked = state.number("error", NaN, ERROR_RANGE.min, ERROR_RANGE.max);
    this.setError(linked);
    this.presentSlider(linked);
    dock.append(this.timeline.element);
    stage.append(this.legend);
    panel.append(
      section("File", [this.boxes.file]),
      section("Compression", [
        this.boxes.error,
        this.summary,
        this.resetButton,
        this.figures.element,
        this.sourceToggle,
        box(
          "row",
          button("Save .tarsus", () => this.save("tarsus"), "primary"),
          button("Save .glb", () => this.save("glb")),
        ),
      ]),
      section("Retarget", [this.boxes.onto]),
      section("Error by joint", [this.boxes.joints]),
    );
  }

  async open(opened: Document, clip = this.context.state.text("clip")): Promise<void> {
    const source = await this.project.open(opened);
    if (source.joints.length === 0) throw new Error(`${opened.name}: it has no joints or clips`);
    // The sample's own mesh is a box around each bone, which suits tests better than eyes.
    // It is there to show compression, so it counts as a source.
    if (opened.name === SAMPLE_NAME) Object.assign(source, { meshes: [], stored: undefined });
    // An error that was chosen for another file is no request to compress this archive again.
    if (source.stored) this.setError(NaN);
    this.wanted = { source, clip, error: this.error };
    await this.refresh();
  }

  close(): void {
    this.project.workshop.close();
    this.stage.close();
  }

  private readonly choose = (change: (now: Choices) => Partial<Choices>): void => {
    this.context.status.clear();
    this.wanted &&= { ...this.wanted, ...change(this.wanted) };
    this.refresh().catch((error: unknown) => this.context.status.fail(error));
  };

  /** Millimetres; NaN for none. */
  private setError(error: number): void {
    const isChosen = !Number.isNaN(error);
    this.error = isChosen ? error / 1000 : undefined;
    this.context.state.set("error", isChosen ? error : undefined);
    this.resetButton.hidden = !isChosen;
  }

  private readonly chooseError = (error: number): void => {
    this.setError(error);
    this.choose(() => ({ error: this.error }));
  };

  private readonly refresh = coalesced(async () => {
    const { wanted, outcome: before } = this;
    if (!wanted) return;
    try {
      this.present((this.outcome = await this.project.outcomeOf(wanted)), before);
    } catch (error) {
      // A map that does not work yet stays up, to be mended. Anything else goes back.
      if (!wanted.onto && this.wanted === wanted) this.wanted = before?.choices;
      if (wanted.onto && wanted.onto.rig !== before?.choices.onto?.rig) this.presentMap(wanted);
      throw error;
    }
  });

  private present(outcome: Outcome, before: Outcome | undefined): void {
    const { choices, archive, clip, exact, errors, compressed, isStored } = outcome;
    const report = clip && compressed.clips.at(clip.index);
    const bound = report?.errorBound ?? NaN;
    this.viewer.set(outcome);
    this.timeline.set(
      clip &&
        exact && { archive, clip, times: exact.times, errors: errors && { ...errors, bound } },
    );
    if (this.error === undefined) this.presentSlider(1000 * bound);
    this.summary.textContent = summaryOf(outcome);
    this.legend.textContent = isStored
      ? "The archive as it was opened, played by the runtime."
      : "Clay: the archive, played by the runtime. Blue: its source.";
    this.sourceToggle.hidden = isStored;
    this.figures.show(
      byteSize(compressed.archive.length),
      report ? `${(report.rawBytes / report.bytes).toFixed(1)} : 1` : "–",
      report ? millimetres(report.maxError) : "–",
    );
    this.boxes.joints.replaceChildren(
      hint(
        isStored
          ? "An archive does not hold its source, so its error cannot be measured."
          : "Millimetres in each joint's ball, measured at and between the frames.",
      ),
      ...Array.from(errors?.byJoint ?? [], (error, joint) => ({ error, ...archive.joints[joint] }))
        .sort((a, b) => b.error - a.error)
        .slice(0, MOST_JOINTS_LISTED)
        .map(({ name, error }) => bar(name, error / bound, (1000 * error).toFixed(3))),
    );
    if (before?.rig !== outcome.rig) this.presentFile(outcome);
    const { source, onto } = choices;
    if (before?.choices.source !== source || before.choices.onto?.rig !== onto?.rig)
      this.presentMap(choices);
  }

  private presentSlider(error: number): void {
    this.boxes.error.replaceChildren(slider("Error", ERROR_RANGE, error, this.chooseError));
  }

  private presentFile({ rig, clip, choices }: Outcome): void {
    const names = rig.clips.map(({ name }) => name);
    const chooseClip = (name: string) => {
      this.context.state.set("clip", name);
      this.choose(() => ({ clip: name }));
    };
    this.boxes.file.replaceChildren(
      element("strong", { className: "name", title: rig.name }, rig.name),
      hint(`${rig.joints.length} joints, ${names.length} clip${names.length === 1 ? "" : "s"}`),
      ...(clip ? [select("Clip", names, clip.name, chooseClip)] : []),
      ...[...new Set([...choices.source.notes, ...rig.notes])].map((note) => hint(note)),
    );
  }

  private presentMap(choices: Choices): void {
    this.boxes.onto.replaceChildren(...retargetControls(this.project, choices, this.choose));
  }

  private async save(ending: "tarsus" | "glb"): Promise<void> {
    if (!this.outcome) return;
    const { rig, compressed } = this.outcome;
    const bytes =
      ending === "glb" ? await this.project.workshop.run("glb", rig.id) : compressed.archive;
    download(`${stemOf(rig.name)}.${ending}`, bytes);
  }
}

async function sample(): Promise<Document> {
  const bytes = new Uint8Array(await (await fetch(MANNEQUIN)).arrayBuffer());
  const notes = ["A sample. Drop a glTF, FBX, BVH or .tarsus file anywhere to see your own."];
  return { name: SAMPLE_NAME, kind: "clips", bytes, notes };
}

export const mount: Mount = async (context) => {
  const page = new ClipsPage(context);
  const { last, state, status } = context;
  const opening = last ? page.open(last) : page.open(await sample(), state.text("clip") ?? "walk");
  opening.catch((error: unknown) => status.fail(error));
  return page;
};
