import { decodeText } from "../message.js";
import { type Bridge, Module, once } from "../module.js";
import type { Exports, Imports } from "./native.js";

export type Engine = Module<Exports & Bridge>;

export interface Point {
  x: number;
  y: number;
  z: number;
}

/** The height of the ground above or below a point, or NaN for none. May set `normal`, which is up. */
export type GroundQuery = (x: number, y: number, z: number, normal: Point) => number;

/**
 * What the module hands out during an update. Listeners run only after it: one that threw, or that
 * removed a character, would leave it half done. So a ground query's error is held too.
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

const host: Imports = {
  ground_at(x, y, z, address) {
    normal.x = normal.z = 0;
    normal.y = 1;
    try {
      const height = during.ground?.(x, y, z, normal) ?? NaN;
      engine.call.vector_set(address, normal.x, normal.y, normal.z);
      return Number(height);
    } catch (error) {
      during.errors.push(error);
      return NaN;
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

export const loadEngine = once(async () => {
  engine = await Module.load<Exports & Bridge>(new URL("../runtime.wasm", import.meta.url), {
    ...host,
  });
  return engine;
});
