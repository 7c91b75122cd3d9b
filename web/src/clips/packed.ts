// The glTF extension of a packed GLB, which docs/format.md describes.

import { TarsusError } from "../error.js";
import type { Handle } from "../message.js";
import { type ClipEngine, textAt } from "./engine.js";

export const EXTENSION = "TARSUS_motion";

type Triple = [number, number, number];

export interface Extension {
  version: number;
  bufferView: number;
  joints: number[];
  morphs?: { node: number; tracks: string[] }[];
  clips?: { name?: string; extras?: unknown; animation?: number; varies?: string }[];
}

/** What is read of a glTF's JSON. */
export interface Document {
  extensions?: { [EXTENSION]?: Extension };
  nodes?: {
    name?: string;
    children?: number[];
    translation?: Triple;
    rotation?: [...Triple, number];
    scale?: Triple;
  }[];
}

export function faultInExtension(message: string, isUnsupported = false): TarsusError {
  return new TarsusError(isUnsupported ? "unsupported" : "bad-input", `${EXTENSION}: ${message}`);
}

/** The checked extension, if the document has one. */
export function extensionOf({ extensions, nodes = [] }: Document): Extension | undefined {
  const extension = extensions?.[EXTENSION];
  if (!extension) return undefined;
  const { version, bufferView, joints, morphs = [] } = extension;
  if (version !== 1) throw faultInExtension(`version ${version} needs a newer Tarsus`, true);
  if (!Array.isArray(joints) || !Array.isArray(morphs) || !Number.isInteger(bufferView))
    throw faultInExtension("it needs a bufferView and a list of joints");
  for (const node of [...joints, ...morphs.map((morph) => morph.node)]) {
    if (!nodes[node]) throw faultInExtension(`the file has no node ${node}`);
  }
  return extension;
}

/** For each joint its parent's index, or -1. */
export function parentsOf({ nodes = [] }: Document, { joints }: Extension): number[] {
  const parents = new Map<number, number>();
  joints.forEach((node, joint) => nodes[node].children?.forEach((one) => parents.set(one, joint)));
  return joints.map((node) => parents.get(node) ?? -1);
}

/** Opens the bytes of the extension's buffer view on the skeleton that its nodes make. */
export function openPacked(
  engine: ClipEngine,
  document: Document,
  extension: Extension,
  bytes: Uint8Array,
): Handle<"Archive"> {
  const { call } = engine;
  const packed = call.packed_create(bytes.length);
  try {
    engine.bytes(call.packed_bytes(packed), bytes.length).set(bytes);
    parentsOf(document, extension).forEach((parent, joint) => {
      const index = extension.joints[joint];
      const { name, translation, rotation, scale } = document.nodes?.[index] ?? {};
      const text = new TextEncoder().encode(name || `node_${index}`);
      engine.bytes(call.packed_add_joint(packed, parent, text.length), text.length).set(text);
      if (translation) call.packed_translate(packed, ...translation);
      if (rotation) call.packed_rotate(packed, ...rotation);
      if (scale) call.packed_scale(packed, ...scale);
    });
    const archive = call.packed_open(packed);
    if (archive !== 0) return archive;
    const message = textAt(engine, call.packed_error(packed));
    throw faultInExtension(message, call.packed_is_unsupported(packed) === 1);
  } finally {
    call.release(packed);
  }
}
