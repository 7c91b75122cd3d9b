// ufbx, in a module that is downloaded when the first FBX file is opened.

import { type Bridge, Module } from "../module.js";
import type { Exports, FbxFile, ParsedFbx } from "./native.js";

type Parser = Module<Exports & Bridge>;

const locate = () =>
  import.meta.env?.PROD || import.meta.webpack
    ? new URL("../fbx.wasm", import.meta.url)
    : import("../fbx.hex.js");

let loading: Promise<Parser> | undefined;
let parser: Parser | undefined;

export async function loadParser(): Promise<void> {
  try {
    parser = await (loading ??= Module.load("fbx", locate, {}));
  } catch (error) {
    loading = undefined;
    throw error;
  }
}

/** Never throws, since the compressor's frames are below it on the stack. */
export function parse(file: FbxFile): Partial<ParsedFbx> {
  try {
    if (!parser) throw new Error("the FBX reader is not loaded");
    return parser.take(parser.call.fbx_parse(parser.send(file)));
  } catch (error) {
    // After a trap its memory is in no known state.
    parser = loading = undefined;
    return { code: "limit", message: `${file.name}: reading it failed: ${String(error)}` };
  }
}
