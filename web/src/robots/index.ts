/** @module tarsus-motion/robots */

export { setWasmUrl } from "../binary.js";
export { type ErrorCode, TarsusError } from "../error.js";
export type * from "./description.js";
export type { Terrain } from "./engine.js";
export type {
  ConvexShape,
  Gait,
  JointDescription,
  Leg,
  Link,
  LinkDescription,
  PoseGoal,
  PoseSolution,
  Posture,
  RobotDescription,
  RobotJoint,
  RobotPose,
  WalkState,
} from "./native.js";
export { PoseSolver } from "./pose-solver.js";
export { type Preset, Robot } from "./robot.js";
export { type WalkCommand, Walker, type WalkerOptions, type WalkSensors } from "./walker.js";
