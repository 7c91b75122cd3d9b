// All of the user's work. Pages keep none of it: they change it here, and what they show or save is
// worked out from it by the other files of this folder.

import * as database from "idb-keyval";
import type { Files } from "tarsus-motion/compressor";
import { status } from "../shell/status.js";
import { Settings, type StoredSettings } from "./settings.js";

/** Files that were opened together. It never changes. */
export interface Bundle {
  kind: "clips" | "robot" | "picture";
  /** What the pages call it. */
  name: string;
  /** The files to read. The others are what those refer to, such as textures and meshes. */
  inputs: string[];
  files: Files;
  /** How to read it, with the program's names for the options. */
  options?: Record<string, unknown>;
}

export const PAGES = ["clips", "character", "robot", "crowd", "ar"] as const;
export type PageName = (typeof PAGES)[number];

/** `rig` is what the character's clips are retargeted onto. */
export type Slot = "character" | "rig" | "robot" | "picture";

interface Stored {
  /** The key of each bundle in the database. */
  files: Partial<Record<Slot, string>>;
  settings: Record<PageName, StoredSettings>;
  run: string | undefined;
}

const STORAGE_KEY = `tarsus-studio ${location.pathname.replace(/index\.html$/, "")}`;
/** Other tabs may have some open, so the latest are left in the database too. */
const SPARE_BUNDLES = 8;

class StudioDocument extends EventTarget {
  readonly settings = Object.fromEntries(
    PAGES.map((page) => [page, new Settings(() => this.changed())]),
  ) as Record<PageName, Settings>;
  /** The run of `tarsus studio` whose file has been opened. */
  run: string | undefined;
  private bundles: Partial<Record<Slot, Bundle>> = {};
  private readonly keys = new WeakMap<Bundle, string>();
  private readonly store = database.createStore(STORAGE_KEY, "bundles");
  private isSaveDue = false;

  get files(): Readonly<Partial<Record<Slot, Bundle>>> {
    return this.bundles;
  }

  put(slot: Slot, bundle: Bundle | undefined): void {
    this.bundles = { ...this.bundles, [slot]: bundle };
    if (slot === "character") {
      for (const page of ["clips", "character", "crowd"] as const)
        this.settings[page].turnTo(bundle?.name ?? "");
    }
    this.changed();
  }

  /** Makes a change, or none if that fails. It is done once its files are stored. */
  async amend<T>(change: () => Promise<T> | T): Promise<T> {
    const [bundles, { settings }] = [this.bundles, this.stored];
    try {
      const result = await change();
      await this.storeBundles().catch(warnOfLoss);
      return result;
    } catch (error) {
      this.bundles = bundles;
      for (const page of PAGES) this.settings[page].stored = settings[page];
      throw error;
    } finally {
      this.changed();
    }
  }

  /** As this tab left it or, in a new tab, as the last one did. */
  async load(): Promise<void> {
    const text = sessionStorage.getItem(STORAGE_KEY) ?? localStorage.getItem(STORAGE_KEY);
    if (!text) return;
    const { files, settings, run } = JSON.parse(text) as Stored;
    const slots = Object.entries(files) as [Slot, string][];
    const found = await database.getMany<Bundle | undefined>(
      slots.map(([, key]) => key),
      this.store,
    );
    this.run = run;
    for (const page of PAGES) this.settings[page].stored = settings[page];
    slots.forEach(([slot, key], i) => {
      const bundle = found[i];
      if (bundle) this.keys.set(bundle, key);
      else status.fail(`This browser no longer has the ${slot} that was open. Open it again.`);
      this.put(slot, bundle);
    });
  }

  /** Back to the samples, with nothing left in the browser. */
  async clear(): Promise<void> {
    this.bundles = {};
    for (const page of PAGES) this.settings[page].stored = { subject: "", shelf: [] };
    this.changed();
    await database.clear(this.store);
  }

  private get stored(): Stored {
    const files = Object.entries(this.bundles).map(([slot, one]) => [slot, this.keys.get(one)]);
    const settings = PAGES.map((page) => [page, this.settings[page].stored]);
    return {
      files: Object.fromEntries(files) as Stored["files"],
      settings: Object.fromEntries(settings) as Stored["settings"],
      run: this.run,
    };
  }

  private async storeBundles(): Promise<void> {
    const open = Object.values(this.bundles).filter(Boolean);
    for (const bundle of open.filter((one) => !this.keys.has(one))) {
      const key = `${Date.now()} ${Math.random()}`;
      this.keys.set(bundle, key);
      await database.set(key, bundle, this.store);
    }
    const isSpare = (key: string) => open.every((bundle) => this.keys.get(bundle) !== key);
    const spare = (await database.keys<string>(this.store)).filter(isSpare);
    await database.delMany(spare.slice(0, -SPARE_BUNDLES), this.store);
  }

  private changed(): void {
    if (this.isSaveDue) return;
    this.isSaveDue = true;
    queueMicrotask(() => {
      this.isSaveDue = false;
      this.dispatchEvent(new Event("change"));
      try {
        const text = JSON.stringify(this.stored);
        for (const storage of [sessionStorage, localStorage]) storage.setItem(STORAGE_KEY, text);
      } catch (error) {
        warnOfLoss(error);
      }
    });
  }
}

function warnOfLoss(error: unknown): void {
  status.fail(`This browser cannot store your work, so save it before you reload: ${error}`);
}

export const doc = new StudioDocument();
