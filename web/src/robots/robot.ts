import { invalid } from "../error.js";
import type { Handle } from "../message.js";
import { Resource } from "../instance.js";
import type { RobotDesign, Vector } from "./description.js";
import { type Engine, loadEngine } from "./engine.js";
import type { Gait, Leg, Link, RobotDescription, RobotJoint } from "./native.js";

export type Preset = "hexapod" | "quadruped" | "octopod";

/** A machine with legs. Space is as in URDF: z is up, and the ground is at z = 0. */
export class Robot extends Resource<"RobotModel"> {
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
  static async open(
    source: Preset | RobotDesign | RobotDescription,
    ...options: never[]
  ): Promise<Robot> {
    if (options.length > 0) throw invalid("Robot.open takes no options: put them in the design");
    const engine = await loadEngine();
    return new Robot(
      engine,
      typeof source === "object" && "links" in source
        ? engine.call.robot_of_links(engine.send(source))
        : engine.call.robot_of_design(engine.send<object | string>(source, "robot")),
    );
  }

  private constructor(engine: Engine, handle: Handle<"RobotModel">) {
    super(engine, engine.checked(handle));
    this.engine = engine;
    const info = engine.take(engine.call.robot_info(handle));
    this.name = info.name;
    this.links = info.links;
    this.joints = info.joints;
    this.legs = info.legs;
    this.gaits = info.gaits;
    this.forward = info.forward;
    this.stanceHeight = info.stanceHeight;
    this.toml = info.toml;
  }
}
