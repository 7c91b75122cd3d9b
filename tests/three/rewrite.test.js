// From glTF to glTF, `tarsus convert` keeps all that it was not asked to change.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { after, test } from "node:test";

import { contents, validated } from "./files.js";
import { loadGltf } from "./reference.js";
import { corpus, tarsus } from "./tarsus.js";

const scratch = mkdtempSync(join(tmpdir(), "tarsus-"));
after(() => rmSync(scratch, { recursive: true }));
const inCases = (name) => join(corpus("../cases/files"), `${name}.gltf`);

/** The JSON, with each accessor's description in place of its index, and without what is stored. */
function meaningOf(path) {
  const { accessors, animations = [], asset, ...json } = contents(path).json;
  const described = (key, value) => {
    const one = (index) => `${accessors[index].count} ${accessors[index].type}`;
    const all = (map) => Object.fromEntries(Object.entries(map).map(([name, i]) => [name, one(i)]));
    if (key === "indices" || key === "inverseBindMatrices") return one(value);
    if (key === "attributes") return all(value);
    if (key === "targets") return value.map(all);
    return ["buffers", "bufferViews", "bufferView"].includes(key) ? undefined : value;
  };
  const clips = animations.map(({ name, extras, channels }) => {
    return { name, extras, targets: channels.map(({ target }) => JSON.stringify(target)).sort() };
  });
  const about = [asset.copyright, asset.extras];
  return { ...JSON.parse(JSON.stringify({ ...json, about }, described)), clips };
}

const cases = [
  "extras",
  "hidden",
  "instances",
  "lod",
  "morph",
  "morph_uv",
  "pointer_long",
  "scenes",
];
const avatars = ["Godette.vrm", "debug_robot.vrm", "hips_spine_twisting.vrma"];
for (const source of [...cases.map(inCases), ...avatars.map((name) => join(corpus("vrm"), name))]) {
  test(`${source} means the same after it is converted`, async () => {
    const path = join(scratch, `out${extname(source)}`);
    tarsus("convert", source, "-o", path);
    assert.deepEqual(meaningOf(path), meaningOf(source));
    if (!source.endsWith("extras.gltf")) await validated(path);
  });
}

test("converted morph animation plays in three.js, from glTF, an archive and FBX", async () => {
  const [path, archive] = ["out.glb", "morph.tarsus"].map((name) => join(scratch, name));
  tarsus("compress", inCases("morph"), "-o", archive);
  const fbx = join(corpus("fbx-features"), "maya_blend_inbetween_7500_binary.fbx");
  for (const source of [inCases("morph"), archive, fbx]) {
    tarsus("convert", source, "-o", path);
    await validated(path);
    const { clips } = await loadGltf(path);
    const morphs = clips[0].tracks.filter(({ name }) => name.endsWith(".morphTargetInfluences"));
    assert.equal(morphs.length, 1, source);
  }
});
