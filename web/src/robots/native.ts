// Written from the C++ tables of fields. To change it, change those and build the target
// `declarations`.

import type { Handle, Layout, Reply, Sent } from "../message.js";

/** A self-collision. */
export interface Touching {
  /** The names of the two, if any collide. */
  readonly links?: string | undefined;
}

/** A pose by its angles. */
export interface Angles {
  /** One for each joint. */
  angles: readonly number[];
  /** Of the body. In metres. */
  position?: readonly [number, number, number] | undefined;
  /** Of the body. */
  rotation?: readonly [number, number, number, number] | undefined;
}

/**
 * Where the body and each foot should be, in the world. A foot above the ground bears no weight.
 */
export interface PoseGoal {
  /** Of the body. In metres. */
  position: readonly [number, number, number];
  /** Of the body: x, y, z, w. */
  rotation: readonly [number, number, number, number];
  /** One for each leg. In metres. */
  feet: readonly (readonly [number, number, number])[];
}

/** A pose as a change from the robot's stance. */
export interface Posture {
  /**
   * By how much the front and back feet swing away from the robot's ends. In radians. Default: 0.
   */
  hipStance?: number | undefined;
  /** By how much each femur rises, its tibia staying parallel. In radians. Default: 0. */
  legStance?: number | undefined;
  /** Then the body rotates about its origin. */
  rotation?: readonly [number, number, number, number] | undefined;
  /** And it moves, along the world's axes. In metres. */
  shift?: readonly [number, number, number] | undefined;
}

/** The closest goal that has a solution. */
export interface Nearest {
  /** If any has. */
  readonly goal?: PoseGoal | undefined;
}

/** How a robot stands in the world. Its owner refills the arrays, which stay valid for good. */
export interface RobotPose {
  /** One for each of the robot's joints: what to send to them. */
  readonly angles: Float64Array<ArrayBuffer>;
  /** The first seven of 'links'. */
  readonly body: Float64Array<ArrayBuffer>;
  /** For each leg, 1 if it bears weight and otherwise 0. */
  readonly planted: Float64Array<ArrayBuffer>;
  /**
   * By how much the centre of mass is inside the support polygon; negative outside it. In metres.
   */
  readonly margin: number;
  /** Seven numbers for each link, in the world: position and quaternion (x, y, z, w). */
  readonly links: Float64Array<ArrayBuffer>;
  /** In the world. In metres. */
  readonly centreOfMass: Float64Array<ArrayBuffer>;
  /** Starts with x, y and z of the support polygon's 'corners', anticlockwise. In metres. */
  readonly polygon: Float64Array<ArrayBuffer>;
  /** How many the support polygon has. */
  readonly corners: number;
}

/** Whether a goal has angles, or why it has none. */
export interface PoseSolution {
  /** Whether it has. */
  readonly solved: boolean;
  /** For programs: ok, ok-air, blocked, femur-too-long and others. */
  readonly outcome: string;
  /** The index of the leg at fault, if any one is. */
  readonly leg?: number | undefined;
  /** The leg, the amount and a move that would help, if the pose fails or a leg falls short. */
  readonly explanation: string;
}

/** All that is within a radius of the convex hull of some points. */
export interface ConvexShape {
  /** One makes a ball, and two a capsule. In metres. */
  points: readonly (readonly [number, number, number])[];
  /** By which the hull is grown. In metres. Default: 0. */
  radius?: number | undefined;
}

/** A rigid part of a robot. */
export interface Link {
  /** What it is called. */
  readonly name: string;
  /** The index of an earlier link; -1 for the body. */
  readonly parent: number;
  /** Those that it was given for collision, in its frame. */
  readonly shapes: readonly ConvexShape[];
}

/** A driven joint. Its angle is in radians or, if it is prismatic, in metres. */
export interface RobotJoint {
  /** What it is called. */
  readonly name: string;
  /** The index of the link that it moves. */
  readonly link: number;
  /** Whether it slides. */
  readonly prismatic: boolean;
  /** Its lower limit. */
  readonly lower: number;
  /** Its upper limit. */
  readonly upper: number;
  /** Its angle when the robot stands. */
  readonly rest: number;
}

/** The joints from the body to one foot. */
export interface Leg {
  /** What it is called. */
  readonly name: string;
  /** Indices among the robot's joints, from the body outwards. */
  readonly joints: readonly number[];
  /** The links whose origins are the hip, the coxa's end, the knee and, last, the foot. */
  readonly points: readonly number[];
  /** From the coxa's end to the foot, along the leg. In metres. */
  readonly span: number;
  /** The foot is a ball. In metres. */
  readonly footRadius: number;
}

/** The order in which feet step. */
export interface Gait {
  /** What it is called. */
  name: string;
  /** The duty factor: the fraction of a cycle that each foot is down for, from 0.5 to 0.99. */
  duty: number;
  /** For each leg, the fraction of a cycle at which it lifts. */
  phases: readonly number[];
}

/** What a robot is made of. */
export interface RobotInfo {
  /** What it is called. */
  readonly name: string;
  /** Each after its parent. */
  readonly links: readonly Link[];
  /** In the order of every array of angles. */
  readonly joints: readonly RobotJoint[];
  /** In the order of every array of feet. */
  readonly legs: readonly Leg[];
  /** The usual one first. */
  readonly gaits: readonly Gait[];
  /** In the body's frame. */
  readonly forward: readonly [number, number, number];
  /** 0 if it cannot stand. In metres. */
  readonly stanceHeight: number;
  /** Its design, if it has one. */
  readonly toml?: string | undefined;
}

/** Makes a joint stand at a multiple of another's angle, plus an offset. */
export interface Mimic {
  /** The other. */
  joint: string;
  /** The multiple. Default: 1. */
  multiplier?: number | undefined;
  /** Radians, or metres. Default: 0. */
  offset?: number | undefined;
}

/** A joint that moves, in radians or, if it is prismatic, in metres. */
export interface JointDescription {
  /** What it is called. */
  name: string;
  /** How it moves. */
  kind: "revolute" | "prismatic";
  /** In the frame of the link that it moves. Default: z. */
  axis?: readonly [number, number, number] | undefined;
  /** Its lower limit. Default: none. */
  lower?: number | undefined;
  /** Its upper limit. Default: none. */
  upper?: number | undefined;
  /** The most that it moves in a second. Default: none. */
  maxSpeed?: number | undefined;
  /** If it follows another. */
  mimic?: Mimic | undefined;
}

/** A rigid part, and the joint that it hangs from. */
export interface LinkDescription {
  /** What it is called. */
  name: string;
  /** The index of an earlier link; -1 for the first, which is the body. */
  parent: number;
  /** In the parent's frame, with the joint at zero. In metres. */
  position?: readonly [number, number, number] | undefined;
  /** Likewise: x, y, z, w. */
  rotation?: readonly [number, number, number, number] | undefined;
  /** What it hangs from. Default: it is fixed to its parent. */
  joint?: JointDescription | undefined;
  /** Its own. In kilograms. Default: 0. */
  mass?: number | undefined;
  /** In its frame. In metres. */
  centreOfMass?: readonly [number, number, number] | undefined;
  /** For collision, in its frame. Default: a thin rod. */
  shapes?: readonly ConvexShape[] | undefined;
  /** The links that it is not checked against. */
  mayTouch?: readonly string[] | undefined;
}

/** Where a leg meets the ground. */
export interface FootDescription {
  /** The link that the leg ends in. */
  link: string;
  /** In that link's frame. In metres. */
  offset?: readonly [number, number, number] | undefined;
  /** The foot is a ball about that point. In metres. Default: 0. */
  radius?: number | undefined;
  /** What to call the leg. Default: as the link. */
  leg?: string | undefined;
}

/** Any robot, link by link as in URDF. */
export interface RobotDescription {
  /** What it is called. */
  name?: string | undefined;
  /** Each after its parent. */
  links: readonly LinkDescription[];
  /** One for each leg. */
  feet?: readonly FootDescription[] | undefined;
  /** Level, in the body's frame. Default: x. */
  forward?: readonly [number, number, number] | undefined;
  /** One for each driven joint. Default: a stance that leaves room for a stride. */
  stanceAngles?: readonly number[] | undefined;
}

/** How a walker steps. */
export interface WalkerSettings {
  /** How high a foot lifts. In metres. Default: up to an eighth of a leg. */
  stepHeight?: number | string | undefined;
  /** Begin by standing up. Default: false. */
  startSeated?: boolean | undefined;
  /** The same as 'startSeated'. */
  seated?: boolean | undefined;
}

/** A walker after a tick. */
export interface WalkState {
  /** What to send to the joints. */
  readonly angles: Float64Array<ArrayBuffer>;
  /** Its position and its quaternion, in the world. */
  readonly body: Float64Array<ArrayBuffer>;
  /** For each leg, whether its foot bears weight. */
  readonly planted: Float64Array<ArrayBuffer>;
  /** By how much the centre of mass is inside the planted feet. In metres. */
  readonly margin: number;
  /** The length of its path so far. In metres. */
  readonly distance: number;
  /** The fraction of the commanded speeds that the legs can keep up. */
  readonly speedShare: number;
  /** Whether nothing moves, nor will until the command changes. */
  readonly atRest: boolean;
  /** For each leg, x, y and z of its foot in the world. In metres. */
  readonly feet: Float64Array<ArrayBuffer>;
  /** The joint whose top speed sets 'speedShare', if one does. */
  readonly slowestJoint?: number | undefined;
  /** The fraction of the commanded height and tilt that leaves room for a step. */
  readonly postureShare: number;
  /** Whether this tick was slowed further, for a joint's speed, a leg's reach or balance. */
  readonly heldBack: boolean;
  /** Whether it is at rest, and sitting. */
  readonly seated: boolean;
  /**
   * False for good once planar legs of two joints have turned, by an angle that only a gyroscope
   * can tell.
   */
  readonly headingKnown: boolean;
}

export interface Imports {
  height_at(x: number, y: number): number;
}

export interface Exports {
  poser_collision(poser: Handle<"RobotPoser">, pose: Sent<Angles>): Reply<Touching>;
  poser_create(model: Handle<"RobotModel">): Handle<"RobotPoser">;
  poser_goal(poser: Handle<"RobotPoser">, posture: Sent<Posture>): Reply<PoseGoal>;
  poser_nearest(poser: Handle<"RobotPoser">, goal: Sent<PoseGoal>): Reply<Nearest>;
  poser_place(poser: Handle<"RobotPoser">, pose: Sent<Angles>): 0 | 1;
  poser_pose(poser: Handle<"RobotPoser">): Reply<Layout<RobotPose>>;
  poser_settle(poser: Handle<"RobotPoser">, pose: Sent<Angles>): 0 | 1;
  poser_solve(poser: Handle<"RobotPoser">, goal: Sent<PoseGoal>): Reply<PoseSolution>;
  robot_info(model: Handle<"RobotModel">): Reply<RobotInfo>;
  robot_of_design(design: Sent<object | string>): Handle<"RobotModel">;
  robot_of_links(description: Sent<RobotDescription>): Handle<"RobotModel">;
  walker_create(model: Handle<"RobotModel">, gait: Sent<Gait>, options: Sent<WalkerSettings>, hasGround: boolean): Handle<"ShownWalker">;
  walker_gait(walker: Handle<"ShownWalker">, gait: Sent<Gait>): 0 | 1;
  walker_is_static(walker: Handle<"ShownWalker">): 0 | 1;
  walker_pose(walker: Handle<"ShownWalker">): Reply<Layout<RobotPose>>;
  walker_state(walker: Handle<"ShownWalker">): Reply<Layout<WalkState>>;
  walker_step_height(walker: Handle<"ShownWalker">, height: number): number;
  walker_tick(walker: Handle<"ShownWalker">, seconds: number, forward: number, sideways: number, turn: number, height: number, roll: number, pitch: number, sit: boolean, yaw: number, ahead: number, left: number, up: number, sensedRoll: number, sensedPitch: number): void;
  walker_touch(walker: Handle<"ShownWalker">, leg: number, touches: boolean): void;
}
