import { expectA, indexOfName, invalid } from "../error.js";
import type { Handle } from "../message.js";
import { Resource } from "../instance.js";
import { bytesOf, isAddress, type Source } from "../source.js";
import { type Engine, engineFor, loadEngine, type Progress, reporting } from "./engine.js";
import type { Files } from "./jobs.js";
import type * as native from "./native.js";

export interface OpenOptions extends native.ReadOptions {
  /** What messages call the file. It also names a BVH's clip. */
  name?: string | undefined;
  /** The files beside it, such as a .gltf file's buffers and textures. */
  files?: Files | undefined;
}

export type CompressOptions = native.CompressOptions & Progress;

/** Exact motion on a rig, in metres and seconds. Its work blocks, so use it in a worker or in node. */
export class Scene extends Resource<"OpenScene"> {
  /** Metres for each of the file's units, as asked for, defined by its format, or guessed. */
  readonly unit: number;
  /** What to know about how it was read or retargeted. */
  readonly notes: readonly string[];
  readonly joints: readonly (native.SourceJoint & { readonly reach: number })[];
  readonly clips: readonly native.SceneClip[];

  /** Reads BVH, GLB, glTF, VRM, FBX or an archive. */
  static async open(source: Source, options: OpenOptions = {}): Promise<Scene> {
    const { name = isAddress(source) ? String(source) : "clip", files = {}, ...read } = options;
    const [bytes] = await Promise.all([bytesOf(source), loadEngine()]);
    const engine = await engineFor({ [name]: bytes });
    const { call } = engine;
    return new Scene(
      engine,
      call.scene_open(
        engine.send({ name }),
        engine.send(bytes),
        engine.send({ files }),
        engine.send(read),
      ),
    );
  }

  /** A rig and its clips from arrays of your own. */
  static async fromFrames(
    joints: readonly native.SourceJoint[],
    clips: readonly native.FramedClip[],
  ): Promise<Scene> {
    const engine = await loadEngine();
    const frames = {
      joints: joints.map(({ name, parent, rest }) => ({ name, parent, rest: Array.from(rest) })),
      clips: clips.map(({ name, rate, locals, contacts, rootPath }) => ({
        name,
        rate,
        contacts,
        rootPath,
        locals: Float64Array.from(locals),
      })),
    };
    return new Scene(engine, engine.call.scene_of_frames(engine.send(frames)));
  }

  private constructor(
    private readonly engine: Engine,
    handle: Handle<"OpenScene">,
  ) {
    super(engine, engine.checked(handle));
    const info = engine.take(engine.call.scene_info(handle));
    this.unit = info.unit;
    this.notes = info.notes;
    this.joints = info.joints.map((joint) => ({ reach: 0, ...joint }) as Scene["joints"][number]);
    this.clips = info.clips;
  }

  /** The times of a clip's frames. */
  frameTimes(clip: string): Float64Array {
    const { engine } = this;
    return engine.take(engine.call.scene_times(this.handle, this.indexOf(clip))).values;
  }

  /** A column-major 4 × 4 matrix for each joint, in model space. Without a clip, the rest pose. */
  matrices(clip?: string, time = 0): Float64Array {
    const index = clip === undefined ? -1 : this.indexOf(clip);
    return this.engine.take(this.engine.call.scene_pose(this.handle, index, time)).values;
  }

  /** Copies of its meshes, at rest. */
  meshes(): native.SourceMesh[] {
    return [...this.engine.take(this.engine.call.scene_meshes(this.handle)).meshes];
  }

  /** Another scene, with the changes that `tarsus convert` makes. */
  edit(options: native.EditOptions): Scene {
    const { engine } = this;
    return new Scene(engine, engine.call.scene_edit(this.handle, engine.send(options)));
  }

  /** Finds contacts and root motion, compresses every clip, and verifies each one's error. */
  compress(given: CompressOptions = {}): native.Compressed {
    if (typeof given !== "object")
      throw invalid('compress takes options, as in compress({ error: "1mm" })');
    const { onProgress, ...options } = given;
    const { engine } = this;
    return engine.take(
      reporting(onProgress, () => engine.call.scene_compress(this.handle, engine.send(options))),
    );
  }

  /** Pairs this scene's joints with the rig's, by their names or their shape. */
  matchJoints(rig: Scene): native.JointPair[] {
    expectA(rig, Scene, "the rig must be a Scene");
    return [...this.engine.take(this.engine.call.scene_match(this.handle, rig.handle)).pairs];
  }

  /** The rig and its meshes, with this scene's clips in place of its own. */
  retarget(rig: Scene, options: native.RetargetOptions = {}): Scene {
    expectA(rig, Scene, "the rig must be a Scene");
    const { engine } = this;
    return new Scene(
      engine,
      engine.call.scene_retarget(this.handle, rig.handle, engine.send(options)),
    );
  }

  /** As a .glb, .gltf or .bvh file of this name. `{clip}` in it gives each clip a file. */
  save(name: string, options: native.SaveOptions = {}): native.SavedScene {
    const { engine } = this;
    return engine.take(
      engine.call.scene_save(this.handle, engine.send({ name }), engine.send(options)),
    );
  }

  /** A whole GLB file, with every key as it is. */
  toGlb(options: native.SaveOptions = {}): Uint8Array<ArrayBuffer> {
    return this.save("scene.glb", options).files["scene.glb"] as Uint8Array<ArrayBuffer>;
  }

  private indexOf(clip: string): number {
    return indexOfName(
      this.clips.map(({ name }) => name),
      clip,
      "clip",
    );
  }
}
