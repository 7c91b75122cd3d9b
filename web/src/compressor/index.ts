/** @module tarsus-motion/compressor */

export { setWasmUrl } from "../binary.js";
export { type ErrorCode, TarsusError } from "../error.js";
export type { Source } from "../source.js";
export { compress, convert, type Files, type Finished, pack, retarget } from "./jobs.js";
export type {
  ClipEdit,
  ClipReport,
  ClipSettings,
  Compressed,
  CompressJob,
  CompressReport,
  ConvertJob,
  ConvertReport,
  EditOptions,
  FramedClip,
  JointPair,
  PackJob,
  PackReport,
  ReadOptions,
  RetargetJob,
  RetargetOptions,
  RetargetReport,
  SavedScene,
  SaveOptions,
  SourceJoint,
  SourceMesh,
} from "./native.js";
export { type CompressOptions, type OpenOptions, Scene } from "./scene.js";
