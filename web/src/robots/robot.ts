import { encode } from "../message.js";
import { Resource } from "../module.js";
import { Tree } from "../tree.js";
import type { RobotDesign, RobotDescription, Vector } from "./description.js";
import { linksParts, readVector } from "./encoding.js";
import { type Engine, loadEngine } from "./engine.js";

export type Preset = "hexapod" | "quadruped" | "octopod";

export interface Link {
  readonly name: string;
  /** The index of an earlier link; -1 for the body. */
  readonly parent: number;
}

/** A driven joint. Its "angle" is in radians or, if it is prismatic, in metres. */
export interface RobotJoint {
  readonly name: string;
  /** The index of the link that it moves. */
  readonly link: number;
  readonly prismatic: boolean;
  readonly lower: number;
  readonly upper: number;
  /** Its angle when the robot stands. */
  readonly rest: number;
}

export interface Leg {
  readonly name: string;
  /** Indices among the robot's joints, from the body outwards. */
  readonly joints: readonly number[];
  /** The links whose origins are the hip, the coxa's end, the knee and, last, the foot. */
  readonly points: readonly number[];
  /** Metres from the coxa's end to the foot, along the leg. */
  readonly span: number;
  readonly footRadius: number;
}

export interface Gait {
  readonly name: string;
  /** The share of a cycle that each foot is down for: from 0.5 to 0.99. */
  readonly duty: number;
  /** For each leg, the share of a cycle at which it lifts. */
  readonly phases: readonly number[];
}

function create(engine: Engine, source: Preset | RobotDesign | RobotDescription): number {
  if (typeof source === "string") {
    engine.send(encode([source]));
    return engine.checked(engine.call.robot_of_preset());
  }
  if ("links" in source) {
    engine.send(encode(linksParts(source)));
    return engine.checked(engine.call.robot_of_links());
  }
  const tree = new Tree(source, "robot");
  engine.send(encode(tree.parts));
  return engine.checked(engine.call.robot_of_design(), tree.withPaths);
}

/** A machine with legs. Space is as in URDF: z is up, and the ground is at z = 0. */
export class Robot extends Resource {
  readonly name: string;
  readonly links: readonly Link[];
  readonly joints: readonly RobotJoint[];
  readonly legs: readonly Leg[];
  /** Those that suit its legs, the usual one first, and then its design's own. */
  readonly gaits: readonly Gait[];
  /** In the body's frame. */
  readonly forward: Vector;
  /** Of the body's origin when it stands; 0 if it cannot. */
  readonly stanceHeight: number;
  /** Its design as a commented file, without gaits. Undefined if it was given link by link. */
  readonly toml: string | undefined;
  /** @internal */
  readonly engine: Engine;

  /** The first call also loads the WebAssembly. A design's faults each start with their path. */
  static async open(source: Preset | RobotDesign | RobotDescription): Promise<Robot> {
    const engine = await loadEngine();
    return new Robot(engine, create(engine, source));
  }

  private constructor(engine: Engine, handle: number) {
    super(engine, handle);
    this.engine = engine;
    const reply = engine.reply();
    const numbers = () => reply.list(() => reply.number());
    this.name = reply.text();
    this.links = reply.list(() => ({ name: reply.text(), parent: reply.number() }));
    this.joints = reply.list(() => ({
      name: reply.text(),
      link: reply.number(),
      prismatic: reply.number() !== 0,
      lower: reply.number(),
      upper: reply.number(),
      rest: reply.number(),
    }));
    this.legs = reply.list(() => ({
      name: reply.text(),
      joints: numbers(),
      points: numbers(),
      span: reply.number(),
      footRadius: reply.number(),
    }));
    this.gaits = reply.list(() => ({
      name: reply.text(),
      duty: reply.number(),
      phases: numbers(),
    }));
    this.forward = readVector(reply);
    this.stanceHeight = reply.number();
    this.toml = reply.text() || undefined;
  }
}
