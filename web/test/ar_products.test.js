// A session before decks of cards, several prints, a mirror and a lens that distorts.

/* global addFigure, collage, events, imageOf, paint, scene, session, start, target, window */

import assert from "node:assert/strict";
import { test } from "node:test";
import { FOCAL, HEAD, HEIGHT, PRINT_WIDTH, project, sway, WIDTH } from "./ar/scene.js";
import { afterFrames, coloursOf, startStage } from "./ar/stage.js";

const { open } = await startStage();

async function openOnCanvas(context) {
  const page = await open(context, { viewport: { width: WIDTH, height: HEIGHT } });
  await page.evaluate(`import("/test/ar/scene.js").then((scene) => {
    Object.assign(window, { scene });
    paint(scene.film(collage(9), scene.sway(0)));
    filmCanvas("environment");
  })`);
  return page;
}

async function assertHeadAt(page, [x, y]) {
  await page.waitForFunction("target.found");
  await afterFrames(page, 10);
  const { head } = await coloursOf(page);
  assert.ok(
    Math.hypot(head.centre[0] - x, head.centre[1] - y) < 1.5,
    `${head.centre} for ${[x, y]}`,
  );
}

test("a card is unsure while the part that tells it from another is covered", async (context) => {
  const page = await openOnCanvas(context);
  await page.evaluate(async () => {
    // The session's own picture, but for a corner of 12 % of its area.
    const withCorner = ({ data }) => {
      const card = collage(1);
      card.data = card.data.map((grey, i) => (i % 320 < 110 && i >= 320 * 156 ? data[i] : grey));
      return card;
    };
    const other = withCorner(collage(2));
    const covered = withCorner({ data: other.data.map(() => 150) });
    const showCard = (card) => paint(scene.film(card, scene.sway(0)));
    await start();
    const second = await session.addTarget(imageOf(other), { width: target.width });
    Object.assign(window, { covered, other, second, showCard });
    session.on("unsure", ({ unsure }) => events.push(unsure ? "unsure" : "sure"));
    showCard(covered);
  });
  await page.waitForFunction("target.unsure && second.unsure");
  await afterFrames(page, 10);
  assert.deepEqual(await page.evaluate("events.splice(0)"), ["unsure", "unsure"]);
  await page.evaluate("showCard(other)");
  await page.waitForFunction("second.found");
  await page.evaluate("showCard(covered)");
  await afterFrames(page, 10);
  assert.deepEqual(await page.evaluate("events"), ["sure", "sure", "found"]);
  await page.evaluate("showCard(collage(1))");
  await page.waitForFunction("target.found && !second.found");
});

test("each print of a picture has a target, which stays with it", async (context) => {
  const page = await openOnCanvas(context);
  await page.evaluate(async () => {
    const printAt = (over, x) =>
      scene.film(collage(1), { ...scene.sway(0), origin: [x, 0, -2.6] }, { over });
    window.showAt = (...places) => paint(places.reduce(printAt, undefined));
    await start({ maxFollowed: 2 });
    window.second = session.addPrint(target);
    window.showAt(0.6);
  });
  const sides = "[target, second].map((one) => one.found && Math.sign(one.cameraFromPicture[12]))";
  await page.waitForFunction("target.found");
  assert.deepEqual(await page.evaluate(sides), [1, false]);
  await page.evaluate("showAt(-0.6, 0.6)");
  await page.waitForFunction("second.found");
  assert.deepEqual(await page.evaluate(sides), [1, -1]);
  await page.evaluate("showAt(-0.6)");
  await page.waitForFunction("!target.found");
  assert.deepEqual(await page.evaluate(sides), [false, -1]);
  await assert.rejects(page.evaluate("session.addPrint(target)"), /start with maxFollowed: 3/);
});

test("a saved target is found in another session, with its size", async (context) => {
  const page = await openOnCanvas(context);
  await page.evaluate(`(async () => {
    await start();
    window.saved = new Blob([await session.saveTarget(target)]);
    session.stop();
    window.session = await ar.Session.start({ container: box });
    session.on("frame", () => frameCount++);
    window.target = await session.addTarget(URL.createObjectURL(saved));
    show(1);
    await addFigure();
  })()`);
  await assertHeadAt(page, project(sway(0), HEAD));
  assert.equal(await page.evaluate("target.width"), PRINT_WIDTH);
  await assert.rejects(page.evaluate("session.addTarget(saved, { width: 1 })"), /its own size/);
  await assert.rejects(page.evaluate("session.addTarget(saved.slice(0, 999))"), /cut short/);
});

test("mirrored frames get a hint, and are tracked once they are declared", async (context) => {
  const page = await openOnCanvas(context);
  await page.evaluate(async () => {
    const frame = scene.film(collage(1), scene.sway(0));
    paint({ ...frame, data: frame.data.map((_, i, all) => all[i + 639 - 2 * (i % 640)]) });
    await start();
    session.on("hint", (hint) => (window.hint = hint));
  });
  await page.waitForFunction("window.hint");
  assert.match(await page.evaluate("hint"), /`mirrored`/);
  assert.deepEqual(await page.evaluate("events"), []);
  await page.evaluate("session.stop(), start({ mirrored: true }).then(addFigure)");
  const [x, y] = project(sway(0), HEAD);
  await assertHeadAt(page, [WIDTH - x, y]);
});

test("a lens's distortion is taken out of the poses and of the frames on show", async (context) => {
  const page = await openOnCanvas(context);
  const [centreX, centreY, k1] = [WIDTH / 2, HEIGHT / 2, -0.25];
  const lens = { focalX: FOCAL, focalY: FOCAL, centreX, centreY, distortion: [k1] };
  const pose = { ...sway(0), origin: [0.4, 0.25, -1.8] };
  await page.evaluate(
    async ([lens, pose, k1]) => {
      paint(scene.film(collage(1), pose, { k1 }));
      await start({ lens });
      await addFigure();
    },
    [lens, pose, k1],
  );
  await assertHeadAt(page, project(pose, HEAD));
  const [shown, distorted] = await page.evaluate(
    async ([pose, k1]) => {
      const image = await window.createImageBitmap(await session.snapshot());
      const context = new window.OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      const { data } = context.getImageData(0, 0, image.width, image.height);
      const wrongIn = (frame) =>
        frame.data.filter((grey, i) => Math.abs(data[4 * i] - grey) > 40).length;
      return [0, k1].map((k1) => wrongIn(scene.film(collage(1), pose, { k1 })));
    },
    [pose, k1],
  );
  assert.ok(
    shown < distorted / 5,
    `${shown} pixels are not a pinhole's, ${distorted} not the lens's`,
  );
});

test("a lens that was given still serves when the phone is turned", async (context) => {
  const page = await openOnCanvas(context);
  const lens = { focalX: FOCAL, focalY: FOCAL, centreX: WIDTH / 2, centreY: HEIGHT / 2 };
  await page.evaluate(`show(1), start(${JSON.stringify({ lens })}).then(addFigure)`);
  const [x, y] = project(sway(0), HEAD);
  await assertHeadAt(page, [x, y]);
  await page.setViewportSize({ width: HEIGHT, height: WIDTH });
  await page.evaluate("show(1, true)");
  await afterFrames(page, 10);
  await assertHeadAt(page, [y, WIDTH - x]);
});
