import { TarsusError } from "../error.js";
import { cameraFault } from "./camera.js";

/** A module that has only the type of a function that returns a v128. */
const NEEDS_SIMD = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123];

/** Why this browser cannot track, in words fit for a visitor; or undefined if it can. */
export function browserFault(): TarsusError | undefined {
  const { WebAssembly, OffscreenCanvas, Worker } = globalThis as Partial<typeof globalThis>;
  if (Worker && OffscreenCanvas && WebAssembly?.validate(new Uint8Array(NEEDS_SIMD))) return;
  return new TarsusError(
    "unsupported",
    "This browser cannot show augmented reality. Update it, or open the page in another.",
  );
}

/**
 * The error with which a session on a camera would fail to start, if that is known without asking
 * the visitor for anything. Its message is fit to show.
 */
export function checkSupport(): TarsusError | undefined {
  return browserFault() ?? cameraFault();
}
