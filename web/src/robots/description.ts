// A robot with the keys of one in TOML. Space is as in URDF: x is forward, y left and z up.

export type Vector = readonly [x: number, y: number, z: number];
export type Rotation = readonly [x: number, y: number, z: number, w: number];

/** A number in metres, radians, kilograms and seconds, or a text with its unit, such as "80mm". */
export type Measure = number | string;

export interface LegBuild {
  kind?: "sprawling" | "upright";
  joints?: 2 | 3 | 4;
  knee?: "up" | "down" | "backward" | "forward";
  coxa?: Measure;
  femur?: Measure;
  tibia?: Measure;
  tarsus?: Measure;
  linkage?: boolean;
  linkage_limits?: readonly Measure[];
  coxa_limits?: readonly Measure[];
  femur_limits?: readonly Measure[];
  tibia_limits?: readonly Measure[];
  tarsus_limits?: readonly Measure[];
  masses?: readonly Measure[];
  radii?: readonly Measure[];
  top_speed?: Measure;
  torque?: Measure;
  foot_radius?: Measure;
}

export interface LegDesign extends LegBuild {
  name?: string;
  mount: readonly Measure[];
  heading?: Measure;
  channels?: readonly number[];
}

/** For collision: a box, which is swept from `at` to `to` and grown by a radius. */
export interface ShapeDesign {
  link: string;
  at?: readonly Measure[];
  to?: readonly Measure[];
  size?: readonly Measure[];
  radius?: Measure;
}

/** A body with legs of two to four joints, with the keys of a robot in TOML. */
export interface RobotDesign {
  name?: string;
  body?: { mass?: Measure; centre_of_mass?: readonly Measure[] };
  stance?: { height?: Measure; spread?: Measure };
  defaults?: LegBuild;
  leg: readonly LegDesign[];
  shape?: readonly ShapeDesign[];
  collision?: { may_touch?: readonly (readonly string[])[] };
  gait?: Record<string, { duty: number; phases: readonly number[] | Record<string, number> }>;
}
