// All that takes long. It runs in the worker, which keeps the scenes; pages know them by number.

import {
  type Compressed,
  type CompressOptions,
  type FramedClip,
  type JointPair,
  type RetargetOptions,
  Scene,
  type SourceJoint,
  type SourceMesh,
  TarsusError,
} from "tarsus-motion/compressor";
import { type Document, throughTheProgram } from "../shell/documents.js";
import { type Errors, measureErrors } from "./errors.js";

export interface Rig {
  id: number;
  name: string;
  joints: readonly SourceJoint[];
  meshes: readonly SourceMesh[];
  clips: Scene["clips"];
  notes: readonly string[];
  /** The file's own bytes, if it is an archive. Compressing those again would add to their error. */
  stored?: Uint8Array<ArrayBuffer> | undefined;
}

/** Where each joint is at each frame. */
export interface Trails {
  times: Float64Array;
  positions: Float32Array;
}

const ARCHIVE_MAGIC = "\x89TARSUS\n";

const scenes = new Map<number, Scene>();
let lastId = 0;

function keep(name: string, scene: Scene, notes: readonly string[] = []): Rig {
  scenes.set(++lastId, scene);
  const { joints, clips } = scene;
  const all = [...notes, ...scene.notes];
  return { id: lastId, name, joints, clips, meshes: scene.meshes(), notes: all };
}

function sceneOf(id: number): Scene {
  const scene = scenes.get(id);
  if (!scene) throw new Error("that file is no longer open");
  return scene;
}

export const jobsReporting = (onProgress: (fraction: number) => void) => ({
  async open({ name, bytes, unit, notes }: Document): Promise<Rig> {
    try {
      const rig = keep(name, await Scene.open(bytes, { name, ...(unit && { unit }) }), notes);
      const isArchive = String.fromCharCode(...bytes.subarray(0, 8)) === ARCHIVE_MAGIC;
      return isArchive ? { ...rig, stored: bytes.slice() } : rig;
    } catch (error) {
      if (!(error instanceof TarsusError && /draco/i.test(error.message))) throw error;
      throw new Error(`${name}: a browser cannot unpack this file. ${throughTheProgram(name)}`);
    }
  },

  async record(name: string, joints: SourceJoint[], clip: FramedClip): Promise<Rig> {
    return keep(name, await Scene.fromFrames(joints, [clip]));
  },

  forget(id: number): void {
    scenes.get(id)?.dispose();
    scenes.delete(id);
  },

  compress(id: number, options: CompressOptions): Compressed {
    return sceneOf(id).compress({ ...options, onProgress });
  },

  errors(id: number, archive: Uint8Array, clip: string): Promise<Errors> {
    return measureErrors(sceneOf(id), archive, clip);
  },

  trails(id: number, clip: string): Trails {
    const scene = sceneOf(id);
    const times = scene.frameTimes(clip);
    const size = 3 * scene.joints.length;
    const positions = new Float32Array(size * times.length);
    times.forEach((time, frame) => {
      const matrices = scene.matrices(clip, time);
      for (let i = 0; i < size; i++)
        positions[size * frame + i] = matrices[16 * Math.floor(i / 3) + 12 + (i % 3)];
    });
    return { times, positions };
  },

  match(id: number, rig: number): JointPair[] {
    return sceneOf(id).matchJoints(sceneOf(rig));
  },

  retarget(id: number, rig: number, name: string, options: RetargetOptions): Rig {
    return keep(name, sceneOf(id).retarget(sceneOf(rig), options));
  },

  glb(id: number): Uint8Array<ArrayBuffer> {
    return sceneOf(id).toGlb();
  },
});

export type Jobs = ReturnType<typeof jobsReporting>;
