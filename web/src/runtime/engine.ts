import type { Exports as ClipExports } from "../clips/native.js";
import { decodeText } from "../message.js";
import { once } from "../instance.js";
import { type Bridge, Module } from "../module.js";
import type { Exports, Imports } from "./native.js";

type All = Exports & ClipExports & Bridge;
export type Engine = Module<All>;

export interface Point {
  x: number;
  y: number;
  z: number;
}

/** Of ground that moves: the velocity of the point that was hit, and radians a second about each axis. */
export interface GroundMotion {
  readonly velocity: Point;
  readonly angularVelocity: Point;
}

/**
 * The height of the ground above or below a point, or NaN for none. May set `normal`, which is up,
 * and `motion`, which is none.
 */
export type GroundQuery = (
  x: number,
  y: number,
  z: number,
  normal: Point,
  motion: GroundMotion,
) => number;

/** A stage of the user's, as the module calls it. */
export type StageCall = (seconds: number, isTeleported: boolean, state: number) => void;

/**
 * What the module hands out during an update. Listeners run only after it: one that threw, or that
 * removed a character, would leave it half done. So an error of a ground query or of a stage is
 * held too.
 */
export const during = {
  ground: undefined as GroundQuery | undefined,
  stages: [] as readonly StageCall[],
  errors: [] as unknown[],
  figures: [] as number[],
  events: [] as string[],
  count: 0,
};

/** The names of events by their address. An address may be reused once a new graph is made. */
export const eventNames = new Map<number, string>();

const normal: Point = { x: 0, y: 1, z: 0 };
const motion: GroundMotion = {
  velocity: { x: 0, y: 0, z: 0 },
  angularVelocity: { x: 0, y: 0, z: 0 },
};
const vectors = [normal, motion.velocity, motion.angularVelocity];
let engine: Engine;

const host: Imports = {
  ground_at(x, y, z, hit) {
    for (const vector of vectors) vector.x = vector.y = vector.z = 0;
    normal.y = 1;
    try {
      const height = during.ground?.(x, y, z, normal, motion) ?? NaN;
      for (let i = 0; i < vectors.length; i++)
        engine.call.ground_set(hit, i, vectors[i].x, vectors[i].y, vectors[i].z);
      return Number(height);
    } catch (error) {
      during.errors.push(error);
      return NaN;
    }
  },

  stage_run(stage, seconds, isTeleported, state) {
    try {
      during.stages[stage](seconds, Boolean(isTeleported), state);
    } catch (error) {
      during.errors.push(error);
    }
  },

  event_fired(figure, address, size) {
    let name = eventNames.get(address);
    if (name === undefined) {
      name = decodeText(engine.call.memory.buffer, address >>> 0, size);
      eventNames.set(address, name);
    }
    during.figures[during.count] = figure;
    during.events[during.count++] = name;
  },
};

const locate = () =>
  import.meta.env?.PROD || import.meta.webpack
    ? new URL("../runtime.wasm", import.meta.url)
    : import("../runtime.hex.js");

export const loadEngine = once(async () => {
  engine = await Module.load<All>("runtime", locate, {
    ...host,
  });
  return engine;
});
