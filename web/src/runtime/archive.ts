import { indexOfName, invalid } from "../error.js";
import type { Reply } from "../message.js";
import { Resource } from "../module.js";
import { bytesOf, isAddress, type Source } from "../source.js";
import { type Engine, loadEngine } from "./engine.js";

export interface Joint {
  readonly name: string;
  /** The index of its parent, which may come after it; -1 for a root. */
  readonly parent: number;
}

/** Times are in seconds. */
export interface Clip {
  readonly index: number;
  readonly name: string;
  readonly duration: number;
  readonly frames: number;
  readonly bytes: number;
  /** Whether its poses are differences, for `Pose.add`. */
  readonly additive: boolean;
  /** The names of its float tracks, such as morph weights. */
  readonly tracks: readonly string[];
  readonly events: readonly { readonly time: number; readonly name: string }[];
  readonly contacts: readonly { joint: number; begin: number; end: number }[];
}

function readClip(reply: Reply, index: number): Clip {
  return {
    index,
    name: reply.text(),
    duration: reply.number(),
    frames: reply.number(),
    bytes: reply.number(),
    additive: reply.number() !== 0,
    tracks: reply.list(() => reply.text()),
    events: reply.list(() => ({ time: reply.number(), name: reply.text() })),
    contacts: reply.list(() => ({
      joint: reply.number(),
      begin: reply.number(),
      end: reply.number(),
    })),
  };
}

/** A .tarsus file: a skeleton and its clips. */
export class Archive extends Resource {
  /** In the order of their source, which is that of every array of matrices. */
  readonly joints: readonly Joint[];
  readonly clips: readonly Clip[];
  private readonly clipNames: readonly string[];

  /** The first call also loads the WebAssembly. Every byte of the file is checked. */
  static async open(source: Source): Promise<Archive> {
    const [engine, bytes] = await Promise.all([loadEngine(), bytesOf(source)]);
    engine.send(bytes);
    const place = isAddress(source) ? `${String(source)}: ` : "";
    return new Archive(
      engine,
      engine.checked(engine.call.archive_open(), (text) => place + text),
    );
  }

  /** @internal */
  readonly engine: Engine;

  private constructor(engine: Engine, handle: number) {
    super(engine, handle);
    this.engine = engine;
    const reply = engine.reply();
    this.joints = reply.list(() => ({ name: reply.text(), parent: reply.number() }));
    this.clips = reply.list((index) => readClip(reply, index));
    this.clipNames = this.clips.map(({ name }) => name);
  }

  /** The clip of this name. Throws if there is none, or if the clip is another archive's. */
  clip(clip: string | Clip): Clip {
    if (typeof clip === "string") return this.clips[indexOfName(this.clipNames, clip, "clip")];
    if (this.clips[clip.index] !== clip) throw invalid(`'${clip.name}' is not of this archive`);
    return clip;
  }
}
