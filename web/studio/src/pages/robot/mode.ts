import type { RobotPose, Terrain, Vector } from "tarsus-motion/robots";
import type { Vector3 } from "three";
import { doc } from "../../document/document.js";
import type { OpenRobot } from "../../document/robot.js";
import type { Child } from "../../shell/dom.js";
import type { Range } from "../../shell/number-setting.js";
import type { Steering } from "../../shell/steering.js";

export const settings = doc.settings.robot;

export const DEGREE = Math.PI / 180;

/** What a mode wants shown now. */
export interface Sight {
  pose: RobotPose;
  message: string;
  failed?: boolean;
  /** Whether the pose only stands in for one that cannot be, and so has no readings. */
  isStandIn?: boolean;
  /** If it is not every leg that bears weight. */
  feetDown?: number;
  /** Under the body. By default 0. */
  groundHeight?: number;
  leg?: number | undefined;
  /** Where each foot was asked to be. */
  targets?: readonly Vector[];
}

export type Frame = Pick<RobotPose, "links" | "planted">;

/** One way of driving the robot. Its settings have its own prefix. */
export interface Mode {
  controls(): Child[];
  update(seconds: number): Sight;
  /** The motion to download. By default, the pose. */
  frames?(): readonly Frame[];
  /** Moves a foot or, for -1, the body. */
  drag?(handle: number, by: Vector3): void;
  readonly ground?: Terrain | undefined;
  readonly dock?: HTMLElement;
  /** For the Reset button, once the mode's settings are gone. */
  forget?(): void;
  close?(): void;
}

export interface Setup extends OpenRobot {
  /** About how far the robot reaches across, in metres. */
  size: number;
  steering: Steering;
  /** Starts the mode again from its settings, for one that it cannot change as it runs. */
  restart(): void;
}

/** A slider to that far each way. The solvers say what is too much, so far more can be typed. */
export function around(most: number, unit: string): Range {
  const typed = unit === "°" ? 180 : 100 * Math.round(most);
  return { min: -Math.round(most), max: Math.round(most), least: -typed, most: typed, unit };
}
