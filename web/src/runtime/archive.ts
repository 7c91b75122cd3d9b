import { indexOfName, invalid } from "../error.js";
import type { Handle } from "../message.js";
import { Resource } from "../module.js";
import { bytesOf, isAddress, type Source } from "../source.js";
import { type Engine, loadEngine } from "./engine.js";
import type { Clip, Joint } from "./native.js";

/** A .tarsus file: a skeleton and its clips. */
export class Archive extends Resource<"Archive"> {
  /** In the order of their source, which is that of every array of matrices. */
  readonly joints: readonly Joint[];
  readonly clips: readonly Clip[];
  private readonly clipNames: readonly string[];

  /** The first call also loads the WebAssembly. Every byte of the file is checked. */
  static async open(source: Source): Promise<Archive> {
    const [engine, bytes] = await Promise.all([loadEngine(), bytesOf(source)]);
    const place = isAddress(source) ? `${String(source)}: ` : "";
    return new Archive(engine, engine.checked(engine.call.archive_open(engine.send(bytes)), place));
  }

  /** @internal */
  readonly engine: Engine;

  private constructor(engine: Engine, handle: Handle<"Archive">) {
    super(engine, handle);
    this.engine = engine;
    const info = engine.take(engine.call.archive_info(handle));
    this.joints = info.joints;
    this.clips = info.clips;
    this.clipNames = this.clips.map(({ name }) => name);
  }

  /** The clip of this name. Throws if there is none, or if the clip is another archive's. */
  clip(clip: string | Clip): Clip {
    if (typeof clip === "string") return this.clips[indexOfName(this.clipNames, clip, "clip")];
    if (this.clips[clip.index] !== clip) throw invalid(`'${clip.name}' is not of this archive`);
    return clip;
  }
}
