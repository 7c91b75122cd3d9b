// The studio's Character and Crowd pages.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { corpus, inProject, withCorpus } from "./files.js";
import { picture } from "./pixels.js";
import {
  alertOf,
  figure,
  goTo,
  json,
  mannequin,
  open,
  press,
  refusesToSave,
  reload,
  saved,
  shows,
  studioAt,
  type,
} from "./studio.js";

/** Few pixels, since the character's time passes only with the frames. */
const SMALL = { viewport: { width: 620, height: 400 } };
const editorOf = (page) => figure(page, "Graph in TOML");
const standsOn = (page, ground) => shows(page, "standing on", ground);

test("keys take it up the stairs and onto the platform, which carries it across", async (context) => {
  const page = await studioAt(context, "#character", SMALL);
  page.setDefaultTimeout(90_000);
  await shows(page, "States", /move.*idle/);
  await page.keyboard.down("w");
  await shows(page, "speed", "1.10 m/s");
  await standsOn(page, "stairs");
  await standsOn(page, "landing");
  // Five steps of 0.17 legs, which are 0.93 m long.
  await shows(page, "height", "0.79 m");
  await standsOn(page, "platform");
  await page.keyboard.up("w");
  await shows(page, "speed", "0.00 m/s");
  const before = await picture(page, "#stage");
  await picture(page, "#stage", (shot) => shot.changedFrom(before) > 1000);
  await standsOn(page, "platform");

  await page.keyboard.press("Space");
  await shows(page, "Transitions", "move → jump when “jump”, with jump = 1");
  await shows(page, "Transitions", /jump → move when “remaining < 0.2”/);
});

test("it steps onto the turntable, and a wall stops it", async (context) => {
  const page = await studioAt(context, "#character", SMALL);
  const steer = (...axes) =>
    page.evaluate(
      (given) => (globalThis.navigator.getGamepads = () => [{ axes: given, buttons: [] }]),
      axes,
    );
  await steer(0.5, -0.15);
  await standsOn(page, "turntable");
  await shows(page, "height", "0.16 m");
  // From there, straight at the side of the first landing.
  await steer(0, -0.5);
  await standsOn(page, "floor");
  await steer(-0.5, -0.2);
  await shows(page, "speed", /^0\.00/);
  await standsOn(page, "floor");

  await steer(0, 0);
  await press(page, "Back to the start");
  await page.keyboard.press("Space");
  await shows(page, "Transitions", "move → jump");
});

test("a gamepad and a finger drive it too, and so does motion matching", async (context) => {
  const page = await studioAt(context, "#character", { ...SMALL, hasTouch: true });
  const setPad = (pad) =>
    page.evaluate((given) => (globalThis.navigator.getGamepads = () => [null, given]), pad);
  await setPad({ axes: [0, 1], buttons: [] });
  await shows(page, "speed", "3.00 m/s");
  await setPad({ axes: [0, 0], buttons: [{ pressed: true }] });
  await shows(page, "Transitions", "move → jump");

  await figure(page, "Moves by").selectOption("matching");
  await figure(page, "Candidates").waitFor();
  await shows(page, "speed", /^0\.0/);
  const { x, y, width } = await figure(page, "Steering stick").boundingBox();
  const touch = await page.context().newCDPSession(page);
  const touchPoints = [{ x: x + width / 2, y: y + width - 2 }];
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints });
  await shows(page, "States", "run");
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await shows(page, "speed", /^0\.0/);
});

test("the graph is edited as it plays, is kept, and serves the program", async (context) => {
  const page = await studioAt(context, "#character", SMALL);
  const text = await editorOf(page).inputValue();
  const line = text.split("\n").findIndex((one) => one.startsWith("clips =")) + 1;
  await editorOf(page).fill(text.replace('"idle"', '"idel"'));
  await page.getByRole("status").getByText(`graph.toml:${line}: no clip is named 'idel'`).waitFor();
  assert.ok(await refusesToSave(page, "Save the graph", "no clip is named"));
  await reload(page);
  await shows(page, "States", "idle");

  const waving = text.replace('"idle"', '{ clip = "wave", at = 0 }');
  await editorOf(page).fill(waving);
  const graph = await saved(page, "Save the graph", "graph.toml");
  assert.equal(readFileSync(graph, "utf8"), waving);
  await shows(page, "States", "wave");
  assert.equal(json("play", mannequin, "--graph", graph, "--seconds", "1").updates, 60);

  await open(page, inProject("examples/characters/knight.toml"));
  await alertOf(page, "Nothing was changed");
  assert.equal(await editorOf(page).inputValue(), waving);

  await goTo(page, "Clips");
  const packed = await saved(page, "Save packed .glb", "packed.glb");
  await goTo(page, "Character");
  await reload(page);
  assert.equal(await editorOf(page).inputValue(), waving);
  await open(page, packed);
  await page.getByText("packed.glb").waitFor();
  await shows(page, "States", "wave");

  await open(page, mannequin, inProject("examples/characters/mannequin.toml"));
  await figure(page, "wave").check();
  await shows(page, "Transitions", "down → wave");
});

test("a graph is suggested from what real clips do", withCorpus, async (context) => {
  const page = await studioAt(context, "#character", SMALL);
  for (const [file, line] of [
    ["Fox.glb", 'clips = ["Survey", "Walk", "Run"]'],
    ["RobotExpressive.glb", 'clips = ["Idle", "Walking", "Running"]'],
    ["m2m_fox.glb", 'clips = ["Idle", "Walk", "Run"]'],
    ["../bvh/cmu_02_01.bvh", 'match = "*"'],
  ]) {
    await open(page, corpus(file));
    await page.getByText(file.split("/").at(-1)).first().waitFor();
    await page.getByText("This graph is playing").waitFor();
    assert.ok((await editorOf(page).inputValue()).includes(line), file);
  }
});

test("Crowd draws more for more characters, times both mixers, and keeps its settings", async (context) => {
  const page = await studioAt(context, "#crowd?count=2");
  await page
    .getByText(/^[\d.]+ ms$/)
    .nth(1)
    .waitFor();
  const isFigure = (r, g, b) =>
    Math.max(r, g, b) > 150 && Math.max(r, g, b) - Math.min(r, g, b) > 50;
  const few = await picture(page, "#stage", (shot) => shot.count(isFigure) > 200);
  await type(page, "Characters", 2.5);
  await alertOf(page, "must be a whole number from 1");
  await type(page, "Characters", 40);
  await shows(page, "characters", "40");
  await picture(page, "#stage", (shot) => shot.count(isFigure) > 2 * few.count(isFigure));
  await press(page, "All jump");

  await figure(page, "Shadows").uncheck();
  await goTo(page, "Clips");
  await goTo(page, "Crowd");
  await shows(page, "characters", "40");
  assert.ok(!(await figure(page, "Shadows").isChecked()));
});

test("turning the crowd's view picks nobody, and a click does", async (context) => {
  const page = await studioAt(context, "#crowd?count=60&shadows=false");
  const { x, y, width, height } = await page.locator("#stage").boundingBox();
  const picked = page.getByText("You picked character");
  const places = Array.from({ length: 40 }, (_, i) => [
    x + width * (0.2 + 0.015 * i),
    y + 0.5 * height,
  ]);
  for (const [across, down] of places.filter((_, i) => i % 4 === 0)) {
    await page.mouse.move(across + 8, down);
    await page.mouse.down();
    await page.mouse.move(across, down);
    await page.mouse.up();
  }
  assert.ok(await picked.isHidden());
  for (const place of places) if (await picked.isHidden()) await page.mouse.click(...place);
  assert.ok(await picked.isVisible());
});
