import { type Bridge, Module, once } from "../module.js";
import type { Exports, Imports } from "./native.js";

export type Engine = Module<Exports & Bridge>;

export interface Progress {
  /** Told the fraction of a compression that is done, from 0 to 1. */
  onProgress?: ((fraction: number) => void) | undefined;
}

/** The listener of the compression that is running. Its error is held until that is done. */
const during = { onProgress: undefined as Progress["onProgress"], errors: [] as unknown[] };

const host: Imports = {
  progress(fraction) {
    try {
      during.onProgress?.(fraction);
    } catch (error) {
      during.errors.push(error);
    }
  },
};

/** What a call gives, with a listener to its progress. */
export function reporting<T>(onProgress: Progress["onProgress"], call: () => T): T {
  during.onProgress = onProgress;
  const result = call();
  during.onProgress = undefined;
  if (during.errors.length > 0) throw during.errors.splice(0)[0];
  return result;
}

export const loadEngine = once(() =>
  Module.load<Exports & Bridge>(new URL("../compressor.wasm", import.meta.url), { ...host }),
);
