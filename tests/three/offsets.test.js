// Where three.js is wrong. Exporters that give every joint position channels write the joint's
// offset into them, so that a frame with no rotation is the rest pose. Adding the two, as
// BVHLoader does, doubles every bone.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { loadBvh, playing, withoutReplacedOffsets } from "./reference.js";
import { tarsus } from "./tarsus.js";

const BONE_AT_REST = `HIERARCHY
ROOT shoulder
{
  OFFSET 0 0 0
  CHANNELS 3 Zrotation Xrotation Yrotation
  JOINT elbow
  {
    OFFSET 0.25 0 0
    CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  }
}
MOTION
Frames: 1
Frame Time: 0.1
0 0 0 0.25 0 0 0 0 0
`;

function boneLengthInThree(text) {
  const model = loadBvh(text, 1);
  let length;
  playing(model, model.clips[0], (goTo) => {
    goTo(0);
    length = model.joints[1].object.matrixWorld.elements[12];
  });
  return length;
}

test("three.js doubles a bone that has position channels, unless its offset is zeroed", () => {
  assert.equal(boneLengthInThree(BONE_AT_REST), 0.5);
  assert.equal(boneLengthInThree(withoutReplacedOffsets(BONE_AT_REST)), 0.25);
});

test("Tarsus keeps the bone's length", (context) => {
  const folder = mkdtempSync(join(tmpdir(), "tarsus-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "bone.bvh");
  writeFileSync(path, BONE_AT_REST);
  assert.equal(tarsus("pose", path, "--unit", "m", "--time", "0").poses[0].matrices[1][12], 0.25);
});
