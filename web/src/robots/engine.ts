import { type Bridge, Module, once } from "../module.js";

/** The exports of native/robots. Handles and addresses are numbers. */
export interface Exports extends Bridge {
  robot_of_preset(): number;
  robot_of_design(): number;
  robot_of_links(): number;
  poser_create(robot: number): number;
  poser_values(solver: number): number;
  poser_goal(solver: number): number;
  poser_solve(solver: number): void;
  poser_nearest(solver: number): number;
  poser_place(solver: number): void;
  poser_settle(solver: number): number;
  walker_create(robot: number, ground: boolean, stepHeight: number, seated: boolean): number;
  walker_values(walker: number): number;
  walker_status(walker: number): number;
  walker_gait(walker: number): number;
  walker_tick(
    walker: number,
    seconds: number,
    forward: number,
    sideways: number,
    turn: number,
    height: number,
    roll: number,
    pitch: number,
    sit: boolean,
  ): void;
}

export type Engine = Module<Exports>;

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

export const loadEngine = once(() =>
  Module.load<Exports>(new URL("../robots.wasm", import.meta.url), { height_at }),
);
