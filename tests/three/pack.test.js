// Packed files: as the Khronos validator sees them, and as Tarsus reads them back.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, URL } from "node:url";
import { contents, validated } from "./files.js";
import { corpus, tarsus } from "./tarsus.js";

const scratch = mkdtempSync(join(tmpdir(), "tarsus-"));
after(() => rmSync(scratch, { recursive: true }));
const [packed, back, edited] = ["packed", "back", "edited"].map((n) => join(scratch, `${n}.glb`));
const inGolden = (name) => fileURLToPath(new URL(`../golden/${name}`, import.meta.url));
const pack = (source, ...words) =>
  tarsus("pack", source, "--effort", "fast", ...words, "-o", packed);
const first = (folder) =>
  join(
    corpus(folder),
    readdirSync(corpus(folder))
      .sort()
      .find((name) => name.endsWith(".bvh")),
  );

for (const source of [
  ...["Fox.glb", "RobotExpressive.glb", "cesium_man.gltf", "interpolation_test.gltf"].map((name) =>
    join(corpus("gltf"), name),
  ),
  join(corpus("../cases/files"), "morph.gltf"),
  join(corpus("vrm"), "hips_spine_twisting.vrma"),
  join(corpus("fbx"), "quaternius_dolphin.fbx"),
  first("bvh"),
  inGolden("dressed.tarsus"),
  inGolden("springs/hairy.tarsus"),
]) {
  test(`${basename(source)} packs to a valid file that has its clips`, async () => {
    const { error_bound: bound } = pack(source);
    await validated(packed);
    const [was, is] = [source, packed].map((file) => tarsus("inspect", file));
    assert.equal(is.clips.length, was.clips.length);
    assert.equal(is.avatar?.springs.length, was.avatar?.springs.length);
    for (const [i, { name, duration, tracks }] of was.clips.entries()) {
      // glTF keys all of a node's morph targets or none, so there may be more tracks.
      const lost = tracks.filter((track) => !is.clips[i].tracks.includes(track));
      assert.deepEqual([is.clips[i].name, lost], [name, []]);
      assert.ok(Math.abs(is.clips[i].duration - duration) < 1e-5, name);
      const [a, b] = [source, packed].map(
        (file) => tarsus("pose", file, "--clip", name, "--time", `${duration * 0.37}`).poses[0],
      );
      for (let at = 12; at < a.matrices.flat().length; at += 16) {
        const [p, q] = [a, b].map(({ matrices }) => matrices.flat().slice(at, at + 3));
        assert.ok(Math.hypot(...p.map((x, k) => x - q[k])) <= bound, name);
      }
    }
    tarsus("convert", packed, "-o", back);
    await validated(back);
    assert.equal(contents(back).json.extensions?.TARSUS_motion, undefined);
  });
}

/** Writes a GLB that is another with its JSON or its buffer changed. */
function edit(path, change) {
  const bytes = readFileSync(path);
  const rest = bytes.subarray(20 + bytes.readUInt32LE(12));
  const { json } = contents(path);
  change(json, rest.subarray(8));
  const text = JSON.stringify(json);
  const chunk = Buffer.from(text.padEnd(Math.ceil(text.length / 4) * 4));
  bytes.writeUInt32LE(20 + chunk.length + rest.length, 8);
  bytes.writeUInt32LE(chunk.length, 12);
  writeFileSync(edited, Buffer.concat([bytes.subarray(0, 20), chunk, rest]));
  return edited;
}

test("names, extras and the channels of materials stand beside the archive, twice over", () => {
  const source = edit(join(corpus("gltf"), "Fox.glb"), (json) => {
    const [a, b, c] = json.animations;
    [a.name, b.name, c.name, c.extras] = ["Same", "Same", undefined, { speed: 2 }];
    const { input } = c.samplers[0];
    const pointer = "/materials/0/pbrMetallicRoughness/roughnessFactor";
    const target = { path: "pointer", extensions: { KHR_animation_pointer: { pointer } } };
    c.channels.push({ sampler: c.samplers.push({ input, output: input }) - 1, target });
    json.extensionsUsed = ["KHR_animation_pointer"];
  });
  for (let round = 0; round < 2; ++round) {
    pack(round === 0 ? source : edit(packed, () => {}));
    const { animations, extensions } = contents(packed).json;
    assert.deepEqual(extensions.TARSUS_motion.clips, [
      {},
      { name: "Same" },
      { name: "", extras: { speed: 2 }, animation: 0 },
    ]);
    const paths = animations.map(({ channels }) => channels.map(({ target }) => target.path));
    assert.deepEqual(paths, [["pointer"]]);
  }
});

test("a model without clips gets no extension", () => {
  pack(join(corpus("vrm"), "Godette.vrm"));
  assert.ok(!JSON.stringify(contents(packed).json).includes("TARSUS_motion"));
});

test("play uses the stored graph as it does the graph's file", () => {
  const [graph, inputs] = ["hero", "adventure"].map((name) => inGolden(`characters/${name}.toml`));
  const play = (file, ...words) =>
    tarsus("play", file, "--seconds", "9", "--inputs", inputs, ...words);
  pack(inGolden("characters/mannequin.tarsus"));
  assert.throws(() => play(packed), /--graph is required/);
  pack(inGolden("characters/mannequin.tarsus"), "--graph", graph);
  const { hash, events } = play(packed);
  assert.ok(events.length > 0);
  assert.equal(hash, play(packed, "--graph", graph).hash);
  tarsus("compress", packed, "--effort", "fast", "-o", join(scratch, "again.tarsus"));
  assert.equal(play(join(scratch, "again.tarsus")).events.length, events.length);
  assert.throws(() => pack(join(corpus("gltf"), "Fox.glb"), "--graph", graph), /hero\.toml:\d+/);
});

test("a damaged extension is refused with its place", () => {
  pack(join(corpus("gltf"), "Fox.glb"));
  for (const [change, message] of [
    [(motion) => (motion.version = 2), /needs a newer Tarsus/],
    [(motion) => (motion.joints[1] = 999), /TARSUS_motion\.joints\[1\] is 999/],
    [(motion) => (motion.joints[1] = motion.joints[0]), /is there twice/],
    [(motion) => motion.joints.shift(), /without its parent/],
    [(motion) => motion.joints.pop(), /TARSUS_motion: section/],
    [(motion) => (motion.joints = []), /TARSUS_motion: /],
    [(motion) => (motion.bufferView = motion.bufferView > 0 ? 0 : 1), /not a Tarsus archive/],
    [(motion) => (motion.clips = [{}]), /describes 1 clips/],
    [(motion) => (motion.clips = [{}, {}, { animation: 0 }]), /animation is 0/],
  ]) {
    const path = edit(packed, (json) => change(json.extensions.TARSUS_motion));
    assert.throws(() => tarsus("inspect", path), message);
  }
});

test("no damaged byte of the archive stops the program", () => {
  pack(join(corpus("gltf"), "Fox.glb"));
  for (let step = 0; step < 60; ++step) {
    const path = edit(packed, (json, data) => {
      const { byteOffset } = json.bufferViews[json.extensions.TARSUS_motion.bufferView];
      data[byteOffset + 40 + 5 * step] ^= 0xff;
    });
    try {
      tarsus("convert", path, "-o", back);
    } catch ({ status, stderr }) {
      assert.equal(status, 1, String(stderr));
    }
  }
});
