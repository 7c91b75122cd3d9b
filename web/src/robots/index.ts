export { type ErrorCode, TarsusError } from "../error.js";
export type * from "./description.js";
export type { Terrain } from "./engine.js";
export type { RobotPose } from "./pose.js";
export { type PoseGoal, PoseSolver, type Posture, type PoseSolution } from "./pose-solver.js";
export { type Gait, type Leg, type Link, type Preset, Robot, type RobotJoint } from "./robot.js";
export { type WalkCommand, Walker, type WalkerOptions } from "./walker.js";
