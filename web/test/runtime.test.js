import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { URL } from "node:url";
import { Worker } from "node:worker_threads";
import * as runtime from "tarsus-motion";
import { golden, goldenRuns, toml } from "./files.js";
import { samplingHash, scriptHash } from "./hashes.js";

const { Archive, Character, Crowd, Graph, Pose } = runtime;
const path = golden("characters/mannequin.tarsus");
const archive = await Archive.open(path);
const graph = new Graph(archive, toml(golden("characters/mannequin.toml")));
const walking = new Graph(archive, { state: { clip: "walk" } });

test("sampling and ten scripted minutes give the native golden hashes", async () => {
  const { sampling, script } = goldenRuns();
  assert.equal(sampling.length, 5);
  for (const { name, hash, frameTimes } of sampling) {
    assert.equal(samplingHash(runtime, await Archive.open(golden(name)), frameTimes), hash, name);
  }
  assert.equal(
    scriptHash(runtime, new Graph(archive, script.graph), script.inputs, 600),
    script.hash,
  );
});

test("motion matching gives the native golden hash, and says what it could play", () => {
  const { matched } = goldenRuns();
  const matching = new Graph(archive, matched.graph);
  assert.equal(scriptHash(runtime, matching, matched.inputs, 120), matched.hash);
  const hero = new Character(matching);
  hero.figure.set("z", 3);
  for (let frame = 0; frame < 120; frame++) hero.update(1 / 60);
  const { candidates, noMotionFor } = hero.figure.explain();
  assert.equal(candidates[0].clip, "run");
  assert.match(noMotionFor.join(), /backwards/);
});

test("an archive tells its joints, clips, events and contacts", () => {
  assert.deepEqual(archive.joints[4], { name: "head", parent: 3 });
  const { duration, frames, events, contacts } = archive.clip("walk");
  assert.deepEqual(
    [duration, frames, events.map(({ name }) => name)],
    [1, 31, ["step.R", "step.L"]],
  );
  assert.deepEqual(
    [...new Set(contacts.map(({ joint }) => archive.joints[joint].name))],
    ["foot.L", "toe.L", "foot.R", "toe.R"],
  );
});

test("faults are errors with a code, a place and the C++ sentence", async () => {
  const damaged = readFileSync(path);
  damaged[100] ^= 1;
  await assert.rejects(Archive.open(damaged), {
    name: "TarsusError",
    code: "bad-input",
    message: /section SKEL at byte/,
  });
  await assert.rejects(Archive.open(golden("README.md")), /README.md: /);
  await assert.rejects(Archive.open("nowhere.tarsus"), {
    code: "io",
    message: /^nowhere.tarsus: /,
  });
  assert.throws(() => new Graph(archive, { state: [{ clip: "idle" }, { clip: "wlak" }] }), {
    message: "graph.state[1].clip: no clip is named 'wlak'; did you mean 'walk'?",
  });
  assert.throws(
    () => new Graph(archive, { state: { clip: "idle", speed: NaN } }),
    /graph.state.speed: 'speed' must be finite/,
  );
  assert.throws(() => new Graph(archive, { state: null }), /graph: a layer has from 1 to/);
  assert.throws(
    () => new Character(graph).figure.set("sped", 1),
    /no parameter is named 'sped'; there are 'speed'/,
  );
  assert.throws(() => new Character(graph).figure.set("speed", "fast"), /must be a number/);
  assert.throws(() => new Character(graph).lookAt([5, 2, 1]), /a point with x, y and z/);
  assert.throws(() => new Character(archive), /needs a Graph/);
  assert.throws(() => new Character(graph).restore(new Uint8Array(3)), /has 3 bytes/);
  const other = new Pose(await Archive.open(golden("medley.tarsus")));
  assert.throws(() => other.blend(new Pose(archive), 0.5), /different archives/);
  assert.throws(() => other.blend(other), /weight must be finite, not undefined/);
  assert.throws(() => other.add(other, NaN), /weight must be finite/);
  assert.throws(() => other.sample(archive.clips[0], 0), /not of this archive/);
  other.dispose();
  assert.throws(() => other.reset(), /disposed/);
});

test("arrays stay valid when memory grows", () => {
  const pose = new Pose(archive).sample("walk", 0.5);
  const matrices = pose.toModelSpace();
  const character = new Character(walking);
  const before = archive.engine.call.memory.buffer;
  new Crowd(graph, { capacity: 50000 }).dispose();
  assert.equal(before.byteLength, 0);

  assert.ok(Math.abs(matrices[14] - 0.55) < 1e-3);
  assert.equal(pose.sample("walk", 1).toModelSpace(), matrices);
  assert.ok(Math.abs(matrices[14] - 1.1) < 1e-3);
  character.update(0.25);
  assert.ok(Math.abs(character.matrices[13] - 0.8375) < 1e-3);
  assert.ok(Math.abs(character.figure.z - 0.275) < 1e-6);
});

test("a character goes on from a saved state to the same bits", () => {
  const [first, second] = [new Character(graph), new Character(graph)];
  first.figure.set("speed", 2).set("hop", true);
  first.update(0.1);
  second.restore(first.save());
  for (const character of [first, second]) character.update(0.3);
  assert.equal(second.figure.state(), "hop");
  assert.deepEqual(second.matrices, first.matrices);
});

test("a ground query or a listener that throws leaves the module working", () => {
  const character = new Character(walking);
  const fail = () => {
    throw new Error("the user's own");
  };
  for (let i = 0; i < 3000; i++) {
    Object.assign(character, { ground: i % 2 ? fail : undefined, onEvent: fail });
    assert.throws(() => character.update(1), /the user's own/);
  }
  const heard = [];
  Object.assign(character, { ground: () => 2, onEvent: (name) => heard.push(name) });
  character.update(1);
  assert.deepEqual([heard, character.figure.y], [["step.R", "step.L"], 2]);
});

test("a crowd's figures keep their own states as others come and go", () => {
  const crowd = new Crowd(walking, { capacity: 3 });
  const [a, b, c] = [0, 1, 2].map((i) =>
    crowd
      .add()
      .place(i, 0, 0)
      .skip(i / 4),
  );
  assert.throws(() => crowd.add(), { code: "limit" });
  const heard = [];
  crowd.onEvent = (figure, name) => {
    heard.push([figure.x, name]);
    crowd.remove(a);
  };
  crowd.update(0.25);
  assert.deepEqual(heard, [
    [0, "step.R"],
    [2, "step.L"],
  ]);
  assert.deepEqual(crowd.figures, [c, b]);
  assert.throws(() => a.x, /removed/);

  const alone = new Crowd(walking, { capacity: 1 });
  alone.add().skip(0.5);
  alone.update(0.25);
  assert.deepEqual(crowd.palettes.subarray(0, alone.palettes.length), alone.palettes);
});

test("it loads in a worker", async () => {
  const code = `import { parentPort } from "node:worker_threads";
    import { Archive } from ${JSON.stringify(import.meta.resolve("tarsus-motion"))};
    parentPort.postMessage((await Archive.open(${JSON.stringify(path)})).clips.length);`;
  const worker = new Worker(new URL(`data:text/javascript,${encodeURIComponent(code)}`));
  assert.equal(
    await new Promise((resolve, reject) => worker.on("message", resolve).on("error", reject)),
    7,
  );
});
