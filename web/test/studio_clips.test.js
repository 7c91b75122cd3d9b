// The studio's Clips page, and the files that it opens.

import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { parse } from "smol-toml";
import { corpus, tarsus, withCorpus } from "./files.js";
import { isClay, isGreen, isRed, isSource, picture } from "./pixels.js";
import {
  alertOf,
  converted,
  dropOn,
  figure,
  goTo,
  inFolder,
  json,
  mannequin,
  open,
  press,
  redMannequin,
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

const walkBvh = converted("walk.bvh", "--clip", "walk");
const runBvh = converted("run.bvh", "--clip", "run");

function compressedAt(path, ...words) {
  const report = json("compress", path, ...words, "-o", inFolder("native.tarsus"));
  return { report, bytes: readFileSync(inFolder("native.tarsus")) };
}

const savedArchive = async (page) => readFileSync(await saved(page, "Save .tarsus", "page.tarsus"));
const ontoRig = (page, path) => page.getByText("Onto a rig…").locator("input").setInputFiles(path);

test("Clips opens on a moving figure, and saves the archive that the program would", async (context) => {
  const page = await studioAt(context);
  await page.getByText("19 joints, 7 clips").waitFor();
  const first = await picture(page, "#stage", (shot) => shot.count(isClay) > 500);
  assert.ok(first.count(isSource) > 50, "the source's skeleton is not drawn");
  await picture(page, "#stage", (shot) => shot.changedFrom(first) > 300);
  assert.ok((await picture(page, "#dock")).count(isGreen) > 1000, "no contacts are drawn");

  await open(page, walkBvh);
  await page.getByText("19 joints, 1 clip").waitFor();
  await type(page, "Error", 3);
  const { report, bytes } = compressedAt(walkBvh, "--error", "3mm");
  const [clip] = report.clips;
  await shows(page, "clip's error", `${Number(clip.max_error_mm.toPrecision(3))} mm`);
  const worstJoint = await page.locator(".measured > :last-child").first().textContent();
  assert.ok(Math.abs(parseFloat(worstJoint) - clip.max_error_mm) < 0.002, worstJoint);
  assert.deepEqual(await savedArchive(page), bytes);

  await figure(page, "Frame").fill("15");
  await page.getByText("0.50 / 1.00 s").waitFor();
});

test("a save has the settings that are shown, or is refused", async (context) => {
  const page = await studioAt(context);
  await open(page, walkBvh);
  await type(page, "Error", 5);
  await page.getByText("verified within 5 mm").waitFor();
  await figure(page, "Error, typed").fill("0.1");
  assert.deepEqual(await savedArchive(page), compressedAt(walkBvh, "--error", "0.1mm").bytes);

  await figure(page, "Error, typed").fill("0");
  assert.ok(await refusesToSave(page, "Save .tarsus", "must be a number from 0.0001"));
  await figure(page, "Error, typed").fill("0.0001");
  assert.ok(await refusesToSave(page, "Save .tarsus", "single precision"));
  assert.equal(await figure(page, "archive").textContent(), "–");
});

test("a map is saved and used as it is shown, and opens again", async (context) => {
  const page = await studioAt(context);
  await open(page, walkBvh);
  await ontoRig(page, mannequin);
  await page.getByText("walk on mannequin.tarsus").waitFor();
  const [shin, shoulder] = ["left_shin", "left_shoulder"].map(
    (role) => (side) => figure(page, `${role} of the ${side}`),
  );
  assert.equal(await shin("target").inputValue(), "shin.L");
  assert.equal(await shoulder("target").inputValue(), "");

  await shin("target").selectOption("");
  assert.ok(await refusesToSave(page, "Save .tarsus", "need at least the hips"));
  await shin("target").selectOption("shin.L");
  for (const side of ["source", "target"])
    await figure(page, `left_toe of the ${side}`).selectOption("");
  for (const side of ["source", "target"]) await shoulder(side).selectOption("toe.L");
  const odd = parse(readFileSync(await saved(page, "Save the map", "odd.toml"), "utf8"));
  assert.deepEqual([odd.left_shoulder, odd.left_toe], [["toe.L", "toe.L"], undefined]);

  for (const side of ["source", "target"]) await shoulder(side).selectOption("");
  const [edited, map] = [await savedArchive(page), await saved(page, "Save the map", "map.toml")];
  tarsus("retarget", walkBvh, "--to", mannequin, "--map", map, "-o", inFolder("onto.tarsus"));
  assert.deepEqual(edited, readFileSync(inFolder("onto.tarsus")));

  await press(page, "Reset the map");
  assert.notDeepEqual(await savedArchive(page), edited);
  await open(page, map);
  assert.match(page.url(), /#clips/);
  assert.equal(await figure(page, "left_toe of the source").inputValue(), "");
  assert.deepEqual(await savedArchive(page), edited);

  await goTo(page, "Robot");
  await goTo(page, "Clips");
  await goTo(page, "Clips");
  await reload(page);
  assert.deepEqual(await savedArchive(page), edited);
  assert.equal(json("inspect", await saved(page, "Save .glb", "b.glb")).clips.length, 1);
});

test("an archive is shown and saved as it is, until its error is changed", async (context) => {
  const original = readFileSync(mannequin);
  const page = await studioAt(context, "#clips?error=3");
  const asOpened = page.getByText("This is the archive as it was opened");
  await page.getByText("verified within 3 mm").waitFor();

  await open(page, mannequin);
  await asOpened.waitFor();
  await shows(page, "archive", `${Number((original.length / 1000).toPrecision(3))} kB`);
  assert.equal(await figure(page, "clip's error").textContent(), "–");
  for (const { name, bytes } of json("inspect", mannequin).clips) {
    const row = figure(page, "Clips").getByRole("row", { name: new RegExp(`^${name} `) });
    assert.equal(await row.getByRole("cell").nth(1).textContent(), bytes.toLocaleString("en"));
  }
  await figure(page, "Clip").selectOption("run");
  const first = await picture(page, "#stage", (shot) => shot.count(isClay) > 500);
  await picture(page, "#stage", (shot) => shot.changedFrom(first) > 300);
  assert.deepEqual(await savedArchive(page), original);

  await type(page, "Error", 5);
  await page.getByText(/Compressed again.*verified within 5 mm/).waitFor();
  assert.ok((await savedArchive(page)).length < original.length);

  await press(page, "Reset the error");
  await asOpened.waitFor();
  assert.deepEqual(await savedArchive(page), original);
});

test("a rig in centimetres gets the finest bound that floats hold, until its unit is chosen", async (context) => {
  const path = converted("cm.glb", "--clip", "run", "--scale", "100");
  const { report, bytes } = compressedAt(path);
  assert.ok(report.error_mm > 0.1);
  const page = await studioAt(context);
  await open(page, path);
  await page
    .getByText(`within ${report.error_mm} mm, the finest that single precision holds`)
    .waitFor();
  assert.equal(await typed(page, "Error"), String(report.error_mm));
  assert.ok(await page.getByRole("alert").isHidden());
  assert.deepEqual(await savedArchive(page), bytes);

  await figure(page, "Unit").selectOption("cm");
  assert.deepEqual(await savedArchive(page), compressedAt(path, "--unit", "cm").bytes);
  await page.close();
  const served = await studioWith(context, [path, "--unit", "cm"]);
  assert.equal(await figure(served, "Unit").inputValue(), "cm");
});

test("a character has its own texture on every page, and in a packed GLB", async (context) => {
  const page = await studioAt(context, "#clips");
  await open(page, ...redMannequin("red.gltf"));
  const isRedEnough = (shot) => shot.count(isRed) > 150;
  await picture(page, "#stage", isRedEnough);
  await type(page, "Error", 2);
  const packed = await saved(page, "Save packed .glb", "packed.glb");
  await page.getByText("every vertex within 2 mm").waitFor();
  assert.ok(readFileSync(packed).includes("TARSUS_motion"));
  assert.equal(json("inspect", packed).clips.length, 7);

  await open(page, packed);
  for (const name of ["Clips", "Character", "Crowd"]) {
    await goTo(page, name);
    await page.getByText("packed.glb", { exact: true }).waitFor();
    await picture(page, "#stage", isRedEnough);
  }
});

test("several files or a folder are one character, and a drop goes where it makes sense", async (context) => {
  const page = await studioAt(context, "#robot");
  await open(page, walkBvh, runBvh);
  await page.getByText("19 joints, 2 clips").waitFor();
  assert.equal(await figure(page, "Unit").locator(":checked").textContent(), "as it is read");

  const [gltf, png] = redMannequin("hero.gltf", "--clip", "hop");
  mkdirSync(inFolder("hero/textures"), { recursive: true });
  cpSync(gltf, inFolder("hero/hero.gltf"));
  cpSync(png, inFolder("hero/textures/red.png"));
  converted("hero/walk.glb", "--clip", "walk", "--no-meshes");
  written("hero/readme.txt", "Thank you for downloading.");
  await page.locator("#folder").setInputFiles(inFolder("hero"));
  await page.getByText("hero", { exact: true }).waitFor();
  await page.getByText("19 joints, 2 clips").waitFor();
  await picture(page, "#stage", (shot) => shot.count(isRed) > 150);

  await dropOn(page.locator("#stage"), runBvh);
  await page.getByText("19 joints, 3 clips").waitFor();
  await page.getByText("hero", { exact: true }).waitFor();

  await dropOn(page.getByText("Onto a rig…"), mannequin);
  await page.getByText("hero on mannequin.tarsus").waitFor();
  await dropOn(page.locator("#stage"), runBvh);
  await page.getByText("run on mannequin.tarsus").waitFor();
  await press(page, "Remove");
  await dropOn(page.locator("#stage"), converted("still.glb", "--no-other-clips"));
  await page.getByText("run on still.glb").waitFor();
});

test(
  "FBX, VRM and COLLADA open by a drop, and ufbx is downloaded only then",
  withCorpus,
  async (context) => {
    const page = await studioAt(context);
    const download = page
      .context()
      .waitForEvent("request", (request) => /fbx.*\.wasm$/.test(request.url()));
    await open(page, corpus("../fbx/pab_walk.fbx"));
    await download;
    await open(page, corpus("../vrm/Godette.vrm"));
    await page.getByText("pab_walk on Godette.vrm").waitFor();
    const isHerHair = (r, g, b) => b > 150 && b > g + 25 && g > r + 40;
    await figure(page, "Show source").uncheck();
    await picture(page, "#stage", (shot) => shot.count(isHerHair) > 200);

    const matrix = (x) => `1 0 0 ${x} 0 1 0 0 0 0 1 0 0 0 0 1`;
    const source = (id, kind, values, count, stride) =>
      `<source id="${id}"><float_array id="${id}a" count="${count * stride}">${values}</float_array><technique_common>
     <accessor source="#${id}a" count="${count}" stride="${stride}"><param type="${kind}"/></accessor></technique_common></source>`;
    const dae = `<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><library_animations><animation>
    ${source("t", "float", "0 1", 2, 1)}${source("m", "float4x4", `${matrix(0)} ${matrix(1)}`, 2, 16)}
    <sampler id="s"><input semantic="INPUT" source="#t"/><input semantic="OUTPUT" source="#m"/></sampler>
    <channel source="#s" target="j/m"/></animation></library_animations><library_visual_scenes><visual_scene id="v">
    <node id="j" name="j" type="JOINT"><matrix sid="m">${matrix(0)}</matrix></node></visual_scene></library_visual_scenes>
    <scene><instance_visual_scene url="#v"/></scene></COLLADA>`;
    await press(page, "Remove");
    await open(page, written("slide.dae", dae));
    await page.getByText("/ 1.00 s").waitFor();
    await page.getByText("slide.dae", { exact: true }).waitFor();
  },
);

test("the camera follows a part that moves away from the rest", async (context) => {
  const frames = Array.from({ length: 31 }, (_, i) => `0 0 0 0 ${100 + 30 * i} 0`).join("\n");
  const joint = "OFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition";
  const bvh = `HIERARCHY\nROOT base\n{\n${joint}\nJOINT head\n{\n${joint}\nEnd Site\n{\nOFFSET 0 20 0\n}\n}\n}
MOTION\nFrames: 31\nFrame Time: 0.1\n${frames}\n`;
  const page = await studioAt(context);
  await open(page, written("rising.bvh", bvh));
  await figure(page, "Frame").fill("30");
  // Its ends are ten times as far apart by now, and both are in view.
  await picture(page, "#stage", (shot) => {
    const isBone = (r, g, b, i) =>
      isSource(r, g, b) && Math.abs(((i / 4) % shot.width) - shot.width / 2) < 9;
    const rows = shot.where(isBone).map((i) => Math.floor(i / shot.width));
    return rows[0] > 2 && rows.at(-1) - rows[0] > shot.height / 2 && rows.at(-1) < shot.height - 2;
  });
});

test("a bad file says what to do in the page's terms, and leaves the work as it was", async (context) => {
  const page = await studioAt(context, "", { viewport: { width: 390, height: 700 } });
  await open(page, walkBvh);
  const text = readFileSync(walkBvh, "utf8");
  const leg = '[[leg]]\nmount = [0, 0, 0]\nfemur = "long"\n';
  const lone = JSON.parse(readFileSync(converted("lone.gltf"), "utf8"));
  lone.buffers[0].uri = "lone.bin";
  for (const [name, content, message] of [
    ["cut.bvh", text.replace("OFFSET", "OFSET"), "cut.bvh:"],
    ["robot.toml", "[[leg]\n", "robot.toml:1: this is not TOML"],
    ["robot.toml", leg, "robot.toml:3:"],
    ["map.toml", 'hips = ["a", "b"]', "Choose its rig with “Onto a rig…”"],
    ["notes.txt", "Dear diary", "The studio opens glTF"],
    ["scene.blend", "BLENDER", "Export glTF or FBX"],
    ["hip.stl", "solid", "together with their model or robot"],
    ["lone.gltf", JSON.stringify(lone), /lone\.bin.*Drop it too/],
    ["photo.png", "not a picture", "Save the picture as PNG or JPEG"],
  ]) {
    await open(page, written(name, content));
    await alertOf(page, message);
    assert.doesNotMatch(await page.getByRole("alert").textContent(), /`|--/);
    assert.ok(await page.getByText("walk.bvh", { exact: true }).isVisible(), name);
  }

  const markup = "<img src=x>";
  await open(page, written(`${markup}.bvh`, text.replace("toe.L", "<img/src=x>")));
  await page.locator(".scrolling").getByText("<img/src=x>").waitFor({ state: "attached" });
  assert.equal(await page.locator("main img").count(), 0);
  assert.ok(await page.getByRole("alert").isHidden());
  await picture(page, "#stage", (shot) => shot.count(isClay) > 300);
});

test(
  "a clip goes onto a robot beside its source, with what the program verified",
  withCorpus,
  async (context) => {
    const [clip, g1] = [
      corpus("../bvh/accad_C03_Run.bvh"),
      corpus("../../robots/g1/g1_29dof_rev_1_0.urdf"),
    ];
    const page = await studioWith(context, [g1]);
    page.setDefaultTimeout(90_000);
    await open(page, clip);
    await press(page, "Onto the open robot");
    await figure(page, "Verified").waitFor();
    await settled(page);
    await picture(page, "#stage", (shot) => shot.count(isGreen) > 50);

    const [native] = json("retarget", clip, "--to", g1, "-o", inFolder("native.csv")).robot_clips;
    const speed = figure(page, "Verified").getByRole("row", { name: "of its top speed" });
    assert.equal(
      await speed.getByRole("cell").first().textContent(),
      `${Math.round(100 * native.speed.value)} %`,
    );
    const rows = (path) =>
      readFileSync(path, "utf8")
        .trim()
        .split("\n")
        .map((row) => row.split(","));
    const [ours, theirs] = [
      rows(await saved(page, "Save .csv", "page.csv")),
      rows(inFolder("native.csv")),
    ];
    assert.deepEqual([ours[0], ours.length], [theirs[0], theirs.length]);
    const gaps = ours
      .slice(1)
      .flatMap((row, i) => row.map((cell, j) => Math.abs(cell - theirs[i + 1][j])));
    assert.ok(Math.max(...gaps) < 1e-3, `${Math.max(...gaps)}`);
  },
);

test("a file that the program cannot read stops it before it serves", () => {
  assert.throws(() => tarsus("studio", written("empty.glb", "")), /empty\.glb: the file is empty/);
});
