// All that takes long. It runs in the worker, which keeps the scenes; pages know them by number.

import {
  type Compressed,
  type CompressOptions,
  convert,
  type Files,
  type FramedClip,
  type JointPair,
  pack,
  type PackReport,
  type RetargetOptions,
  Scene,
  type SourceJoint,
  type SourceMesh,
} from "tarsus-motion/compressor";
import { type Errors, measureErrors } from "./errors.js";

export interface Rig {
  id: number;
  name: string;
  /** Metres for each of its file's units, if it is of one file. */
  unit: number | undefined;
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

function keep(name: string, scene: Scene): Rig {
  scenes.set(++lastId, scene);
  const { unit, joints, clips, notes } = scene;
  return { id: lastId, name, unit, joints, clips, meshes: scene.meshes(), notes };
}

function sceneOf(id: number): Scene {
  const scene = scenes.get(id);
  if (!scene) throw new Error("that file is no longer open");
  return scene;
}

/** The files as the one at `path` would name them, also where they have lost their folders. */
function filesBeside(path: string, files: Files): Files {
  const folders = path.split("/").slice(0, -1);
  const others = Object.entries(files).filter(([name]) => name !== path);
  const relative = others.map(([name, bytes]) => {
    const parts = name.split("/");
    let shared = 0;
    while (shared < folders.length && folders[shared] === parts[shared]) shared++;
    return ["../".repeat(folders.length - shared) + parts.slice(shared).join("/"), bytes] as const;
  });
  const head = /\.gltf$/i.test(path) ? new TextDecoder().decode(files[path]) : "";
  const named = [...head.matchAll(/"uri"\s*:\s*"(?!data:)([^"]*)"/g)].flatMap(([, uri]) => {
    const wanted = uri.replaceAll("\\/", "/");
    const isIt = (name = "") => [name, encodeURI(name)].includes(wanted.split("/").at(-1) ?? "");
    const found = others.find(([name]) => isIt(name.split("/").at(-1)));
    return found ? [[decodeURI(wanted), found[1]] as const] : [];
  });
  return Object.fromEntries([...named, ...relative]);
}

export const jobsReporting = (onProgress: (fraction: number) => void) => ({
  /** Several inputs are gathered onto one rig, as `tarsus convert` does. */
  async open(name: string, inputs: string[], files: Files, unit?: string): Promise<Rig> {
    // Only what the user gave is there, so no name can lead anywhere else.
    const read = { unit, allowOutsideFiles: true };
    if (inputs.length > 1) {
      const output = `${name} (all).glb`;
      const { report, written } = await convert(files, { inputs, output, ...read });
      const notes = report.notes.map((note) => note.replace(output, name));
      return { ...keep(name, await Scene.open(written[output], { name })), notes, unit: undefined };
    }
    const [path] = inputs;
    const bytes = files[path];
    const scene = await Scene.open(bytes, { name: path, files: filesBeside(path, files), ...read });
    const isArchive = String.fromCharCode(...bytes.subarray(0, 8)) === ARCHIVE_MAGIC;
    return { ...keep(name, scene), stored: isArchive ? bytes.slice() : undefined };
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

  glb(id: number, meshes = true): Uint8Array<ArrayBuffer> {
    return sceneOf(id).toGlb({ meshes });
  },

  /** Its meshes, materials and textures, and what could not be had of those. */
  model(id: number): { glb: Uint8Array<ArrayBuffer>; notes: readonly string[] } {
    const still = sceneOf(id).edit({ otherClips: false });
    const { files, notes } = still.save("model.glb");
    still.dispose();
    return { glb: files["model.glb"], notes };
  },

  async pack(
    id: number,
    name: string,
    error: number | undefined,
    graph: object | undefined,
  ): Promise<{ glb: Uint8Array<ArrayBuffer>; report: PackReport }> {
    const text = new TextEncoder().encode(JSON.stringify(graph ?? {}));
    const files = { [name]: sceneOf(id).toGlb(), "graph.json": text };
    const output = `packed ${name}`;
    const job = { inputs: [name], output, error, graph: graph && "graph.json", onProgress };
    const { report, written } = await pack(files, job);
    return { glb: written[output].slice(), report };
  },
});

export type Jobs = ReturnType<typeof jobsReporting>;
