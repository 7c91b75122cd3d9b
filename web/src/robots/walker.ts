import { indexOfName, invalid, TarsusError } from "../error.js";
import { encode } from "../message.js";
import { Resource } from "../module.js";
import { numbers } from "./encoding.js";
import { during, type Terrain } from "./engine.js";
import { RobotPose } from "./pose.js";
import type { Gait, Robot } from "./robot.js";

/** What the robot should be doing now. It may change by any amount at any tick. */
export interface WalkCommand {
  /** Metres a second, ahead and to the left; radians a second, to the left. */
  forward?: number;
  sideways?: number;
  turn?: number;
  /** Of the body above the ground. By default the stance's. */
  height?: number;
  /** Radians from the lie of the ground. Roll lowers the right side, and pitch the nose. */
  roll?: number;
  pitch?: number;
  sit?: boolean;
}

export interface WalkerOptions {
  /** By default the robot's first. */
  gait?: string | Gait;
  ground?: Terrain;
  /** Metres that a foot is lifted. By default an eighth of a leg. */
  stepHeight?: number;
  startSeated?: boolean;
}

function sendGait({ engine, gaits, name }: Robot, chosen: string | Gait | undefined): void {
  const names = gaits.map((gait) => gait.name);
  const gait = typeof chosen === "string" ? gaits[indexOfName(names, chosen, "gait")] : chosen;
  if (!gait) throw new TarsusError("no-solution", `${name} has no gait: it cannot stand or walk`);
  engine.send(encode([String(gait.name), Number(gait.duty), ...numbers(gait.phases)]));
}

function create(robot: Robot, options: WalkerOptions): number {
  const { gait = robot.gaits.at(0), ground, stepHeight = NaN, startSeated = false } = options;
  sendGait(robot, gait);
  during.ground = ground;
  const handle = robot.engine.call.walker_create(robot.handle, !!ground, stepHeight, startSeated);
  if (during.errors.length === 0) return robot.engine.checked(handle);
  robot.engine.call.release(handle);
  throw during.errors.splice(0)[0];
}

/**
 * A live gait controller. Planted feet stay put, no joint passes its limits or its top speed, and a
 * static gait keeps its balance. The same ticks give the same bits as in C++.
 */
export class Walker extends Resource {
  /** It starts over the origin. Each tick refills it. */
  readonly pose: RobotPose;
  private readonly ground: Terrain | undefined;

  constructor(
    readonly robot: Robot,
    options: WalkerOptions = {},
  ) {
    super(robot.engine, create(robot, options));
    this.ground = options.ground;
    this.pose = new RobotPose(robot, robot.engine.call.walker_values(this.handle)).refresh();
  }

  /** Moves on by `seconds`, but at most 1 s. A number that is not finite means stop. No garbage. */
  tick(command: WalkCommand, seconds: number): RobotPose {
    if (typeof command !== "object" || typeof seconds !== "number")
      throw invalid("tick takes a command and then seconds, as in tick({ forward: 0.1 }, 0.02)");
    const { forward = 0, sideways = 0, turn = 0, roll = 0, pitch = 0 } = command;
    // To the module, NaN is the stance's height.
    const height = Number.isNaN(command.height) ? Infinity : (command.height ?? NaN);
    const { call } = this.robot.engine;
    const sit = !!command.sit;
    during.ground = this.ground;
    call.walker_tick(this.handle, seconds, forward, sideways, turn, height, roll, pitch, sit);
    this.pose.refresh();
    if (during.errors.length > 0) throw during.errors.splice(0)[0];
    return this.pose;
  }

  /** Takes over once the feet that are in the air have landed. */
  setGait(gait: string | Gait): void {
    const { engine } = this.robot;
    sendGait(this.robot, gait);
    during.ground = this.ground;
    engine.checked(engine.call.walker_gait(this.handle));
  }

  /** Metres of path so far. */
  get distance(): number {
    return this.status(0);
  }
  /** The share of the commanded speeds that the legs can keep up. */
  get speedShare(): number {
    return this.status(1);
  }
  /** Whether the last tick was slowed further, for a joint's speed, a leg's reach or balance. */
  get heldBack(): boolean {
    return this.status(2) !== 0;
  }
  /** Whether nothing moves, nor will until the command changes. */
  get atRest(): boolean {
    return this.status(3) !== 0;
  }
  /** Whether it is at rest, and sitting. */
  get seated(): boolean {
    return this.status(4) !== 0;
  }
  /** Whether the gait keeps the robot balanced without momentum, as a trot does not. */
  get isStatic(): boolean {
    return this.status(5) !== 0;
  }

  private status(index: number): number {
    const { engine } = this.robot;
    return engine.f64[(engine.call.walker_status(this.handle) >>> 3) + index];
  }
}
