import { indexOfName, invalid } from "../error.js";
import { encode, type Part } from "../message.js";
import { Resource } from "../module.js";
import { bytesOf, isAddress, type Source } from "../source.js";
import { during, type Engine, loadEngine, readArray } from "./engine.js";
import type * as types from "./types.js";

function frameParts(joints: types.SourceJoint[], clips: types.FramedClip[]): Part[] {
  const jointParts = joints.flatMap(({ name, parent, rest }) => {
    if (rest.length !== 10) throw invalid(`joint '${name}': a rest pose is ten numbers`);
    return [String(name), Number(parent), ...Array.from(rest, Number)];
  });
  const clipParts = clips.flatMap(({ name, rate, locals }) => {
    if (locals.length % 10 !== 0) throw invalid(`clip '${name}': each joint takes ten numbers`);
    return [String(name), Number(rate), locals.length / 10, ...Array.from(locals, Number)];
  });
  return [joints.length, ...jointParts, clips.length, ...clipParts];
}

/** Exact motion on a rig, in metres and seconds. Its work blocks, so use it in a worker or in node. */
export class Scene extends Resource {
  /** Metres for each of the file's units, as asked for, defined by its format, or guessed. */
  readonly unit: number;
  /** What to know about how it was read or retargeted. */
  readonly notes: readonly string[];
  /** A joint's `reach` is the distance to the farthest vertex that it moves. */
  readonly joints: readonly (types.SourceJoint & { readonly reach: number })[];
  readonly clips: readonly { readonly name: string; readonly duration: number }[];

  /**
   * Reads BVH, GLB, glTF with its buffers inside it, or an archive. `name` is what messages call
   * the file, and names a BVH's clip.
   */
  static async open(
    source: Source,
    options: { name?: string; unit?: number } = {},
  ): Promise<Scene> {
    const { name = isAddress(source) ? String(source) : "clip", unit } = options;
    if (unit !== undefined && !(unit > 0 && unit < Infinity)) throw invalid("unit must be above 0");
    const [engine, bytes] = await Promise.all([loadEngine(), bytesOf(source)]);
    engine.send(encode([String(name)]));
    engine.call.scene_name();
    engine.send(bytes);
    return new Scene(engine, engine.call.scene_read(unit ?? 0));
  }

  /** A rig and its clips from arrays of your own. */
  static async fromFrames(
    joints: readonly types.SourceJoint[],
    clips: readonly types.FramedClip[],
  ): Promise<Scene> {
    const engine = await loadEngine();
    engine.send(encode(frameParts([...joints], [...clips])));
    return new Scene(engine, engine.call.scene_of_frames());
  }

  private constructor(
    private readonly engine: Engine,
    handle: number,
  ) {
    super(engine, engine.checked(handle));
    const reply = engine.reply();
    this.unit = reply.number();
    this.notes = reply.list(() => reply.text());
    this.joints = reply.list(() => ({
      name: reply.text(),
      parent: reply.number(),
      rest: Array.from({ length: 10 }, () => reply.number()),
      reach: reply.number(),
    }));
    this.clips = reply.list(() => ({ name: reply.text(), duration: reply.number() }));
  }

  /** The times of a clip's frames. */
  frameTimes(clip: string): Float64Array {
    this.engine.checked(this.engine.call.scene_times(this.handle, this.indexOf(clip)));
    return new Float64Array(readArray(this.engine, this.engine.reply()));
  }

  /** A column-major 4 × 4 matrix for each joint, in model space. Without a clip, the rest pose. */
  matrices(clip?: string, time = 0): Float64Array {
    this.engine.call.scene_pose(this.handle, clip === undefined ? -1 : this.indexOf(clip), time);
    return new Float64Array(readArray(this.engine, this.engine.reply()));
  }

  /** Copies of its meshes, at rest. */
  meshes(): types.SourceMesh[] {
    this.engine.call.scene_meshes(this.handle);
    const reply = this.engine.reply();
    const array = () => readArray(this.engine, reply);
    return reply.list(() => ({
      name: reply.text(),
      positions: new Float32Array(array()),
      normals: new Float32Array(array()),
      indices: new Uint32Array(array()),
      influences: reply.number(),
      entries: new Uint16Array(array()),
      weights: new Float32Array(array()),
      joints: new Int32Array(array()),
      inverseBinds: new Float64Array(array()),
    }));
  }

  /** Finds contacts and root motion, compresses every clip, and verifies each one's error. */
  compress(options: types.CompressOptions = {}): types.Compressed {
    const { engine } = this;
    const { error, defaultError = 1e-4, shell = 0, effort, meshes = true } = options;
    const feet = Array.from(options.feet ?? [], String);
    engine.send(encode([feet.length, ...feet]));
    during.onProgress = options.onProgress;
    const done = engine.call.scene_compress(
      this.handle,
      error ?? defaultError,
      error === undefined,
      shell,
      effort === "fast",
      meshes,
    );
    if (during.errors.length > 0) throw during.errors.splice(0)[0];
    engine.checked(done);
    const reply = engine.reply();
    return {
      archive: new Uint8Array(readArray(engine, reply)),
      clips: reply.list(() => ({
        name: reply.text(),
        frames: reply.number(),
        rawBytes: reply.number(),
        bytes: reply.number(),
        maxError: reply.number(),
        maxErrorBetweenFrames: reply.number(),
        errorBound: reply.number(),
        isLoosened: reply.number() !== 0,
        trackErrorBound: reply.number(),
      })),
    };
  }

  /** Pairs this scene's joints with the rig's, by their names or their shape. */
  matchJoints(rig: Scene): types.JointPair[] {
    this.engine.call.scene_match(this.handle, rig.handle);
    const reply = this.engine.reply();
    return reply.list(() => ({ role: reply.text(), source: reply.text(), target: reply.text() }));
  }

  /** The rig and its meshes, with this scene's clips in place of its own. */
  retarget(rig: Scene, { map, plantFeet = true }: types.RetargetOptions = {}): Scene {
    const { engine } = this;
    const pairs = Array.from(map ?? [], (pair) => [pair.role ?? "", pair.source, pair.target]);
    engine.send(encode([pairs.length, ...pairs.flat().map(String)]));
    return new Scene(engine, engine.call.scene_retarget(this.handle, rig.handle, !!map, plantFeet));
  }

  /** A whole GLB file, with every key as it is. */
  toGlb(): Uint8Array<ArrayBuffer> {
    this.engine.checked(this.engine.call.scene_glb(this.handle));
    return new Uint8Array(readArray(this.engine, this.engine.reply()));
  }

  private indexOf(clip: string): number {
    return indexOfName(
      this.clips.map(({ name }) => name),
      clip,
      "clip",
    );
  }
}
