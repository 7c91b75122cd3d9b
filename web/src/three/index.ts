/** @module tarsus-motion/three */

export type { AnimationAction as Action } from "three";
export { setWasmUrl } from "../binary.js";
export { type ErrorCode, TarsusError } from "../error.js";
export { findJoints, findMorphed } from "../runtime/binding.js";
export { type LoadedGltf, nameNodes } from "./name-nodes.js";
export { Character, type CharacterOptions } from "./character.js";
export type { CrowdHit, CrowdOptions } from "./crowd/crowd.js";
export { Crowd } from "./crowd/webgl.js";
export { tarsusPlugin } from "./loader.js";
export { Mixer, type MixerEvents } from "./mixer.js";
export type { Step } from "./progress.js";
export { withRootMotion } from "./root-motion.js";
