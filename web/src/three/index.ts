export type { AnimationAction as Action } from "three";
export { type LoadedGltf, nameNodes } from "./binding.js";
export { Character, type CharacterOptions } from "./character.js";
export { Crowd, type CrowdHit } from "./crowd.js";
export { tarsusPlugin } from "./loader.js";
export { Mixer, type MixerEvents } from "./mixer.js";
export type { Step } from "./progress.js";
export { withRootMotion } from "./root-motion.js";
