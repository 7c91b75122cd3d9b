/** @module tarsus-motion */

export { setWasmUrl } from "../binary.js";
export { type ErrorCode, TarsusError } from "../error.js";
export type { Source } from "../source.js";
export { Archive } from "./archive.js";
export { Character, type Stage, type StageFrame } from "./character.js";
export { Crowd, type CrowdOptions, type SkinEntry } from "./crowd.js";
export type * from "./description.js";
export type { GroundMotion, GroundQuery, Point } from "./engine.js";
export type { Entrance, Figure, OneShot } from "./figure.js";
export type { Placement } from "./nesting.js";
export type { PackedGltf } from "./glb.js";
export { Graph, type GraphOptions } from "./graph.js";
export type { Clip, CrowdLevel, Explanation, Joint, TracedTransition } from "./native.js";
export { Pose } from "./pose.js";
