// Finds the archive in a packed GLB, or in what GLTFLoader made of one.

import { type Document, extensionOf, faultInExtension, openPacked } from "../clips/packed.js";
import { TarsusError } from "../error.js";
import type { Handle } from "../message.js";
import type { Engine } from "./engine.js";

/** What is needed of the result of GLTFLoader. */
export interface PackedGltf {
  parser: { json: unknown; getDependency(type: string, index: number): Promise<unknown> };
}

interface Json extends Document {
  bufferViews?: { byteOffset?: number; byteLength: number }[];
}

const HEADER = 12;
const CHUNK_HEADER = 8;

export function isGlb(bytes: Uint8Array): boolean {
  return String.fromCharCode(...bytes.subarray(0, 4)) === "glTF";
}

/** A GLB, with as much of a parser as `openGltf` needs. */
export function parseGlb(bytes: Uint8Array): PackedGltf {
  const start = HEADER + CHUNK_HEADER;
  let json: Json;
  let end: number;
  try {
    end = start + new DataView(bytes.buffer, bytes.byteOffset, start).getUint32(HEADER, true);
    json = { ...(JSON.parse(new TextDecoder().decode(bytes.subarray(start, end))) as Json) };
  } catch {
    throw new TarsusError("bad-input", "the GLB's JSON is truncated or corrupted");
  }
  const getDependency = (_: string, index: number) => {
    const { byteOffset = 0, byteLength } = json.bufferViews?.[index] ?? {};
    if (byteLength === undefined) throw faultInExtension(`the file has no buffer view ${index}`);
    const first = end + CHUNK_HEADER + byteOffset;
    return Promise.resolve(bytes.subarray(first, first + byteLength));
  };
  return { parser: { json, getDependency } };
}

export async function openGltf(engine: Engine, { parser }: PackedGltf): Promise<Handle<"Archive">> {
  const json = parser.json as Json;
  const extension = extensionOf(json);
  if (!extension)
    throw new TarsusError(
      "bad-input",
      "this glTF has no packed clips; if it has animations, run 'tarsus pack' on it",
    );
  const bytes = (await parser.getDependency("bufferView", extension.bufferView)) as ArrayBuffer;
  return openPacked(engine, json, extension, new Uint8Array(bytes));
}
