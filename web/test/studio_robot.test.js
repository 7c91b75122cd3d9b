// The studio's Robot page.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Archive } from "tarsus-motion";
import { Robot } from "tarsus-motion/robots";
import { corpus, inProject, tarsus, withCorpus } from "./files.js";
import { isClay, isGreen, isRed, picture } from "./pixels.js";
import {
  alertOf,
  figure,
  goTo,
  inFolder,
  open,
  press,
  refusesToSave,
  reload,
  saved,
  settled,
  shows,
  studioAt,
  studioWith,
  type,
  typed,
  written,
} from "./studio.js";

const verdictOf = (page, text) => page.locator(".verdict").filter({ hasText: text }).waitFor();
const isFailing = (page, text) =>
  page.locator(".verdict.failed").filter({ hasText: text }).waitFor();
const hasWalked = (page) => page.getByText(/(?<!0\.00) m so far/).waitFor();
const distanceOf = async (page) => parseFloat(await page.locator(".verdict").textContent());
const savedClip = async (page) =>
  (await Archive.open(readFileSync(await saved(page, "Save clip", "walk.tarsus")))).clips[0];

/** A hexapod with short tibias, which its file calls "hexapod" too. */
const preset = (await Robot.open("hexapod")).toml;
const mine = written("mine.toml", preset.replace('tibia = "130mm"', 'tibia = "111mm"'));

test("it walks by the keys, also from a list, and its clip and TOML serve the program", async (context) => {
  const page = await studioAt(context, "#robot?walk.speed=0&walk.ground=hills&size.tibia=150");
  await page.getByText("0.00 m so far").waitFor();
  const standing = await picture(page, "#stage", (shot) => shot.count(isClay) > 1000);
  assert.equal(await figure(page, "feet down").textContent(), "6 of 6");
  await figure(page, "Gait").selectOption("ripple");
  await figure(page, "Gait").focus();
  await page.keyboard.down("w");
  await hasWalked(page);
  await picture(page, "#stage", (shot) => shot.changedFrom(standing) > 300);
  await page.keyboard.up("w");
  assert.equal(await figure(page, "Gait").inputValue(), "ripple");
  assert.ok((await picture(page, "#dock")).count(isGreen) > 500, "the gait is not drawn");

  const toml = await saved(page, "Save TOML", "robot.toml");
  assert.match(readFileSync(toml, "utf8"), /tibia = "150mm"/);
  const clip = await saved(page, "Save clip", "walk.tarsus");
  await page.getByText("The saved clip is verified within 0.02 mm.").waitFor();
  tarsus("robot", "servo", toml, clip, "-o", inFolder("servo.bin"));
  assert.ok(readFileSync(inFolder("servo.bin")).length > 100);
});

test("on steps, the height is above the ground and a saved walk has every contact", async (context) => {
  const page = await studioAt(context, "#robot?walk.ground=steps&walk.speed=300");
  const standing = parseFloat(await figure(page, "body height").textContent());
  // By then it is two steps up, which is 48 mm.
  await page.getByText(/^1\.\d+ m so far/).waitFor({ timeout: 90_000 });
  await press(page, "Pause");
  const height = parseFloat(await figure(page, "body height").textContent());
  assert.ok(Math.abs(height - standing) < 20, `${height} and ${standing}`);

  // A tripod always has three feet down, or more.
  const { contacts, duration } = await savedClip(page);
  for (let frame = 0; frame <= 60 * duration; frame++) {
    const isDown = ({ begin, end }) => begin - 1e-4 <= frame / 60 && frame / 60 <= end + 1e-4;
    assert.ok(contacts.filter(isDown).length >= 3, `at frame ${frame}`);
  }
});

test("a control changes only its own: the walk outlasts a step height, a Reset and a visit", async (context) => {
  const page = await studioAt(context, "#robot?pose.z=10&walk.turn=5&pattern.1=20");
  await page.getByText(/^0\.[1-9]\d m so far/).waitFor();
  await press(page, "Pause");
  const [distance, { duration }] = [await distanceOf(page), await savedClip(page)];
  await type(page, "Step height", 12);
  assert.equal((await savedClip(page)).duration, duration);
  await type(page, "Step height", 200);
  await isFailing(page, "no room");
  await type(page, "Step height", 12);

  await press(page, "Pose");
  await press(page, "Reset");
  assert.equal(await typed(page, "Up"), "0");
  await press(page, "Pattern");
  assert.equal(await typed(page, "beta"), "20");
  await goTo(page, "Clips");
  await goTo(page, "Robot");
  await press(page, "Walk");
  assert.deepEqual([await typed(page, "Turn"), await typed(page, "Step height")], ["5", "12"]);
  await hasWalked(page);
  assert.ok((await distanceOf(page)) >= distance);
});

test("a number that is typed is taken, or the page says why not", async (context) => {
  const page = await studioAt(context, "#robot");
  await type(page, "Roll", 20);
  await verdictOf(page, /room only for a roll of \d+\.\d°/);
  await type(page, "Roll", 0);

  await type(page, "Coxa", 0);
  await type(page, "Femur", 250);
  const toml = readFileSync(await saved(page, "Save TOML", "long.toml"), "utf8");
  assert.match(toml, /coxa = "0mm"/);
  assert.match(toml, /femur = "250mm"/);
  await type(page, "Femur", -1);
  await alertOf(page, "“Femur” must be a number from 0.1 to");
  assert.ok(await refusesToSave(page, "Save TOML", "Femur"));

  await page.close();
  const linked = await studioAt(context, "#robot?size.femur=-1");
  await alertOf(linked, "“Femur” must be");
});

test("the camera fits a robot of a new size", async (context) => {
  const page = await studioAt(context, "#robot?mode=pose");
  const isLeg = (r, g, b) => r > 130 && b > r && b < r + 30 && g > r;
  const reachesAnEdge = (shot) =>
    shot.where(isLeg).some((i) => i < 3 * shot.width || i % shot.width < 3);
  await type(page, "Femur", 400);
  await type(page, "Tibia", 700);
  await settled(page);
  await picture(page, "#stage", (shot) => shot.count(isLeg) > 300 && !reachesAnEdge(shot));
});

test("a pose that fails says why, has no readings, and is mended", async (context) => {
  const page = await studioAt(context, "#robot?mode=pose");
  await verdictOf(page, "Every foot is on its target");
  const { x, y } = (await picture(page, "#stage", (shot) => shot.count(isClay) > 1000)).centreOf(
    isClay,
  );
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 15, y);
  await page.mouse.up();
  await page.waitForURL(/pose\.x=/);
  const angles = await figure(page, "Angles").textContent();
  await reload(page);
  await figure(page, "Angles").filter({ hasText: angles }).waitFor({ state: "attached" });

  const place = async () => (await figure(page, "Up, typed").boundingBox()).y;
  await figure(page, "Up, typed").scrollIntoViewIfNeeded();
  const before = await place();
  await type(page, "Up", -150);
  await isFailing(page, "left_front");
  assert.equal(await place(), before, "the message has moved the controls");
  await goTo(page, "Clips");
  await goTo(page, "Robot");
  await isFailing(page, "left_front");
  await picture(page, "#stage", (shot) => shot.count(isRed) > 100);
  assert.equal(await figure(page, "body height").textContent(), "–");
  assert.doesNotMatch(await figure(page, "Angles").textContent(), /\d/);

  await press(page, "Reset");
  await type(page, "Foot up", -50);
  await isFailing(page, "The foot of left_front is 50 mm under the ground.");
  for (const [label, value] of [
    ["Pitch", 25],
    ["Pitch", -41],
    ["Roll", 33],
    ["Yaw", 100],
    ["Left", 400],
    ["Pitch", 57],
  ]) {
    await type(page, label, value);
    await isFailing(page, /./);
    await press(page, "Move to the nearest pose that works");
    await verdictOf(page, "Every foot is on its target");
  }
  await reload(page);
  await verdictOf(page, "Every foot is on its target");
});

test("angles alone say how it rests", async (context) => {
  const page = await studioAt(context, "#robot?mode=pattern");
  // With its femurs level and its tibias hanging, the body is as high as they are long.
  for (const joint of ["beta", "gamma"]) await type(page, joint, 0);
  await shows(page, "body height", "130 mm");
  await verdictOf(page, "It rests on 6 feet.");
  await type(page, "beta", 80);
  await verdictOf(page, "It rests on its belly.");
  await shows(page, "feet down", "0 of 6");
  await press(page, "Joints");
  assert.equal(await page.getByLabel("beta, typed").count(), 6);
});

test("one's own robot keeps its name, its sizes and its place in the address", async (context) => {
  const page = await studioAt(context);
  await open(page, mine);
  await type(page, "Femur", 90);
  await figure(page, "Sit").check();
  await goTo(page, "Clips");
  await goTo(page, "Robot");
  await figure(page, "Robot").selectOption("octopod");
  await shows(page, "feet down", "of 8");
  await reload(page);
  await figure(page, "Robot").selectOption({ label: "mine.toml" });
  await page.waitForURL(/design=/);

  const isAsLeft = async (one) => {
    await shows(one, "feet down", "of 6");
    assert.equal(await figure(one, "Robot").locator(":checked").textContent(), "mine.toml");
    assert.deepEqual([await typed(one, "Tibia"), await typed(one, "Femur")], ["111", "90"]);
    assert.ok(await figure(one, "Sit").isChecked());
  };
  await isAsLeft(page);
  await page.close();
  await isAsLeft(await studioAt(context, page.url()));
});

test("the program's options for a robot hold in the page", async (context) => {
  const page = await studioWith(context, [mine, "--stance-height", "80mm"], "#robot?mode=pose");
  await shows(page, "body height", /^80 mm/);
  assert.match(readFileSync(await saved(page, "Save TOML", "low.toml"), "utf8"), /height = "80mm"/);

  // A reload does not put the program's file over later work.
  await figure(page, "Robot").selectOption("octopod");
  await reload(page);
  await shows(page, "feet down", "of 8");

  await page.close();
  const slow = await studioWith(context, ["hexapod", "--joint-speed", "20deg/s"]);
  await verdictOf(slow, /manage \d\d? % of that speed/);
});

test("a URDF opens by a drop, with its meshes, and one in millimetres is mended in the page", async (context) => {
  tarsus("robot", "export", "octopod", "-o", inFolder("spider.urdf"));
  const corners = ["0.1 0 0", "-0.1 0.1 0", "-0.1 -0.1 0", "0 0 0.1"];
  const obj = `${corners.map((at) => `v ${at}`).join("\n")}\nf 1 2 4\nf 2 3 4\nf 3 1 4\nf 3 2 1\n`;
  const visual = `<visual><geometry><mesh filename="package://spider/meshes/shell.obj"/></geometry>
    <material name="red"><color rgba="1 0 0 1"/></material></visual>`;
  const urdf = readFileSync(inFolder("spider.urdf"), "utf8").replace("</link>", `${visual}</link>`);
  const page = await studioAt(context);
  await open(page, written("spider.urdf", urdf));
  await page
    .getByText(/meshes cannot be read.*shell\.obj.*Drop it too/)
    .first()
    .waitFor();
  await type(page, "Femur", 90);
  await open(page, inFolder("spider.urdf"), written("shell.obj", obj));
  assert.equal(await typed(page, "Femur"), "90");
  await press(page, "Reset dimensions");
  await hasWalked(page);
  await shows(page, "feet down", "of 8");
  await picture(page, "#stage", (shot) => shot.count(isRed) > 500);

  const inMillimetres = (_, key, numbers) =>
    `${key}="${numbers
      .split(" ")
      .map((x) => 1000 * x)
      .join(" ")}"`;
  const large = urdf
    .replace(visual, "")
    .replace(/(?<!axis )\b(xyz|size|radius|length)="([^"]*)"/g, inMillimetres);
  await open(page, written("large.urdf", large));
  await alertOf(page, "give “Length unit” mm");
  await figure(page, "Length unit").selectOption("mm");
  await hasWalked(page);

  await open(page, written("macro.xacro", urdf.replace("</link>", "</link><xacro:x/>")));
  await alertOf(page, "a xacro file runs code");

  await page.close();
  const served = await studioWith(context, [
    written("near.urdf", urdf.replace(/package.*meshes\//, "")),
  ]);
  await picture(served, "#stage", (shot) => shot.count(isRed) > 500);
});

test("a URDF's own shapes collide, where rods would not", async (context) => {
  const link = (name, x) =>
    `<link name="${name}"><collision><origin xyz="${x} 0 0"/><geometry><sphere radius="0.3"/></geometry></collision></link>`;
  const joint = (name, parent, child, x) =>
    `<joint name="${name}" type="continuous"><parent link="${parent}"/><child link="${child}"/><origin xyz="${x} 0 0"/><axis xyz="0 0 1"/></joint>`;
  const parts = [
    link("a", 0),
    link("b", 0.5),
    link("c", 1),
    joint("shoulder", "a", "b", 0),
    joint("elbow", "b", "c", 1),
  ];
  const page = await studioWith(context, [
    written("balls.urdf", `<robot name="balls">${parts.join("")}</robot>`),
  ]);
  // The balls' centres are 2 cos(elbow / 2) apart, so they touch at 145°.
  await type(page, "elbow", 147);
  await page.getByText("a and c collide.").waitFor();
  await type(page, "elbow", 143);
  await page.getByText("it is held in place").waitFor();
});

test("a humanoid is supported by its soles", withCorpus, async (context) => {
  const page = await studioWith(
    context,
    [corpus("../../robots/g1/g1_29dof_rev_1_0.urdf")],
    "#robot?mode=pose",
  );
  await verdictOf(page, "Every foot is on its target.");
  assert.equal(await figure(page, "Femur").count(), 0, "no one link of it is the femur");
  // Its soles are 17 cm long.
  assert.match(await figure(page, "stability margin").textContent(), /^[4-8]\d mm/);
});

test("legs of two joints are offered only level ground", async (context) => {
  const page = await studioWith(
    context,
    [inProject("examples/robots/planar_quadruped.toml")],
    "#robot?walk.ground=hills",
  );
  await hasWalked(page);
  assert.equal(await page.getByRole("option", { name: "hills" }).count(), 0);
});

test("a robot without legs still has its joints to move, within their limits", async (context) => {
  const limit = '<limit lower="-1" upper="1" effort="1" velocity="1"/>';
  const joint = `<joint name="elbow" type="revolute"><parent link="a"/><child link="b"/><origin xyz="0 0 1"/>${limit}</joint>`;
  const page = await studioWith(context, [
    written("arm.urdf", `<robot name="arm"><link name="a"/><link name="b"/>${joint}</robot>`),
  ]);
  await type(page, "elbow", 57);
  assert.ok(await page.getByRole("alert").isHidden());
  await type(page, "elbow", 90);
  await alertOf(page, "“elbow” must be a number from -57.3 to 57.3°");
});
