import { decodeText } from "../message.js";
import { type Bridge, Module, once } from "../module.js";

type Flag = boolean;

/** The exports of native/poses.cpp, graphs.cpp and crowds.cpp. Handles and addresses are numbers. */
export interface Exports extends Bridge {
  archive_open(): number;
  pose_create(archive: number): number;
  pose_room(pose: number): number;
  pose_reset(pose: number): void;
  pose_sample(pose: number, clip: number, time: number, inPlace: Flag): void;
  pose_blend(pose: number, other: number, weight: number): void;
  pose_add(pose: number, additive: number, weight: number): void;
  pose_locals(pose: number): void;
  pose_matrices(pose: number): void;
  pose_tracks(pose: number, clip: number, time: number): void;
  graph_create(archive: number): number;
  state_set(graph: number, state: number, parameter: number, value: number): void;
  state_current(state: number, layer: number): number;
  state_update(graph: number, state: number, seconds: number): void;
  character_create(graph: number): number;
  character_state(character: number): number;
  character_matrices(character: number): number;
  character_look(character: number, x: number, y: number, z: number): void;
  character_update(character: number, seconds: number, ground: Flag, listener: Flag): void;
  character_restore(character: number): number;
  crowd_create(graph: number, capacity: number): number;
  crowd_figures(crowd: number): number;
  crowd_palettes(crowd: number): number;
  crowd_start(crowd: number, figure: number): void;
  crowd_update(
    crowd: number,
    count: number,
    seconds: number,
    x: number,
    y: number,
    z: number,
    listener: Flag,
  ): void;
  crowd_bounds(crowd: number, figure: number): number;
}

export type Engine = Module<Exports>;

export interface Point {
  x: number;
  y: number;
  z: number;
}

/** The height of the ground above or below a point, or NaN for none. May set `normal`, which is up. */
export type GroundQuery = (x: number, y: number, z: number, normal: Point) => number;

/**
 * What the module hands out during an update. Listeners run only after it: one that threw, or that
 * removed a figure, would leave it half done. For that reason a ground query's error is held too.
 */
export const during = {
  ground: undefined as GroundQuery | undefined,
  errors: [] as unknown[],
  figures: [] as number[],
  events: [] as string[],
  count: 0,
};

/** The names of events by their address. An address may be reused once a new graph is made. */
export const eventNames = new Map<number, string>();

const normal: Point = { x: 0, y: 1, z: 0 };
let engine: Engine;

const host = {
  ground_at(x: number, y: number, z: number, address: number): number {
    normal.x = normal.z = 0;
    normal.y = 1;
    try {
      const height = during.ground?.(x, y, z, normal) ?? NaN;
      const memory = engine.f64;
      memory[address >>> 3] = normal.x;
      memory[(address >>> 3) + 1] = normal.y;
      memory[(address >>> 3) + 2] = normal.z;
      return Number(height);
    } catch (error) {
      during.errors.push(error);
      return NaN;
    }
  },

  event_fired(figure: number, address: number, size: number): void {
    let name = eventNames.get(address);
    if (name === undefined) {
      name = decodeText(engine.call.memory.buffer, address >>> 0, size);
      eventNames.set(address, name);
    }
    during.figures[during.count] = figure;
    during.events[during.count++] = name;
  },
};

export const loadEngine = once(async () => {
  engine = await Module.load<Exports>(new URL("../runtime.wasm", import.meta.url), host);
  return engine;
});
