import { invalid } from "../error.js";
import type { Handle } from "../message.js";
import { Resource } from "../instance.js";
import { Readout } from "../module.js";
import type { Archive } from "./archive.js";
import type { Clip } from "./native.js";

/**
 * Each joint's transform relative to its parent; at first, the rest pose. Nothing here makes garbage:
 * each `to…` method refills and returns the same array, which stays valid for good.
 */
export class Pose extends Resource<"PoseRoom"> {
  private readonly locals: Readout;
  private readonly matrices: Readout;
  private readonly tracks: Readout;
  private readonly room: number;

  constructor(readonly archive: Archive) {
    super(archive.engine, archive.engine.call.pose_create(archive.handle));
    const { engine, joints, clips } = archive;
    const room = engine.call.pose_room(this.handle);
    this.room = room;
    const mostTracks = clips.reduce((most, clip) => Math.max(most, clip.tracks.length), 0);
    this.locals = new Readout(engine, room, 10 * joints.length);
    this.matrices = new Readout(engine, room, 16 * joints.length);
    this.tracks = new Readout(engine, room, mostTracks);
  }

  /** Back to the rest pose. */
  reset(): this {
    this.archive.engine.call.pose_reset(this.handle);
    return this;
  }

  /** The clip's pose at `time`, which is clamped to it. `inPlace` leaves out its root's path. */
  sample(clip: string | Clip, time: number, inPlace = false): this {
    this.archive.engine.call.pose_sample(this.handle, this.archive.clip(clip).index, time, inPlace);
    return this;
  }

  /** Moves `weight` of the way to another pose. */
  blend(other: Pose, weight: number): this {
    this.archive.engine.call.pose_blend(this.handle, this.fitting(other, weight), weight);
    return this;
  }

  /** Puts a pose of an additive clip on top. */
  add(additive: Pose, weight = 1): this {
    this.archive.engine.call.pose_add(this.handle, this.fitting(additive, weight), weight);
    return this;
  }

  /** Becomes what `toLocals` would give. */
  fromLocals(locals: ArrayLike<number>): this {
    return this.fill(locals, 10);
  }

  /** Becomes what `toModelSpace` would give, as from a ragdoll. */
  fromModelSpace(matrices: ArrayLike<number>): this {
    return this.fill(matrices, 16);
  }

  /** Ten numbers for each joint: position, quaternion (x, y, z, w) and scale. */
  toLocals(): Float32Array {
    this.archive.engine.call.pose_locals(this.handle);
    return this.locals.refresh();
  }

  /** A column-major 4 × 4 matrix for each joint, in model space. */
  toModelSpace(): Float32Array {
    this.archive.engine.call.pose_matrices(this.handle);
    return this.matrices.refresh();
  }

  /** An array that starts with the values of `clip.tracks` at `time`. The pose stays as it is. */
  sampleTracks(clip: string | Clip, time: number): Float32Array {
    this.archive.engine.call.pose_tracks(this.handle, this.archive.clip(clip).index, time);
    return this.tracks.refresh();
  }

  private fill(numbers: ArrayLike<number>, width: number): this {
    const { engine, joints } = this.archive;
    const { handle } = this;
    const size = width * joints.length;
    if (numbers.length !== size)
      throw invalid(`the pose takes ${size} numbers, not ${numbers.length}`);
    new Float32Array(engine.call.memory.buffer, this.room >>> 0, size).set(numbers);
    engine.checked(engine.call.pose_fill(handle, width === 16));
    return this;
  }

  private fitting(other: Pose, weight: number): Handle<"PoseRoom"> {
    if (!Number.isFinite(weight)) throw invalid(`the weight must be finite, not ${weight}`);
    if (other.archive !== this.archive) throw invalid("the two poses are of different archives");
    return other.handle;
  }
}
