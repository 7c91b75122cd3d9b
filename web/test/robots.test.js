import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "smol-toml";
import * as robots from "../dist/robots/index.js";
import { goldenRuns } from "./files.js";
import { gaitHash } from "./hashes.js";

const { PoseSolver, Robot, Walker } = robots;
const hexapod = await Robot.open("hexapod");

const footOf = (pose, leg) => [...pose.links.subarray(7 * leg.points.at(-1)).subarray(0, 3)];
const apart = (a, b) => Math.hypot(...a.map((value, i) => value - b[i]));

test("gaits give the native golden hashes", async () => {
  const { gaits } = goldenRuns();
  assert.equal(gaits.length, 6);
  for (const run of gaits) assert.equal(await gaitHash(robots, run), run.hash, run.gait);
});

test("a solved pose has its feet on their targets, and settles where it was", () => {
  const solver = new PoseSolver(hexapod);
  const goal = solver.goal({ shift: [0.02, -0.01, 0.01], rotation: [0.04, 0, 0, 1] });
  assert.equal(solver.solve(goal).outcome, "ok");
  hexapod.legs.forEach((leg, i) => assert.ok(apart(footOf(solver.pose, leg), goal.feet[i]) < 1e-9));
  assert.equal(solver.pose.corners, 6);
  const { margin } = solver.pose;
  const rest = solver.settle([...solver.pose.angles]);
  assert.ok(Math.abs(rest.links[2] - goal.position[2]) < 1e-9);
  assert.ok(Math.abs(rest.margin - margin) < 1e-9);
});

test("a pose that fails names its leg, keeps the last one, and has a nearest that works", () => {
  const solver = new PoseSolver(hexapod);
  const before = [...solver.pose.links];
  const goal = solver.goal({ shift: [0, 0, -0.3] });
  const verdict = solver.solve(goal);
  assert.equal(verdict.solved, false);
  assert.match(verdict.explanation, new RegExp(hexapod.legs[verdict.leg].name));
  assert.deepEqual([...solver.pose.links], before);
  assert.ok(solver.solve(solver.nearest(goal)).solved);
});

test("a robot's own TOML describes it again, and faults come with their path", async () => {
  const design = parse(hexapod.toml);
  assert.equal((await Robot.open(design)).toml, hexapod.toml);
  design.leg[2].femur = "80 mn";
  await assert.rejects(Robot.open(design), { message: /^robot\.leg\[2\]\.femur: / });
  await assert.rejects(Robot.open("hexapd"), { message: /did you mean 'hexapod'/i });
});

test("links hang from each other as in URDF", async () => {
  const links = [
    { name: "base", parent: -1 },
    { name: "arm", parent: 0, position: [1, 0, 0], joint: { name: "turn", kind: "revolute" } },
    { name: "tip", parent: 1, position: [2, 0, 0] },
  ];
  const pose = new PoseSolver(await Robot.open({ links })).placeLinks([Math.PI / 2], [0, 0, 5]);
  assert.ok(apart([...pose.links.subarray(14, 17)], [1, 2, 5]) < 1e-12);
  await assert.rejects(Robot.open({ links: [links[0], links[2]] }), { code: "bad-input" });
});

test("wrong arguments, and a terrain that throws, leave a walker usable", () => {
  assert.throws(() => new Walker(hexapod, { gait: "gallop" }), /no gait is named 'gallop'/);
  assert.throws(() => new PoseSolver(hexapod).settle([0, 0]), /needs 18 finite angles/);
  let broken = false;
  const walker = new Walker(hexapod, { ground: () => (broken ? assert.fail("mine") : 0) });
  assert.throws(() => walker.setGait({ name: "odd", duty: 0.7, phases: [0] }), /phases/);
  assert.throws(() => walker.tick(0.02, { forward: 0.1 }), /a command and then seconds/);
  assert.throws(() => walker.tick({ speed: 0.1 }, 0.02), /named 'speed'; there are 'forward'/);
  assert.throws(() => walker.tick({ forward: "10cm/s" }, 0.02), /'forward' must be a number/);
  assert.throws(() => new Walker("hexapod"), /needs a Robot/);
  assert.throws(() => walker.tick({ forward: 0.1 }), /a command and then seconds/);
  for (let i = 0; i < 50; i++) walker.tick({ forward: 0.1, height: NaN }, 0.02);
  assert.equal(walker.distance, 0);
  broken = true;
  assert.throws(() => {
    for (let i = 0; i < 50; i++) walker.tick({ forward: 0.1 }, 0.02);
  }, /mine/);
  broken = false;
  for (let i = 0; i < 500; i++) walker.tick({ forward: 0.1 }, 0.02);
  assert.ok(Math.abs(walker.pose.body[0] - 1) < 0.1, `it is at ${walker.pose.body[0]}`);
});

test("a walker takes sensors and an offset of the body", async () => {
  const walker = new Walker(await Robot.open("hexapod"));
  const contacts = Array(6).fill(true);
  for (let i = 0; i < 200; i++) walker.tick({ yaw: 0.1, shift: [0.01, 0, 0] }, 0.02, { contacts });
  const { body } = walker.pose;
  assert.ok(Math.hypot(body[0] - 0.01, body[5] - Math.sin(0.05)) < 1e-6);
  // With its nose down, it believes that its front feet stand lower.
  assert.ok(walker.tick({}, 0.02, { tilt: [0, 0.1] }).feet[2] < -1e-3);
  assert.throws(() => walker.tick({}, 0.02, { contacts: [1, 0] }), /each of the 6 legs/);
});
