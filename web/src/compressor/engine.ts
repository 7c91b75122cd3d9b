import type { Reply } from "../message.js";
import { type Bridge, Module, once } from "../module.js";

/** The exports of native/compressor. Handles are numbers. */
export interface Exports extends Bridge {
  scene_name(): void;
  scene_read(unit: number): number;
  scene_of_frames(): number;
  scene_times(scene: number, clip: number): number;
  scene_pose(scene: number, clip: number, time: number): void;
  scene_meshes(scene: number): void;
  scene_compress(
    scene: number,
    error: number,
    isDefault: boolean,
    shell: number,
    fast: boolean,
    meshes: boolean,
  ): number;
  scene_glb(scene: number): number;
  scene_match(source: number, rig: number): void;
  scene_retarget(source: number, rig: number, hasMap: boolean, plantFeet: boolean): number;
}

export type Engine = Module<Exports>;

/** The listener of the compression that is running. Its error is held until that is done. */
export const during = {
  onProgress: undefined as ((share: number) => void) | undefined,
  errors: [] as unknown[],
};

function progress(share: number): void {
  try {
    during.onProgress?.(share);
  } catch (error) {
    during.errors.push(error);
  }
}

export const loadEngine = once(() =>
  Module.load<Exports>(new URL("../compressor.wasm", import.meta.url), { progress }),
);

/** A copy of the array that comes next in a reply. */
export function readArray(engine: Engine, reply: Reply): ArrayBuffer {
  return engine.bytes(reply.number(), reply.number()).slice().buffer;
}
