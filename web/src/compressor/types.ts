export interface SourceJoint {
  readonly name: string;
  /** The index of its parent; -1 for a root. */
  readonly parent: number;
  /** Ten numbers, relative to its parent: position, quaternion (x, y, z, w) and scale. */
  readonly rest: ArrayLike<number>;
}

/** Whole poses: `locals` has ten numbers for each joint of the first frame, then of the second… */
export interface FramedClip {
  name: string;
  /** Frames a second. */
  rate: number;
  locals: ArrayLike<number>;
}

export interface SourceMesh {
  readonly name: string;
  readonly positions: Float32Array;
  /** May be empty. */
  readonly normals: Float32Array;
  readonly indices: Uint32Array;
  /** How many `entries` and `weights` each vertex has, the heaviest first; 0 if it is rigid. */
  readonly influences: number;
  readonly entries: Uint16Array;
  readonly weights: Float32Array;
  /** For each entry a joint, and a matrix from the mesh's space to it. A rigid mesh has one entry,
   * whose joint is -1 if it hangs on none. */
  readonly joints: Int32Array;
  readonly inverseBinds: Float64Array;
}

/** Lengths are in metres. */
export interface CompressOptions {
  /**
   * How far any vertex, and any point of the ball around a joint, may be off at any time. Throws
   * if that cannot be met. Without it, each clip gets `defaultError` or, where single precision
   * cannot hold that, the finest round error that it can.
   */
  error?: number | undefined;
  /** By default 0.1 mm; see `error`. */
  defaultError?: number;
  /**
   * The radius of the ball around each joint. By default 3 cm, or as much more as holds every
   * vertex that the joint moves. If it is given, meshes play no part.
   */
  shell?: number;
  effort?: "fast" | "default";
  /** Whether the archive keeps the meshes, as it does by default. */
  meshes?: boolean;
  /** The joints whose contacts to find. By default the ankles and the balls of the feet. */
  feet?: readonly string[];
  /** Told the share of the work that is done, from 0 to 1. */
  onProgress?: (share: number) => void;
}

export interface ClipReport {
  readonly name: string;
  readonly frames: number;
  readonly rawBytes: number;
  readonly bytes: number;
  /** Metres that no point passes at any time. It is proved, and never more than `errorBound`. */
  readonly maxError: number;
  /** Metres, as measured half-way between frames; never more than `maxError`. */
  readonly maxErrorBetweenFrames: number;
  /** Metres: the bound that the clip was held to. */
  readonly errorBound: number;
  /** Whether single precision could not hold the default error, so that `errorBound` is more. */
  readonly isLoosened: boolean;
  /** The loosest bound of its float tracks, in their own units; 0 if it has none. */
  readonly trackErrorBound: number;
}

export interface Compressed {
  /** A whole .tarsus file, with the same bytes as the command line gives. */
  readonly archive: Uint8Array<ArrayBuffer>;
  readonly clips: readonly ClipReport[];
}

/** A joint of the source, and the one of the rig that follows it. "" stands for none. */
export interface JointPair {
  /** Such as "hips" or "left_shin". A pair without one copies the joint's turn from its rest pose. */
  role: string;
  source: string;
  target: string;
}

export interface RetargetOptions {
  /** By default that of `matchJoints`. */
  map?: readonly JointPair[];
  /** Whether feet are held where the source's rest on the floor, as they are by default. */
  plantFeet?: boolean;
}
