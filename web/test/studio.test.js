// Every page of the studio, served by the program, in Chromium.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchBrowser, startStudio, visit } from "./browser.js";
import { corpus, golden, tarsus, withCorpus } from "./files.js";
import { isClay, isGreen, isRed, isSource, picture } from "./pixels.js";

const folder = mkdtempSync(join(tmpdir(), "tarsus-studio-"));
const inFolder = (name) => join(folder, name);
const [browser, studio] = await Promise.all([launchBrowser(), startStudio()]);
after(async () => {
  await browser.close();
  studio.stop();
  rmSync(folder, { recursive: true });
});

const json = (...words) => JSON.parse(tarsus(...words, "--json"));
const drop = (page, name, text) =>
  page.locator("#file").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
const alertOf = (page, text) => page.getByRole("alert").filter({ hasText: text }).waitFor();
const figure = (page, name) => page.getByLabel(name, { exact: true });

async function type(page, label, value) {
  await page.getByLabel(`${label}, typed`).fill(String(value));
  await page.keyboard.press("Enter");
}

async function saved(page, button, name) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: button }).click(),
  ]);
  await download.saveAs(inFolder(name));
  return inFolder(name);
}

const walkBvh = inFolder("walk.bvh");
tarsus("convert", golden("characters/mannequin.tarsus"), "--clip", "walk", "-o", walkBvh);

test("Clips opens on a moving figure, and saves the archive that the program would", async (context) => {
  const page = await visit(context, browser, studio.url);
  await page.getByText("19 joints, 7 clips").waitFor();
  const first = await picture(page, "#stage", (shot) => shot.count(isClay) > 500);
  assert.ok(first.count(isSource) > 50, "the source's skeleton is not drawn");
  await picture(page, "#stage", (shot) => shot.changedFrom(first) > 300);
  assert.ok((await picture(page, "#dock")).count(isGreen) > 1000, "no contacts are drawn");

  await page.locator("#file").setInputFiles(walkBvh);
  await page.getByText("19 joints, 1 clip").waitFor();
  await type(page, "Error", 3);
  const [report] = json(
    "compress",
    walkBvh,
    "--error",
    "3mm",
    "-o",
    inFolder("native.tarsus"),
  ).clips;
  await figure(page, "clip's error")
    .filter({ hasText: `${Number(report.max_error_mm.toPrecision(3))} mm` })
    .waitFor();
  const worstJoint = await page.locator(".scrolling .field > :last-child").first().textContent();
  assert.ok(
    Math.abs(worstJoint - report.max_error_mm) < 0.002,
    `the worst joint has ${worstJoint}`,
  );
  const archive = await saved(page, "Save .tarsus", "page.tarsus");
  assert.deepEqual(readFileSync(archive), readFileSync(inFolder("native.tarsus")));

  await figure(page, "Frame").fill("15");
  await page.getByText("0.50 / 1.00 s").waitFor();

  await page
    .getByText("Onto a rig…")
    .locator("input")
    .setInputFiles(golden("characters/mannequin.tarsus"));
  await page.getByText("walk on mannequin.tarsus").waitFor();
  assert.equal(await figure(page, "left_shin of the target").inputValue(), "shin.L");
  const map = await saved(page, "Save the map", "map.toml");
  tarsus(
    "retarget",
    walkBvh,
    "--to",
    golden("characters/mannequin.tarsus"),
    "--map",
    map,
    "-o",
    inFolder("a.glb"),
  );
  assert.equal(json("inspect", await saved(page, "Save .glb", "b.glb")).clips.length, 1);
  await figure(page, "left_shin of the target").selectOption("");
  await alertOf(page, "need at least the hips");
});

test("an archive is shown and saved as it is, until its error is changed", async (context) => {
  const path = golden("characters/mannequin.tarsus");
  const original = readFileSync(path);
  const page = await visit(context, browser, `${studio.url}#clips?error=3`);
  const savedBytes = async () => readFileSync(await saved(page, "Save .tarsus", "again.tarsus"));
  const asOpened = page.getByText("This is the archive as it was opened");
  await page.getByText("verified within 3 mm").waitFor();

  await page.locator("#file").setInputFiles(path);
  await asOpened.waitFor();
  const size = `${Number((original.length / 1000).toPrecision(3))} kB`;
  assert.equal(await figure(page, "archive").textContent(), size);
  assert.equal(await figure(page, "clip's error").textContent(), "–");
  await figure(page, "Clip").selectOption("run");
  const first = await picture(page, "#stage", (shot) => shot.count(isClay) > 500);
  await picture(page, "#stage", (shot) => shot.changedFrom(first) > 300);
  assert.deepEqual(await savedBytes(), original);

  await type(page, "Error", 5);
  await page.getByText(/Compressed again.*verified within 5 mm/).waitFor();
  assert.ok((await savedBytes()).length < original.length);

  await page.getByRole("button", { name: "Reset the error" }).click();
  await asOpened.waitFor();
  assert.deepEqual(await savedBytes(), original);
});

test("a rig in centimetres opens, with the finest bound that floats hold", async (context) => {
  const [path, native] = [inFolder("cm.glb"), inFolder("cm.tarsus")];
  tarsus(
    "convert",
    golden("characters/mannequin.tarsus"),
    "--clip",
    "run",
    "--scale",
    "100",
    "-o",
    path,
  );
  const bound = json("compress", path, "-o", native).error_mm;
  assert.ok(bound > 0.1);
  const page = await visit(context, browser, studio.url);
  await page.locator("#file").setInputFiles(path);
  await page.getByText(`within ${bound} mm, the finest that single precision holds`).waitFor();
  assert.equal(await page.getByLabel("Error, typed").inputValue(), String(bound));
  assert.ok(await page.getByRole("alert").isHidden());
  assert.deepEqual(
    readFileSync(await saved(page, "Save .tarsus", "cm2.tarsus")),
    readFileSync(native),
  );

  await type(page, "Error", 0.1);
  await alertOf(page, "single precision");
});

test(
  "a page downloads ufbx only when an FBX file is dropped on it",
  withCorpus,
  async (context) => {
    const page = await visit(context, browser, studio.url);
    await picture(page, "#stage", (shot) => shot.count(isClay) > 300);
    const download = page
      .context()
      .waitForEvent("request", (request) => /fbx.*\.wasm$/.test(request.url()));
    await drop(page, "trex.fbx", readFileSync(corpus("../fbx/quaternius_trex.fbx")));
    await download;
    await page.getByText("Armature|TRex_Run").first().waitFor({ state: "attached" });
    await picture(page, "#stage", (shot) => shot.count(isClay) > 300);
  },
);

test("a bad file shows its message and leaves the page working; names stay text", async (context) => {
  const page = await visit(context, browser, studio.url, { viewport: { width: 390, height: 700 } });
  const text = readFileSync(walkBvh, "utf8");
  await drop(page, "cut.bvh", text.replace("OFFSET", "OFSET"));
  await alertOf(page, "cut.bvh:");
  await drop(page, "hero.dae", "");
  await alertOf(page, 'tarsus studio "hero.dae"');
  await drop(page, "robot.toml", "[[leg]\n");
  await alertOf(page, "robot.toml:1");

  const markup = "<img/src=x>";
  await drop(page, `${markup}.bvh`, text.replace("toe.L", markup));
  await page.locator(".scrolling").getByText(markup).waitFor({ state: "attached" });
  assert.equal(await page.locator("main img").count(), 0);
  assert.ok(await page.getByRole("alert").isHidden());
  await picture(page, "#stage", (shot) => shot.count(isClay) > 300);
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 390);
});

test("Robot walks by the keys, and its clip and TOML serve the program", async (context) => {
  const page = await visit(
    context,
    browser,
    `${studio.url}#robot?walk.speed=0&walk.ground=hills&size.tibia=150`,
  );
  await page.getByText("0.00 m so far").waitFor();
  const standing = await picture(page, "#stage", (shot) => shot.count(isClay) > 1000);
  assert.equal(await figure(page, "feet down").textContent(), "6 of 6");
  await page.keyboard.down("w");
  await page.getByText(/(?<!0\.00) m so far/).waitFor();
  await picture(page, "#stage", (shot) => shot.changedFrom(standing) > 300);
  await page.keyboard.up("w");
  assert.ok((await picture(page, "#dock")).count(isGreen) > 500, "the gait is not drawn");

  const toml = await saved(page, "Save TOML", "robot.toml");
  assert.match(readFileSync(toml, "utf8"), /tibia = "150mm"/);
  const clip = await saved(page, "Save clip", "walk.tarsus");
  await page.getByText("The saved clip is verified within 0.02 mm.").waitFor();
  tarsus("robot", "servo", toml, clip, "-o", inFolder("servo.bin"));
  assert.ok(readFileSync(inFolder("servo.bin")).length > 100);
});

test("Robot says why a pose fails, mends it, and keeps a drag in the address", async (context) => {
  const page = await visit(context, browser, `${studio.url}#robot?mode=pose`);
  await page.getByText("Every foot is on its target").waitFor();
  const { x, y } = (await picture(page, "#stage", (shot) => shot.count(isClay) > 1000)).centreOf(
    isClay,
  );
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 15, y);
  await page.mouse.up();
  await page.waitForURL(/pose\.x=/);
  const angles = await figure(page, "Angles").textContent();
  await page.reload();
  await figure(page, "Angles").filter({ hasText: angles }).waitFor({ state: "attached" });

  await type(page, "Up", -150);
  await page.locator(".verdict.failed").filter({ hasText: "left_front" }).waitFor();
  await picture(page, "#stage", (shot) => shot.count(isRed) > 100);
  await page.getByText("Move to the nearest").click();
  await page.locator(".verdict:not(.failed)").waitFor();

  // With its femurs level and its tibias hanging, the body is as high as they are long.
  await page.getByRole("button", { name: "Pattern" }).click();
  for (const joint of ["beta", "gamma"]) await type(page, joint, 0);
  await figure(page, "body height").filter({ hasText: "130 mm" }).waitFor();
  await page.getByRole("button", { name: "Joints" }).click();
  assert.equal(await page.getByLabel("beta, typed").count(), 6);
});

test("a URDF opens through the program, and walks", async (context) => {
  const urdf = inFolder("spider.urdf");
  tarsus("robot", "export", "octopod", "-o", urdf);
  const served = await startStudio(urdf);
  context.after(served.stop);
  const page = await visit(context, browser, served.url);
  await page.getByText(/(?<!0\.00) m so far/).waitFor();
  assert.match(await figure(page, "feet down").textContent(), /of 8/);
  await picture(page, "#stage", (shot) => shot.count(isClay) > 1000);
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
  writeFileSync(inFolder("balls.urdf"), `<robot name="balls">${parts.join("")}</robot>`);
  const served = await startStudio(inFolder("balls.urdf"));
  context.after(served.stop);
  const page = await visit(context, browser, served.url);
  // The balls' centres are 2 cos(elbow / 2) apart, so they touch at 145°.
  await type(page, "elbow", 147);
  await page.getByText("a and c collide.").waitFor();
  await type(page, "elbow", 143);
  await page.getByText("it is held in place").waitFor();
});

test("a humanoid is supported by its soles", withCorpus, async (context) => {
  const served = await startStudio(corpus("../../robots/g1/g1_29dof_rev_1_0.urdf"));
  context.after(served.stop);
  const page = await visit(context, browser, `${served.url}#robot?mode=pose`);
  await page.getByText("Every foot is on its target.").waitFor();
  // Its soles are 17 cm long.
  assert.match(await figure(page, "margin").textContent(), /^[4-8]\d mm/);
});

test("legs of two joints are offered only level ground", async (context) => {
  const served = await startStudio(
    join(import.meta.dirname, "../../examples/robots/planar_quadruped.toml"),
  );
  context.after(served.stop);
  const page = await visit(context, browser, `${served.url}#robot?walk.ground=hills`);
  await page.getByText(/(?<!0\.00) m so far/).waitFor();
  assert.equal(await page.getByRole("option", { name: "hills" }).count(), 0);
});

test("a robot without legs still has its joints to move", async (context) => {
  const limit = '<limit lower="-1" upper="1" effort="1" velocity="1"/>';
  const joint = `<joint name="elbow" type="revolute"><parent link="a"/><child link="b"/><origin xyz="0 0 1"/>${limit}</joint>`;
  writeFileSync(
    inFolder("arm.urdf"),
    `<robot name="arm"><link name="a"/><link name="b"/>${joint}</robot>`,
  );
  const served = await startStudio(inFolder("arm.urdf"));
  context.after(served.stop);
  const page = await visit(context, browser, served.url);
  await type(page, "elbow", 90);
  assert.equal(await page.getByLabel("elbow, typed").inputValue(), "57");
  assert.ok(await page.getByRole("alert").isHidden());
});

test("Crowd draws more for more figures, and times both mixers", async (context) => {
  const page = await visit(context, browser, `${studio.url}#crowd?count=2`);
  await page
    .getByText(/^[\d.]+ ms$/)
    .nth(1)
    .waitFor();
  const isFigure = (r, g, b) =>
    Math.max(r, g, b) > 150 && Math.max(r, g, b) - Math.min(r, g, b) > 50;
  const few = await picture(page, "#stage", (shot) => shot.count(isFigure) > 200);
  await type(page, "Figures", 40);
  await figure(page, "figures").filter({ hasText: "40" }).waitFor();
  await picture(page, "#stage", (shot) => shot.count(isFigure) > 2 * few.count(isFigure));
});

test("a file that the program cannot read stops it before it serves", () => {
  writeFileSync(inFolder("empty.glb"), "");
  assert.throws(() => tarsus("studio", inFolder("empty.glb")), /empty\.glb: the file is empty/);
});
