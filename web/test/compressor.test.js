import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Scene } from "../dist/compressor/index.js";
import { Archive, Pose } from "../dist/runtime/index.js";
import { compressed, corpus, golden, withCorpus } from "./files.js";

const REST = [0, 1, 0, 0, 0, 0, 1, 1, 1, 1];
const joints = [
  { name: "root", parent: -1, rest: REST },
  { name: "tip", parent: 0, rest: REST },
];

test("a glTF file compresses to the bytes that the program gives", withCorpus, async () => {
  const shares = [];
  const options = { effort: "fast", meshes: false, onProgress: (share) => shares.push(share) };
  const { archive } = (await Scene.open(corpus("Fox.glb"))).compress(options);
  assert.deepEqual(archive, new Uint8Array(readFileSync(compressed("Fox.glb"))));
  assert.equal(shares.at(-1), 1);
});

test("frames of one's own become an archive that plays them", async () => {
  const quarterTurn = [0, 1, 0, 0, 0, Math.SQRT1_2, Math.SQRT1_2, 1, 1, 1];
  const locals = [REST, REST, quarterTurn, REST].flat();
  const scene = await Scene.fromFrames(joints, [{ name: "nod", rate: 10, locals }]);
  const again = await Scene.open(scene.toGlb());
  const archive = await Archive.open(again.compress().archive);
  const [x, y] = new Pose(archive).sample("nod", 0.1).toModelSpace().subarray(28);
  assert.ok(Math.hypot(x + 1, y - 1) < 1e-4, `the tip is at ${x}, ${y}`);
});

test("with no error given, a clip gets the default or the finest that floats hold", async () => {
  const travel = (name, x) => {
    const locals = [REST, REST, [x, ...REST.slice(1)], REST].flat();
    return { name, rate: 1, locals };
  };
  const scene = await Scene.fromFrames(joints, [travel("near", 1), travel("far", 3000)]);
  const { archive, clips } = scene.compress();
  const [near, far] = clips;
  assert.deepEqual([near.errorBound, near.isLoosened, far.isLoosened], [1e-4, false, true]);
  assert.ok(far.errorBound > 1e-4 && far.errorBound <= 0.01, `the bound is ${far.errorBound}`);
  assert.ok(far.maxError <= far.errorBound);
  const pose = new Pose(await Archive.open(archive));
  for (let time = 0; time < 1; time += 0.0137) {
    const [x, y, z] = pose.sample("far", time).toModelSpace().subarray(28);
    assert.ok(Math.hypot(x - 3000 * time, y - 2, z) <= far.maxError, `at ${time} s`);
  }

  const finer = scene.compress({ defaultError: 2e-5 }).clips;
  assert.deepEqual([finer[0].errorBound, finer[1].errorBound], [2e-5, far.errorBound]);
  assert.throws(() => scene.compress({ error: 1e-4 }), { code: "no-solution" });
  assert.throws(() => scene.compress({ error: NaN }), { code: "invalid-argument" });
});

test("a report states the bound of a clip's float tracks", async () => {
  const { clips } = (await Scene.open(golden("medley2.tarsus"))).compress();
  const boundOf = (wanted) => clips.find(({ name }) => name === wanted).trackErrorBound;
  assert.ok(boundOf("sway") >= 1e-3, `the bound is ${boundOf("sway")}`);
  assert.equal(boundOf("spin"), 0);
});

test("faults are errors with the C++ sentence, and leave the module usable", async () => {
  await assert.rejects(Scene.open(new Uint8Array(9), { name: "a.bin" }), {
    code: "unsupported",
    message: /^a\.bin: byte 0/,
  });
  await assert.rejects(Scene.fromFrames([{ ...joints[0], parent: 5 }], []), /parent/);
  await assert.rejects(
    Scene.fromFrames(joints, [{ name: "odd", rate: 30, locals: REST }]),
    /odd|frame/,
  );
  const scene = await Scene.open(golden("characters/mannequin.tarsus"));
  assert.throws(() => scene.compress({ error: -1 }), { code: "invalid-argument" });
  assert.throws(() => scene.compress({ onProgress: () => assert.fail("mine") }), /mine/);
  const map = [{ role: "hips", source: "hipz", target: "hips" }];
  assert.throws(() => scene.retarget(scene, { map }), /did you mean 'hips'/);
  assert.equal(scene.retarget(scene).clips.length, 7);
});
