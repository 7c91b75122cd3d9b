import { invalid } from "../error.js";
import { encode, type Reply } from "../message.js";
import { Resource } from "../module.js";
import type { Rotation, Vector } from "./description.js";
import { numbers, readRotation, readVector, rotation, vector } from "./encoding.js";
import { RobotPose } from "./pose.js";
import type { Robot } from "./robot.js";

/** Where the body and each foot should be, in the world. A foot above the ground bears no weight. */
export interface PoseGoal {
  position: Vector;
  rotation: Rotation;
  feet: Vector[];
}

/** A pose as a change from the robot's stance. */
export interface Posture {
  /** Radians by which the front and back feet swing away from the robot's ends. */
  hipStance?: number;
  /** Radians by which each femur rises, its tibia staying parallel. */
  legStance?: number;
  /** Then the body turns about its origin and shifts, along the world's axes. */
  rotation?: Rotation;
  shift?: Vector;
}

export interface PoseSolution {
  readonly solved: boolean;
  /** For programs: "ok", "ok-air", "blocked", "femur-too-long" and others. */
  readonly outcome: string;
  /** The index of the leg at fault, if any one is. */
  readonly leg: number | undefined;
  /** The leg, the amount and a move that would help, if the pose fails or a leg falls short. */
  readonly explanation: string;
}

function readGoal(reply: Reply): PoseGoal {
  return {
    position: readVector(reply),
    rotation: readRotation(reply),
    feet: reply.list(() => readVector(reply)),
  };
}

/** Inverse and forward kinematics of one robot on level ground. */
export class PoseSolver extends Resource {
  /** At first its stance. A call that fails leaves it as it was. */
  readonly pose: RobotPose;

  constructor(readonly robot: Robot) {
    const { engine, joints, stanceHeight } = robot;
    super(engine, engine.call.poser_create(robot.handle));
    this.pose = new RobotPose(robot, engine.call.poser_values(this.handle));
    this.placeLinks(
      joints.map(({ rest }) => rest),
      [0, 0, stanceHeight],
    );
  }

  /** Throws if the robot cannot stand. */
  goal({ hipStance = 0, legStance = 0, ...body }: Posture = {}): PoseGoal {
    const { engine } = this.robot;
    const stance = [hipStance, legStance].map(Number);
    engine.send(encode([...stance, ...rotation(body.rotation), ...vector(body.shift)]));
    engine.checked(engine.call.poser_goal(this.handle));
    return readGoal(engine.reply());
  }

  /** Finds the angles, or why there are none. */
  solve(goal: PoseGoal): PoseSolution {
    const { engine } = this.robot;
    this.sendGoal(goal);
    engine.call.poser_solve(this.handle);
    this.pose.refresh();
    const reply = engine.reply();
    const [solved, outcome, leg] = [reply.number() !== 0, reply.text(), reply.number()];
    return { solved, outcome, leg: leg < 0 ? undefined : leg, explanation: reply.text() };
  }

  /** The goal, with the body moved as little as it takes to have a solution, if any move does. */
  nearest(goal: PoseGoal): PoseGoal | undefined {
    const { engine } = this.robot;
    this.sendGoal(goal);
    return engine.call.poser_nearest(this.handle) ? readGoal(engine.reply()) : undefined;
  }

  /** Lets the robot come to rest with these angles. Throws "no-solution" if it would topple. */
  settle(angles: ArrayLike<number>): RobotPose {
    const { engine } = this.robot;
    engine.send(encode(this.checked(angles)));
    engine.checked(engine.call.poser_settle(this.handle));
    return this.pose.refresh();
  }

  /** Holds the body at a place, with no leg down. */
  placeLinks(angles: ArrayLike<number>, position?: Vector, turn?: Rotation): RobotPose {
    const { engine } = this.robot;
    engine.send(encode([...this.checked(angles), ...vector(position), ...rotation(turn)]));
    engine.call.poser_place(this.handle);
    return this.pose.refresh();
  }

  private sendGoal(goal: PoseGoal): void {
    const feet = [...goal.feet];
    const body = [...vector(goal.position), ...rotation(goal.rotation)];
    this.robot.engine.send(encode([...body, feet.length, ...feet.flatMap((foot) => vector(foot))]));
  }

  private checked(angles: ArrayLike<number>): number[] {
    const parts = numbers(angles);
    const { length } = this.robot.joints;
    if (parts[0] === length && parts.every(Number.isFinite)) return parts;
    throw invalid(`${this.robot.name} needs ${length} finite angles`);
  }
}
