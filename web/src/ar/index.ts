export { type ErrorCode, TarsusError } from "../error.js";
export { type CameraChoice, CameraError } from "./camera.js";
export type { FrameSource } from "./feed.js";
export type { Ray, Size, Vector } from "./projection.js";
export { Session, type SessionEvents, type SessionOptions } from "./session.js";
export type { Hit, PictureSource, Target, TargetEvents } from "./target.js";
export {
  type LearntPicture,
  type Lens,
  type Pixels,
  type Point,
  type Sighting,
  PictureTracker,
  type TrackerOptions,
  type Tracking,
} from "./tracker.js";
