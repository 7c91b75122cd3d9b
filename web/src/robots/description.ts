// The two ways to describe a robot. Space is as in URDF: x is forward, y left and z up.

export type Vector = readonly [x: number, y: number, z: number];
export type Rotation = readonly [x: number, y: number, z: number, w: number];

/** A number in metres, radians, kilograms and seconds, or a text with its unit, such as "80mm". */
export type Measure = number | string;

export interface LegBuild {
  kind?: "sprawling" | "upright";
  knee?: "up" | "down" | "backward" | "forward";
  coxa?: Measure;
  femur?: Measure;
  tibia?: Measure;
  coxa_limits?: readonly Measure[];
  femur_limits?: readonly Measure[];
  tibia_limits?: readonly Measure[];
  masses?: readonly Measure[];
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

/** A body with legs of three joints, with the keys of a robot in TOML. */
export interface RobotDesign {
  name?: string;
  body?: { mass?: Measure; centre_of_mass?: readonly Measure[] };
  stance?: { height?: Measure; spread?: Measure };
  defaults?: LegBuild;
  leg: readonly LegDesign[];
  gait?: Record<string, { duty: number; phases: readonly number[] | Record<string, number> }>;
}

export interface JointDescription {
  name: string;
  kind: "revolute" | "prismatic";
  /** In the frame of the link that it moves. By default z. */
  axis?: Vector;
  lower?: number;
  upper?: number;
  maxSpeed?: number;
  mimic?: { joint: string; multiplier?: number; offset?: number };
}

export interface LinkDescription {
  name: string;
  /** The index of an earlier link; -1 for the first, which is the body. */
  parent: number;
  /** In the parent's frame, with the joint at zero. */
  position?: Vector;
  rotation?: Rotation;
  /** Without one, the link is fixed to its parent. */
  joint?: JointDescription;
  mass?: number;
  centreOfMass?: Vector;
}

/** Any robot, link by link as in URDF, in SI units. */
export interface RobotDescription {
  name?: string;
  links: readonly LinkDescription[];
  feet?: readonly { link: string; offset?: Vector; radius?: number; leg?: string }[];
  forward?: Vector;
  /** One for each driven joint. By default a stance is found that leaves room for a stride. */
  stanceAngles?: readonly number[];
}
