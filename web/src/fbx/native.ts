// Written from the C++ tables of fields. To change it, change those and build the target
// `declarations`.

import type { Reply, Sent } from "../message.js";

/** What came of it. */
export interface ParsedFbx {
  /** Its scene; empty after an error. */
  readonly packed: Uint8Array<ArrayBuffer>;
  /** That error's. */
  readonly code: "io" | "bad-input" | "unsupported" | "limit" | "invalid-argument" | "no-solution";
  /** Likewise. */
  readonly message: string;
}

/** A file for ufbx. */
export interface FbxFile {
  /** What messages call it. */
  name: string;
  /** All of it. */
  bytes: Uint8Array;
  /** In place of its own. In metres. */
  unit?: number | undefined;
}

export interface Exports {
  fbx_parse(file: Sent<FbxFile>): Reply<ParsedFbx>;
}
