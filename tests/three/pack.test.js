// Packed files: as the Khronos validator sees them, and as Tarsus reads them back.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, URL } from "node:url";
import { Vector3 } from "three";
import { contents, validated } from "./files.js";
import { loadGltf, playing } from "./reference.js";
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
    const { clips } = extensions.TARSUS_motion;
    // Whose digits the mixer's tests check against three.js.
    for (const clip of clips) assert.match(clip.varies, /^[0-7]{25}$/);
    assert.deepEqual(
      clips.map((clip) => ({ ...clip, varies: "" })),
      [{}, { name: "Same" }, { name: "", extras: { speed: 2 }, animation: 0 }].map((clip) => ({ ...clip, varies: "" })),
    );
    const paths = animations.map(({ channels }) => channels.map(({ target }) => target.path));
    assert.deepEqual(paths, [["pointer"]]);
  }
});

/** Writes triangles on node 0 and more nodes, with one clip of [target, times, values] channels. */
function made(nodes, channels, more = {}, offsets = []) {
  const json = { asset: { version: "2.0" }, buffers: [], bufferViews: [], accessors: [], ...more };
  const add = (rows) => {
    const bytes = Buffer.from(new Float32Array(rows.flat()).buffer);
    const byteLength = bytes.length;
    const uri = `data:application/octet-stream;base64,${bytes.toString("base64")}`;
    json.bufferViews.push({ buffer: json.buffers.push({ byteLength, uri }) - 1, byteLength });
    const type = rows[0].length ? `VEC${rows[0].length}` : "SCALAR";
    const bufferView = json.accessors.length;
    const columns = [rows[0]].flat().map((_, i) => rows.map((row) => Math.fround(row[i] ?? row)));
    const [min, max] = [Math.min, Math.max].map((most) => columns.map((all) => most(...all)));
    json.accessors.push({ bufferView, componentType: 5126, count: rows.length, type, min, max });
    return bufferView;
  };
  const corners = (offsets[0] ?? [0, 1, 2]).map((_, i) => [
    i % 3,
    +(i % 3 === 1),
    Math.floor(i / 3) / 99,
  ]);
  const POSITION = add(corners);
  const targets = offsets.length ? offsets.map((rows) => ({ POSITION: add(rows) })) : undefined;
  json.meshes = [{ primitives: [{ attributes: { POSITION }, targets }] }];
  json.nodes = [{ mesh: 0 }, ...nodes];
  const children = nodes.flatMap((node) => node.children ?? []);
  json.scenes = [{ nodes: [...json.nodes.keys()].filter((i) => !children.includes(i)) }];
  const samplers = channels.map(([, times, values]) => ({
    input: add(times),
    output: add(values),
  }));
  json.animations = [
    { samplers, channels: channels.map(([target], sampler) => ({ target, sampler })) },
  ];
  const path = join(scratch, "made.gltf");
  writeFileSync(path, JSON.stringify(json));
  return path;
}

const frames = [...Array(61).keys()];
const yawAt = (frame) => 0.2 * Math.sin(frame / 20) + 0.002 * Math.sin(frame);
const pan = [
  { node: 1, path: "rotation" },
  frames.map((frame) => frame / 30),
  frames.map((frame) => [0, Math.sin(yawAt(frame) / 2), 0, Math.cos(yawAt(frame) / 2)]),
];
const lenses = {
  cameras: [{ type: "perspective", perspective: { yfov: 0.5, znear: 0.1 } }],
  extensions: { KHR_lights_punctual: { lights: [{ type: "directional" }] } },
  extensionsUsed: ["KHR_lights_punctual"],
};
// A pixel of 1,080 in that view is 4.6e-4 radians, and 1e-3 moves a sword's tip by 1 mm.
for (const [name, nodes, radians] of [
  ["a camera", [{ camera: 0 }], 1e-4],
  ["a camera's mount", [{ children: [2] }, { camera: 0, translation: [0, 0, 8] }], 1e-4],
  ["a light", [{ extensions: { KHR_lights_punctual: { light: 0 } } }], 1e-4],
  ["an empty node", [{}], 1e-3],
  ["the parent of an empty node", [{ children: [2] }, {}], 1e-3],
]) {
  test(`${name} keeps its direction`, () => {
    const source = made(nodes, [pan], lenses);
    const archive = join(scratch, "made.tarsus");
    pack(source);
    tarsus("compress", source, "--error", "1mm", "-o", archive);
    for (const file of radians < 1e-3 ? [packed, archive] : [packed]) {
      for (let frame = 1; frame < 60; frame += 7) {
        const { matrices } = tarsus("pose", file, "--time", `${frame / 30}`).poses[0];
        const matrix = matrices.flat().slice(-16);
        const off = Math.abs(Math.atan2(matrix[8], matrix[10]) - yawAt(frame));
        assert.ok(off <= radians, `${basename(file)} is off by ${off}`);
      }
    }
  });
}

test("a longer channel of a material keeps its length, and does not lengthen the clip", () => {
  const pointer = "/materials/0/pbrMetallicRoughness/roughnessFactor";
  const target = { path: "pointer", extensions: { KHR_animation_pointer: { pointer } } };
  const more = { materials: [{}], extensionsUsed: ["KHR_animation_pointer"] };
  const source = made([{}], [pan, [target, [0, 3], [0, 1]]], more);
  for (let round = 0; round < 2; ++round) {
    const { clips, notes } = pack(round === 0 ? source : edit(packed, () => {}));
    assert.equal(clips[0].frames, frames.length);
    assert.doesNotMatch(notes.join(), /left out/);
    const { animations, accessors } = contents(packed).json;
    assert.deepEqual(accessors[animations[0].samplers[0].input].max, [3]);
  }
});

test("morph targets that play in turn are stored more coarsely than ones that add up", async () => {
  const shapes = [...Array(16).keys()];
  const offsets = shapes.map((i) =>
    [1, 2, 3].map((k) => [4, 5, 6].map((n) => Math.sin(i + k * n) / 9)),
  );
  const kept = [];
  for (const weight of [(key, i) => +(key === i), (key) => key % 2]) {
    const weights = shapes.flatMap((key) => shapes.map((i) => weight(key, i)));
    const source = made([], [[{ node: 0, path: "weights" }, shapes, weights]], {}, offsets);
    const { error_bound: bound } = pack(source);
    tarsus("convert", packed, "-o", back);
    const [was, is] = await Promise.all([source, back].map(loadGltf));
    const corners = (model, time) => {
      const [mesh] = model.meshes;
      const points = [0, 1, 2].map(() => new Vector3());
      playing(model, model.clips[0], (seek) => {
        seek(time);
        points.forEach((point, i) => mesh.getVertexPosition(i, point));
      });
      return points;
    };
    for (let time = 0; time <= 15; time += 0.25) {
      const others = corners(is, time);
      for (const point of corners(was, time))
        assert.ok(
          others.some((other) => other.distanceTo(point) <= bound),
          `at ${time}`,
        );
    }
    const numbers = is.meshes[0].geometry.morphAttributes.position.map((offset) => offset.getX(0));
    kept.push(
      [...Array(30).keys()].find((bits) => numbers.every((x) => (x * 2 ** bits) % 1 === 0)),
    );
  }
  // Sixteen times the sum of weights takes four more bits.
  assert.equal(kept[1] - kept[0], 4);
});

test("offsets that many vertices share are interleaved, in views that glTF allows", async () => {
  const noise = (n) => ((Math.sin(n) * 43758.5453) % 1) / 9;
  const groups = [...Array(300).keys()].map((i) => Math.floor(Math.abs(noise(i)) * 9 * 60));
  const offsets = [...Array(25).keys()].map((target) =>
    groups.map((group) => [1, 2, 3].map((k) => noise(k + 3 * target + 99 * group))),
  );
  const source = made([{}], [pan], {}, offsets);
  const { error_bound: bound } = pack(source);
  await validated(packed);
  const strides = contents(packed).json.bufferViews.map(({ byteStride }) => byteStride);
  assert.deepEqual(
    strides.filter((stride) => stride > 12),
    [21 * 12, 4 * 12],
  );
  tarsus("convert", packed, "-o", back);
  const [was, is] = await Promise.all([source, back].map(loadGltf));
  for (const target of offsets.keys()) {
    const [points, others] = [was, is].map(({ meshes: [mesh] }) => {
      mesh.morphTargetInfluences.fill(0)[target] = 1;
      return groups.map((_, i) => mesh.getVertexPosition(i, new Vector3()));
    });
    assert.ok(points.every((point) => others.some((other) => other.distanceTo(point) <= bound)));
  }
});

test("a file that has grown gets a note on how to serve it", () => {
  const note = /must be served/;
  assert.doesNotMatch(pack(join(corpus("gltf"), "Fox.glb")).notes.join(), note);
  const { bytes, notes } = pack(inGolden("characters/mannequin.tarsus"), "--error", "0.01mm");
  assert.ok(bytes > readFileSync(inGolden("characters/mannequin.tarsus")).length);
  assert.match(notes.join(), note);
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
