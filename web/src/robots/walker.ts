import { expectA, indexOfName, invalid, TarsusError } from "../error.js";
import type { Handle } from "../message.js";
import { Resource } from "../instance.js";
import { Live } from "../module.js";
import { during, type Terrain } from "./engine.js";
import type { Gait, RobotPose, WalkerSettings, WalkState } from "./native.js";
import { Robot } from "./robot.js";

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
  /** Radians by which the body is turned to the left of the way that it walks. */
  yaw?: number;
  /** Metres by which the body is ahead of its place over the feet, to the left and up. */
  shift?: readonly [number, number, number];
}

/** What the robot's sensors read at a tick. */
export interface WalkSensors {
  /** An IMU's roll and pitch, in radians with the signs of a command. The body then stays level. */
  tilt?: readonly [number, number];
  /** For each leg, whether its foot touches something. Feet then feel for the ground. */
  contacts?: ArrayLike<boolean | number>;
}

export interface WalkerOptions extends WalkerSettings {
  /** By default the robot's first. */
  gait?: string | Gait;
  ground?: Terrain;
}

const COMMAND_KEYS = [
  "forward",
  "sideways",
  "turn",
  "height",
  "roll",
  "pitch",
  "sit",
  "yaw",
  "shift",
];
const SENSOR_KEYS = ["tilt", "contacts"];
const NO_SHIFT = [0, 0, 0];
const NO_TILT = [NaN, NaN];

function gaitOf({ gaits, name }: Robot, chosen: string | Gait | undefined): Gait {
  const names = gaits.map((gait) => gait.name);
  const gait = typeof chosen === "string" ? gaits[indexOfName(names, chosen, "gait")] : chosen;
  if (!gait) throw new TarsusError("no-solution", `${name} has no gait: it cannot stand or walk`);
  return gait;
}

function create(robot: Robot, options: WalkerOptions): Handle<"ShownWalker"> {
  const { engine } = robot;
  const { gait = robot.gaits.at(0), ground, ...settings } = options;
  const first = gaitOf(robot, gait);
  during.ground = ground;
  const handle = engine.call.walker_create(
    robot.handle,
    engine.send(first),
    engine.send(settings),
    !!ground,
  );
  if (during.errors.length === 0) return engine.checked(handle);
  engine.call.release(handle);
  throw during.errors.splice(0)[0];
}

/**
 * A live gait controller. Planted feet stay put, no joint passes its limits or its top speed, and a
 * static gait keeps its balance. It is deterministic, and bit-identical to C++.
 */
export class Walker extends Resource<"ShownWalker"> {
  /** Its WalkState, and its links to draw. It starts over the origin. Each tick refills it. */
  readonly pose: WalkState & RobotPose;
  private readonly live: Live<WalkState & RobotPose>;
  private readonly ground: Terrain | undefined;

  constructor(
    readonly robot: Robot,
    options: WalkerOptions = {},
  ) {
    super(
      expectA(robot, Robot, "a walker needs a Robot, from Robot.open").engine,
      create(robot, options),
    );
    this.ground = options.ground;
    const { engine } = robot;
    this.live = new Live<WalkState & RobotPose>(engine, {
      ...engine.take(engine.call.walker_pose(this.handle)),
      ...engine.take(engine.call.walker_state(this.handle)),
    });
    this.pose = this.live.refresh();
  }

  /** Moves on by `seconds`, but at most 1 s. A number that is not finite means stop. No garbage. */
  tick(command: WalkCommand, seconds: number, sensors?: WalkSensors): WalkState & RobotPose {
    if (typeof command !== "object" || typeof seconds !== "number")
      throw invalid("tick takes a command and then seconds, as in tick({ forward: 0.1 }, 0.02)");
    for (const key in command) {
      indexOfName(COMMAND_KEYS, key, "part of a command");
      const value = command[key as keyof WalkCommand] ?? 0;
      if (key !== "sit" && key !== "shift" && typeof value !== "number")
        throw invalid(`'${key}' must be a number, in metres, radians and seconds`);
    }
    const { forward = 0, sideways = 0, turn = 0, roll = 0, pitch = 0, yaw = 0 } = command;
    for (const key in sensors) indexOfName(SENSOR_KEYS, key, "sensor");
    const shift = command.shift ?? NO_SHIFT;
    const tilt = sensors?.tilt ?? NO_TILT;
    if (shift.length !== 3 || tilt.length !== 2)
      throw invalid("shift is [forward, left, up], and tilt is [roll, pitch]");
    if (sensors?.contacts) this.touch(sensors.contacts);
    // To the module, NaN is the stance's height.
    const height = Number.isNaN(command.height) ? Infinity : (command.height ?? NaN);
    const { call } = this.robot.engine;
    const sit = !!command.sit;
    during.ground = this.ground;
    call.walker_tick(
      this.handle,
      seconds,
      forward,
      sideways,
      turn,
      height,
      roll,
      pitch,
      sit,
      yaw,
      shift[0],
      shift[1],
      shift[2],
      tilt[0],
      tilt[1],
    );
    this.live.refresh();
    if (during.errors.length > 0) throw during.errors.splice(0)[0];
    return this.pose;
  }

  /** Takes over once the feet that are in the air have landed. */
  setGait(gait: string | Gait): void {
    const { engine } = this.robot;
    during.ground = this.ground;
    engine.checked(engine.call.walker_gait(this.handle, engine.send(gaitOf(this.robot, gait))));
  }

  /** Metres from the next step on, or the default. Returns what steps get: less where links would collide. */
  setStepHeight(height?: number): number {
    const { engine } = this.robot;
    return engine.checked(engine.call.walker_step_height(this.handle, height ?? NaN));
  }

  /** Metres of path so far. */
  get distance(): number {
    return this.pose.distance;
  }
  /** The fraction of the commanded speeds that the legs can keep up. */
  get speedShare(): number {
    return this.pose.speedShare;
  }
  /** Whether the last tick was slowed further, for a joint's speed, a leg's reach or balance. */
  get heldBack(): boolean {
    return this.pose.heldBack;
  }
  /** Whether nothing moves, nor will until the command changes. */
  get atRest(): boolean {
    return this.pose.atRest;
  }
  /** Whether it is at rest, and sitting. */
  get seated(): boolean {
    return this.pose.seated;
  }
  /** Whether the gait keeps the robot balanced without momentum, as a trot does not. */
  get isStatic(): boolean {
    return this.robot.engine.call.walker_is_static(this.handle) !== 0;
  }

  private touch(contacts: ArrayLike<boolean | number>): void {
    const { engine, legs } = this.robot;
    if (contacts.length !== legs.length)
      throw invalid(`contacts needs true or false for each of the ${legs.length} legs`);
    for (let leg = 0; leg < legs.length; leg++)
      engine.call.walker_touch(this.handle, leg, !!contacts[leg]);
  }
}
