import { Archive } from "tarsus-motion";
import type { Compressed, JointPair } from "tarsus-motion/compressor";
import type { Document } from "../../shell/documents.js";
import type { Workshop } from "../../work/client.js";
import type { Errors } from "../../work/errors.js";
import type { Rig } from "../../work/jobs.js";
import { stemOf } from "./format.js";
import type { Take } from "./viewer.js";

/** What the user has chosen. Replaced whole, so that a choice that fails leaves the last. */
export interface Choices {
  source: Rig;
  /** Metres. Without it an archive stays as it is, and other motion gets the default. */
  error: number | undefined;
  clip: string | undefined;
  onto?: { rig: Rig; map: JointPair[]; plantFeet: boolean } | undefined;
}

/** All that follows from them. */
export interface Outcome extends Take {
  choices: Choices;
  /** An archive that is shown as it was opened has no reports, and no errors. */
  compressed: Pick<Compressed, "archive" | "clips">;
  errors: Errors | undefined;
}

/** Works out each outcome, and redoes only the steps whose choices changed. */
export class Project {
  private last: Outcome | undefined;

  constructor(readonly workshop: Workshop) {}

  open(opened: Document): Promise<Rig> {
    return this.workshop.run("open", opened);
  }

  async outcomeOf(choices: Choices): Promise<Outcome> {
    const { workshop, last } = this;
    const { source, onto, error } = choices;
    const isSameRig = last?.choices.source === source && last.choices.onto === onto;
    const rig = isSameRig ? last.rig : await this.rigFor(choices);
    const isSameArchive = isSameRig && last.choices.error === error;
    const stored = error === undefined ? rig.stored : undefined;
    const isStored = stored !== undefined;
    const compressed = isSameArchive
      ? last.compressed
      : isStored
        ? { archive: stored, clips: [] }
        : await workshop.run("compress", rig.id, { error });
    const archive = isSameArchive ? last.archive : await Archive.open(compressed.archive);

    const clip = archive.clips.find(({ name }) => name === choices.clip) ?? archive.clips.at(0);
    const [errors, exact, trails] = await Promise.all([
      clip && !isStored ? workshop.run("errors", rig.id, compressed.archive, clip.name) : undefined,
      clip && workshop.run("trails", rig.id, clip.name),
      clip && onto && workshop.run("trails", source.id, clip.name),
    ]);
    const original = trails && { rig: source, trails };
    this.last = { choices, rig, compressed, archive, isStored, clip, errors, exact, original };
    if (last) this.forgetUnused(last, this.last);
    return this.last;
  }

  private rigFor({ source, onto }: Choices): Promise<Rig> {
    if (!onto) return Promise.resolve(source);
    const name = `${stemOf(source.name)} on ${onto.rig.name}`;
    const { map, plantFeet } = onto;
    return this.workshop.run("retarget", source.id, onto.rig.id, name, { map, plantFeet });
  }

  private forgetUnused(before: Outcome, now: Outcome): void {
    const rigsOf = ({ rig, choices }: Outcome) => [rig, choices.source, choices.onto?.rig];
    for (const rig of rigsOf(before)) {
      if (rig && !rigsOf(now).includes(rig)) void this.workshop.run("forget", rig.id);
    }
  }
}
