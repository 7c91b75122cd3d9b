import type { Robot } from "./robot.js";

/** How a robot stands in the world. Its owner refills the arrays, which stay valid for good. */
export class RobotPose {
  readonly centreOfMass: Float64Array;
  /** One for each of the robot's joints: what to send to them. */
  readonly angles: Float64Array;
  /** Seven numbers for each link, in the world: position and quaternion (x, y, z, w). */
  readonly links: Float64Array;
  /** The first seven of those. */
  readonly body: Float64Array;
  /** For each leg, 1 if it bears weight and otherwise 0. */
  readonly planted: Float64Array;
  /** Starts with x, y and z of the support polygon's `corners`, anticlockwise. */
  readonly polygon: Float64Array;
  private readonly values: Float64Array;

  /** @internal The layout is that of native/robots/shown_pose.cpp. */
  constructor(
    private readonly robot: Robot,
    private readonly address: number,
  ) {
    const { joints, links, legs } = robot;
    const points = legs.reduce((sum, leg) => sum + leg.points.length, 0);
    this.values = new Float64Array(5 + joints.length + 7 * links.length + legs.length + 3 * points);
    let at = 2;
    const next = (size: number) => this.values.subarray(at, (at += size));
    this.centreOfMass = next(3);
    this.angles = next(joints.length);
    this.links = next(7 * links.length);
    this.body = this.links.subarray(0, 7);
    this.planted = next(legs.length);
    this.polygon = next(3 * points);
  }

  /** Metres by which the centre of mass is inside the support polygon; negative outside it. */
  get margin(): number {
    return this.values[0];
  }

  /** How many the support polygon has. */
  get corners(): number {
    return this.values[1];
  }

  /** @internal */
  refresh(): this {
    const { values } = this;
    const memory = this.robot.engine.f64;
    for (let i = 0, at = this.address >>> 3; i < values.length; i++) values[i] = memory[at + i];
    return this;
  }
}
