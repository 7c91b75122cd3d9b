import type { Object3D } from "three";
import { type Document, type Extension, extensionOf } from "../clips/packed.js";
import { Sampler } from "../clips/sampler.js";
import { indexOfName, invalid, TarsusError } from "../error.js";
import type { Handle } from "../message.js";
import { Resource } from "../instance.js";
import { bytesOf, isAddress, type Source } from "../source.js";
import { bind, type Binding, guessVariations } from "./binding.js";
import type { GraphDescription } from "./description.js";
import { type Engine, loadEngine } from "./engine.js";
import { isGlb, openGltf, type PackedGltf, parseGlb } from "./glb.js";
import type { Clip, Joint } from "./native.js";

function parseGraph(text: string): GraphDescription {
  try {
    return JSON.parse(text) as GraphDescription;
  } catch (error) {
    throw new TarsusError("bad-input", `its graph is not JSON: ${(error as Error).message}`);
  }
}

/** A .tarsus file: a skeleton and its clips. */
export class Archive extends Resource<"Archive"> {
  /** In the order of their source, which is that of every array of matrices. */
  readonly joints: readonly Joint[];
  readonly clips: readonly Clip[];
  /** The graph that `tarsus pack --graph` stored in it. */
  readonly graph: GraphDescription | undefined;
  private readonly clipNames: readonly string[];
  private sampler: Sampler | undefined;

  /**
   * Opens an archive, a packed GLB, or what GLTFLoader made of one. The first call also loads the
   * WebAssembly. Every byte of the archive is checked.
   */
  static async open(source: Source | PackedGltf): Promise<Archive> {
    if (typeof source === "object" && "parser" in source) {
      const engine = await loadEngine();
      const handle = await openGltf(engine, source);
      return new Archive(engine, handle, extensionOf(source.parser.json as Document)?.clips);
    }
    const [engine, bytes] = await Promise.all([loadEngine(), bytesOf(source)]);
    try {
      if (isGlb(bytes)) return await Archive.open(parseGlb(bytes));
      return new Archive(engine, engine.checked(engine.call.archive_open(engine.send(bytes))));
    } catch (error) {
      if (!(error instanceof TarsusError) || !isAddress(source)) throw error;
      throw new TarsusError(error.code, `${String(source)}: ${error.message}`);
    }
  }

  /** @internal */
  readonly engine: Engine;

  private constructor(
    engine: Engine,
    handle: Handle<"Archive">,
    private readonly details?: Extension["clips"],
  ) {
    super(engine, handle);
    this.engine = engine;
    const info = engine.take(engine.call.archive_info(handle));
    this.joints = info.joints;
    this.clips = info.clips;
    this.graph = info.graph ? parseGraph(info.graph) : undefined;
    this.clipNames = this.clips.map(({ name }) => name);
  }

  /** @internal */
  bind(model: Object3D): Binding {
    const parents = this.joints.map(({ parent }) => parent);
    this.sampler ??= new Sampler(this.engine, this.handle, parents);
    return bind(model, this.joints, this.sampler);
  }

  /** @internal Requires that it has been bound. */
  variationsOf(clip: number): string {
    return this.details?.[clip]?.varies ?? guessVariations(this.sampler as Sampler, clip);
  }

  /** The clip of this name. Throws if there is none, or if the clip is another archive's. */
  clip(clip: string | Clip): Clip {
    if (typeof clip === "string") return this.clips[indexOfName(this.clipNames, clip, "clip")];
    if (this.clips[clip.index] !== clip) throw invalid(`'${clip.name}' is not of this archive`);
    return clip;
  }
}
