// A glTF file as the Khronos validator sees it, and as plain JSON.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import validator from "gltf-validator";

export async function validated(path) {
  const report = await validator.validateBytes(new Uint8Array(readFileSync(path)), {
    maxIssues: 0,
  });
  assert.deepEqual(report.issues.messages.filter(({ severity }) => severity === 0).slice(0, 3), []);
  return report.info;
}

/** A file's JSON, and the bytes of each image that is in a GLB's own buffer. */
export function contents(path) {
  const bytes = readFileSync(path);
  if (path.endsWith(".gltf")) return { json: JSON.parse(bytes) };
  const end = 20 + bytes.readUInt32LE(12);
  const json = JSON.parse(bytes.subarray(20, end));
  const images = (json.images ?? []).map(({ bufferView }) => {
    const { byteOffset = 0, byteLength } = json.bufferViews[bufferView];
    return Buffer.from(bytes.subarray(end + 8 + byteOffset).subarray(0, byteLength));
  });
  return { json, images };
}
