import { Resource } from "../instance.js";
import { Live } from "../module.js";
import type { Rotation, Vector } from "./description.js";
import type { PoseGoal, PoseSolution, Posture, RobotPose } from "./native.js";
import type { Robot } from "./robot.js";

/** Inverse and forward kinematics of one robot on level ground. */
export class PoseSolver extends Resource<"RobotPoser"> {
  /** At first its stance. A call that fails leaves it as it was. */
  readonly pose: RobotPose;
  private readonly live: Live<RobotPose>;

  constructor(readonly robot: Robot) {
    const { engine, joints, stanceHeight } = robot;
    super(engine, engine.call.poser_create(robot.handle));
    this.live = new Live(engine, engine.take(engine.call.poser_pose(this.handle)));
    this.pose = this.placeLinks(
      joints.map(({ rest }) => rest),
      [0, 0, stanceHeight],
    );
  }

  /** Throws if the robot cannot stand. */
  goal(posture: Posture = {}): PoseGoal {
    const { engine } = this.robot;
    return engine.take(engine.call.poser_goal(this.handle, engine.send(posture)));
  }

  /** Finds the angles, or why there are none. */
  solve(goal: PoseGoal): PoseSolution {
    const { engine } = this.robot;
    const solution = engine.take(engine.call.poser_solve(this.handle, engine.send(goal)));
    this.live.refresh();
    return solution;
  }

  /** The goal, with the body moved as little as it takes to have a solution, if any move does. */
  nearest(goal: PoseGoal): PoseGoal | undefined {
    const { engine } = this.robot;
    return engine.take(engine.call.poser_nearest(this.handle, engine.send(goal))).goal;
  }

  /** Lets the robot come to rest with these angles. Throws "no-solution" if it would topple. */
  settle(angles: ArrayLike<number>): RobotPose {
    const { engine } = this.robot;
    engine.checked(
      engine.call.poser_settle(this.handle, engine.send({ angles: Array.from(angles) })),
    );
    return this.live.refresh();
  }

  /** The two links that overlap most at these angles, as "body and left_front_tibia", if any do. */
  collision(angles: ArrayLike<number>): string | undefined {
    const { engine } = this.robot;
    const pose = engine.send({ angles: Array.from(angles) });
    return engine.take(engine.call.poser_collision(this.handle, pose)).links;
  }

  /** Holds the body at a place, with no leg down. */
  placeLinks(angles: ArrayLike<number>, position?: Vector, rotation?: Rotation): RobotPose {
    const { engine } = this.robot;
    const pose = { angles: Array.from(angles), position, rotation };
    engine.checked(engine.call.poser_place(this.handle, engine.send(pose)));
    return this.live.refresh();
  }
}
