/** @module tarsus-motion/ar */

export { type ErrorCode, TarsusError } from "../error.js";
export { type CameraChoice, CameraError } from "./camera.js";
export type { FrameSource } from "./feed.js";
export { enterFullscreen, exitFullscreen, isFullscreen } from "./fullscreen.js";
export { type GestureOptions, Gestures } from "./gestures.js";
export { Gyroscope, type GyroscopeOptions } from "./gyroscope.js";
export { type Pointer, Pointers } from "./pointers.js";
export type { Ray, Size, Vector } from "./projection.js";
export { Session, type SessionEvents, type SessionOptions } from "./session.js";
export { checkSupport } from "./support.js";
export type { Hit, PictureSource, Target, TargetEvents, TargetOptions } from "./target.js";
export {
  type LearntPicture,
  type Lens,
  type Pixels,
  type Point,
  type Sighting,
  PictureTracker,
  type TrackerOptions,
  type Tracking,
  type Wrapping,
} from "./tracker.js";
