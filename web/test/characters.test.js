// A character's commands that the golden run does not give, judged by plain geometry.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Archive, Character, Crowd, Graph, Pose } from "tarsus-motion";
import { golden } from "./files.js";

const archive = await Archive.open(golden("characters/mannequin.tarsus"));
const state = [{ clip: "idle", windows: { hit: [0.1, 1] } }, { clip: "walk" }];
const graph = new Graph(archive, { state, feet: {} });
const near = (value, expected, within = 1e-4) =>
  assert.ok(Math.abs(value - expected) < within, `${value} is not ${expected}`);

test("a stage changes the pose, and its state rolls back", () => {
  const hero = new Character(graph);
  const standing = hero.matrices[13];
  hero.addStage({
    name: "lift",
    stateBytes: 8,
    run(pose, frame) {
      frame.state.setFloat64(0, frame.state.getFloat64(0) + frame.seconds);
      const locals = pose.toLocals();
      locals[1] += frame.state.getFloat64(0);
      pose.fromLocals(locals);
    },
  });
  hero.update(0.25);
  const saved = hero.save();
  hero.update(3);
  hero.restore(saved);
  hero.update(0.5);
  near(hero.pose.toLocals()[1], standing + 0.75, 0.01);

  hero.addStage({ name: "again", run: () => hero.update(0) });
  assert.throws(() => hero.update(0.1), /during the character's update/);
  assert.throws(() => hero.addStage({ name: "late", befor: "feet", run() {} }), /'before'/);
});

test("a ragdoll's pose shows first", () => {
  const hero = new Character(graph);
  const waving = new Pose(archive).sample("wave", 0.3).toModelSpace();
  hero.figure.fadeFrom(new Pose(archive).fromModelSpace(waving));
  hero.update(1e-4);
  waving.forEach((value, i) => near(hero.matrices[i], value, 1e-3));
  assert.throws(() => new Pose(archive).fromLocals([1, 2]), /takes 190 numbers/);
});

test("windows close on a rollback and a reload, and the trace says why", () => {
  assert.match(graph.warnings[0], /graph.state\[1\].*'walk' is unreachable/);
  const hero = new Character(graph);
  const heard = [];
  hero.onEvent = (name) => heard.push(name);
  const saved = hero.save();
  hero.update(0.5);
  hero.restore(saved);
  hero.update(0.5);
  hero.reload(new Graph(archive, { state: { clip: "2:run" } }, { clips: [archive] }));
  assert.deepEqual(heard, ["hit_on", "hit_off", "hit_on", "hit_off"]);
  hero.figure.enter("2:run").play("1:wave", { slot: "arm.R" });
  assert.equal(hero.figure.playing("arm.R"), "1:wave");
  assert.equal(hero.figure.explain().transitions[0].byCode, true);
  assert.match(String(hero.figure), /Slot 'arm.R' plays '1:wave'/);
  assert.throws(() => hero.figure.play("1:wave", { fadein: 1 }), /'fadeIn'/);
});

test("a crowd with stages stands as a character does on moving ground", () => {
  const ground = (x, y, z, normal, { velocity }) => {
    velocity.z = 2;
    return x > 0.05 ? 0.1 : 0;
  };
  const hero = Object.assign(new Character(graph), { ground });
  const levels = [{ distance: 50, skips: ["feet"] }];
  const crowd = Object.assign(new Crowd(graph, { capacity: 2, stages: true, levels }), { ground });
  const [close, far] = [crowd.add(), crowd.add().place(0, 0, 100)];
  for (let frame = 0; frame <= 60; frame++) {
    hero.update(1 / 60);
    crowd.update(1 / 60);
  }
  near(hero.figure.z, 2);
  near(far.z, 102);
  assert.deepEqual(close.save(), hero.save());
  const size = 12 * crowd.paletteSize;
  assert.notDeepEqual(crowd.palettes.slice(0, size), crowd.palettes.slice(size));
  const bare = new Crowd(graph, { capacity: 1 }).add();
  assert.throws(() => bare.pin("hand.R", { x: 0, y: 1, z: 0 }), /runs no stages/);
});
