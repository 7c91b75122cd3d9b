import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { compress, convert, retarget, Scene } from "../dist/compressor/index.js";
import { Archive, Pose } from "../dist/runtime/index.js";
import { compressed, corpus, golden, tarsus, withCorpus } from "./files.js";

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

const camel = (value) => {
  if (Array.isArray(value)) return value.map(camel);
  if (typeof value !== "object") return value;
  const key = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(value).map(([name, v]) => [key(name), camel(v)]));
};

test("each job has the options, the report and the bytes that the program has", async () => {
  const input = golden("characters/mannequin.tarsus");
  const folder = mkdtempSync(join(tmpdir(), "tarsus-"));
  const cases = [
    [
      compress,
      { inputs: [input], clips: ["walk"], clipErrors: { walk: "1mm" }, rate: 20, meshes: false },
      "a.tarsus",
      "--clips walk --clip-errors walk=1mm --rate 20 --no-meshes",
    ],
    [convert, { inputs: [input], clips: ["run"], to: 0.5 }, "a.bvh", "--clips run --to 0.5"],
    [retarget, { input, to: input, clips: ["run"] }, "a.glb", `--to ${input} --clips run`],
  ];
  for (const [job, options, name, flags] of cases) {
    const output = join(folder, name);
    const { report, written } = await job({ [input]: readFileSync(input) }, { ...options, output });
    const printed = tarsus(job.name, input, "-o", output, ...flags.split(" "), "--json");
    // Only the program retargets onto robots.
    const { robotClips = [], ...shared } = camel(JSON.parse(printed));
    assert.deepEqual([report, robotClips], [shared, []]);
    assert.deepEqual(written, { [output]: new Uint8Array(readFileSync(output)) });
  }
  rmSync(folder, { recursive: true });
});

test("a .gltf file finds its buffer among the files beside it", async () => {
  const still = { name: "still", rate: 10, locals: [REST, REST].flat() };
  const { files } = (await Scene.fromFrames(joints, [still])).save("a.gltf");
  const json = JSON.parse(Buffer.from(files["a.gltf"]));
  const buffer = Buffer.from(json.buffers[0].uri.split(",")[1], "base64");
  json.buffers[0].uri = "data/a.bin";
  const open = (options) =>
    Scene.open(Buffer.from(JSON.stringify(json)), { name: "in/a.gltf", ...options });
  assert.equal((await open({ files: { "data/a.bin": buffer } })).clips[0].name, "still");
  await assert.rejects(open(), /in\/data\/a.bin: cannot read/);
  json.buffers[0].uri = "../a.bin";
  await assert.rejects(open(), /give 'allowOutsideFiles'/);
});

test("a wrong option is named as JavaScript spells it", async () => {
  const scene = await Scene.fromFrames(joints, []);
  assert.throws(() => scene.compress({ trackError: -1 }), /'trackError' must be more than 0/);
  assert.throws(() => scene.compress({ track_error: 1 }), /did you mean 'trackError'/);
});

test("what another face takes is refused here, not ignored or misread", async () => {
  const locals = [REST, REST, REST, REST].flat();
  const scene = await Scene.fromFrames(joints, [{ name: "still", rate: 10, locals }]);
  const archive = await Archive.open(scene.compress().archive);
  assert.throws(() => scene.compress(0.001), /compress takes options/);
  assert.throws(() => scene.retarget(archive), /the rig must be a Scene/);
  assert.throws(() => scene.matchJoints(Promise.resolve(scene)), /await it first/);
  const files = { "takes/a.glb": scene.toGlb(), "takes/b.dae": new Uint8Array(9) };
  await assert.rejects(
    compress(files, { inputs: ["takes"], output: "all.tarsus" }),
    /takes.b.dae: this format needs the tarsus program/,
  );
});

test(
  "FBX gives the program's bytes, whatever its name, and a cut one an error",
  withCorpus,
  async () => {
    const folder = mkdtempSync(join(tmpdir(), "tarsus-"));
    for (const name of [
      "maya_game_sausage_7500_binary_deform",
      "maya_anim_layers_over_acc_orders_7500_binary",
      "maya_dual_quaternion_7500_ascii",
    ]) {
      const path = corpus(`../fbx-features/${name}.fbx`);
      const bytes = readFileSync(path);
      tarsus("compress", path, "-o", join(folder, "a.tarsus"));
      const expected = new Uint8Array(readFileSync(join(folder, "a.tarsus")));
      assert.deepEqual((await Scene.open(bytes)).compress().archive, expected);
      const job = { inputs: ["takes"], output: "a.tarsus" };
      assert.deepEqual(
        (await compress({ "takes/a.fbx": bytes }, job)).written["a.tarsus"],
        expected,
      );
      await assert.rejects(Scene.open(bytes.subarray(0, 9000), { name: "cut.fbx" }), /cut.fbx: /);
    }
    rmSync(folder, { recursive: true });
  },
);
