import type { Robot, RobotPose, Terrain, Vector } from "tarsus-motion/robots";
import type { Vector3 } from "three";
import { type Range, slider } from "../../shell/controls.js";
import type { Child } from "../../shell/dom.js";
import type { UrlState } from "../../shell/state.js";

export const DEGREE = Math.PI / 180;

/** What a mode wants shown now. */
export interface Sight {
  pose: RobotPose;
  message: string;
  failed?: boolean;
  leg?: number | undefined;
  /** Where each foot was asked to be. */
  targets?: readonly Vector[];
}

/** One way of driving the robot. Its settings are in the address, under its own prefix. */
export interface Mode {
  controls(): Child[];
  update(seconds: number): Sight;
  /** The motion to download: each frame's `RobotPose.links`. By default, the pose. */
  frames?(): Float64Array[];
  /** Moves a foot or, for -1, the body. */
  drag?(handle: number, by: Vector3): void;
  readonly ground?: Terrain | undefined;
  readonly dock?: HTMLElement;
  close?(): void;
}

export interface Setup {
  robot: Robot;
  /** About how far the robot reaches across, in metres. */
  size: number;
  state: UrlState;
  /** Starts the mode again from the address, for a setting that it cannot change as it runs. */
  restart(): void;
}

/** A number in the address, with its slider. */
export class Setting {
  constructor(
    private readonly state: UrlState,
    private readonly key: string,
    private readonly label: string,
    private readonly range: Range,
    private readonly usual = 0,
  ) {}

  get value(): number {
    return this.state.number(this.key, this.usual, this.range.min, this.range.max);
  }

  set value(value: number) {
    this.state.set(this.key, value);
  }

  control(then?: () => void): HTMLElement {
    return slider(this.label, this.range, this.value, (value) => {
      this.value = value;
      then?.();
    });
  }
}

export function around(most: number, unit: string): Range {
  return { min: -Math.round(most), max: Math.round(most), unit };
}
