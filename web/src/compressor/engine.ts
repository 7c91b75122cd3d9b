import { loadParser, parse } from "../fbx/parser.js";
import { once } from "../instance.js";
import { type Bridge, Module } from "../module.js";
import type { Exports, FileSet, Imports } from "./native.js";

export type Engine = Module<Exports & Bridge>;

export interface Progress {
  /** Told the fraction of a compression that is done, from 0 to 1. */
  onProgress?: ((fraction: number) => void) | undefined;
}

/** The listener of the compression that is running. Its error is held until that is done. */
const during = { onProgress: undefined as Progress["onProgress"], errors: [] as unknown[] };

let engine: Engine;

const host: Imports = {
  parse_apart: (file) => engine.send(parse(engine.take(file))),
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

const locate = () =>
  import.meta.env?.PROD || import.meta.webpack
    ? new URL("../compressor.wasm", import.meta.url)
    : import("../compressor.hex.js");

export const loadEngine = once(
  async () =>
    (engine = await Module.load<Exports & Bridge>("compressor", locate, {
      ...host,
    })),
);

/** The engine, able to read these files. */
export async function engineFor(files: FileSet["files"]): Promise<Engine> {
  const loaded = await loadEngine();
  // What is no array of bytes is left for the call itself to refuse.
  const heads = Object.entries(files ?? {})
    .filter(([, bytes]) => bytes instanceof Uint8Array)
    .map(([name, bytes]) => [name, bytes.subarray(0, 4096)] as const);
  if (loaded.call.files_need_fbx(loaded.send({ files: Object.fromEntries(heads) })))
    await loadParser();
  return loaded;
}
