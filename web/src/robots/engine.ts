import { once } from "../instance.js";
import { type Bridge, Module } from "../module.js";
import type { Exports, Imports } from "./native.js";

export type Engine = Module<Exports & Bridge>;

/** The ground's height at a point of the world, or NaN where the robot must not step. */
export type Terrain = (x: number, y: number) => number;

/** The terrain of the walker that is running. Its error is held, so that a tick is never cut short. */
export const during = { ground: undefined as Terrain | undefined, errors: [] as unknown[] };

function height_at(x: number, y: number): number {
  try {
    return Number(during.ground?.(x, y));
  } catch (error) {
    during.errors.push(error);
    return NaN;
  }
}

const locate = () =>
  import.meta.env?.PROD || import.meta.webpack
    ? new URL("../robots.wasm", import.meta.url)
    : import("../robots.hex.js");

export const loadEngine = once(() =>
  Module.load<Exports & Bridge>("robots", locate, {
    height_at,
  } satisfies Imports),
);
