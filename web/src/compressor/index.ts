export { type ErrorCode, TarsusError } from "../error.js";
export type { Source } from "../source.js";
export { Scene } from "./scene.js";
export type * from "./types.js";
