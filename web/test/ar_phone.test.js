// Fingers, the gyroscope and the full screen, through Chromium's own emulation of a phone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { FOCAL, HEAD, HEIGHT, PRINT_WIDTH, project, sway, WIDTH } from "./ar/scene.js";
import { afterFrames, coloursOf, startStage } from "./ar/stage.js";

const { open } = await startStage();
const lens = { focalX: FOCAL, focalY: FOCAL, centreX: WIDTH / 2, centreY: HEIGHT / 2 };
const viewport = { width: WIDTH, height: HEIGHT };

/** The box is the frame's size, and the picture stands still in it. */
async function openPhone(context, facingMode = "environment") {
  const page = await open(context, {
    viewport,
    hasTouch: true,
    permissions: ["accelerometer", "gyroscope", "magnetometer"],
  });
  await page.evaluate(`show(1), filmCanvas("${facingMode}"), start(${JSON.stringify({ lens })})`);
  await page.waitForFunction("target.found");
  const cdp = await page.context().newCDPSession(page);
  const touch = (type, points, timestamp) =>
    cdp.send("Input.dispatchTouchEvent", {
      type: `touch${type}`,
      touchPoints: points.map(([x, y], id) => ({ x, y, id })),
      timestamp,
    });
  const orient = async ([alpha, beta, gamma]) => {
    await page.evaluate(`window.isRead = false;
      addEventListener("deviceorientation", (event) => (isRead ||= Math.abs(event.alpha - ${alpha}) + Math.abs(event.beta - ${beta}) < 1))`);
    await cdp.send("DeviceOrientation.setDeviceOrientationOverride", { alpha, beta, gamma });
    await page.waitForFunction("isRead");
    await afterFrames(page, 4);
  };
  return { page, cdp, touch, orient };
}

function assertNear(actual, expected, tolerance) {
  const [a, b] = [[actual].flat(), [expected].flat()];
  assert.ok(Math.hypot(...b.map((value, i) => value - a[i])) < tolerance, `${a} is not ${b}`);
}

test("several pointers have ids, phases, positions, velocities and durations", async (context) => {
  const { page, touch } = await openPhone(context);
  await page.evaluate("void (window.pointers = new ar.Pointers(session))");
  const read = () =>
    page.evaluate("new Promise(requestAnimationFrame).then(() => pointers.read())");
  const phases = async () => (await read()).map(({ id, phase }) => `${id} ${phase}`);

  await touch("Start", [[160, 120]]);
  await touch("Start", [
    [160, 120],
    [480, 360],
  ]);
  const [first, second] = await read();
  assert.deepEqual(
    [first, second].map((p) => [p.id, p.phase, p.kind, p.isPrimary, p.position]),
    [
      [0, "began", "touch", true, [-0.5, 0.5]],
      [1, "began", "touch", false, [0.5, -0.5]],
    ],
  );
  await touch("Move", [
    [160, 120],
    [320, 360],
  ]);
  const [still, moved] = await read();
  assert.deepEqual([still.phase, moved.phase], ["stationary", "moved"]);
  assert.deepEqual(
    [moved.deltaPosition, moved.initialPosition],
    [
      [-0.5, 0],
      [0.5, -0.5],
    ],
  );
  await setTimeout(150);
  assert.deepEqual((await read())[1].velocity, [0, 0]);
  await touch("Cancel", []);
  assert.deepEqual(await phases(), ["0 canceled", "1 canceled"]);
  assert.deepEqual(await phases(), []);

  // A whole flick between two reads: 0.2 s of rest, then 1,600 px/s right and 960 up for 0.16 s.
  const now = Date.now() / 1000;
  await touch("Start", [[100, 400]], now);
  for (let i = 1; i <= 8; i++)
    await touch("Move", [[100 + 32 * i, 400 - 19.2 * i]], now + 0.2 + 0.02 * i);
  await touch("End", [], now + 0.36);
  assert.deepEqual(await phases(), ["2 began"]);
  const [flick] = await read();
  assert.equal(flick.phase, "ended");
  assertNear(flick.velocity, [5, 4], 0.05);
  assertNear(flick.duration, 0.36, 0.002);
  assertNear(flick.totalDistance, Math.hypot(0.8, 0.64), 0.002);

  // A mouse counts only with its main button, and is let go with the window.
  await page.mouse.click(50, 50, { button: "right" });
  await page.mouse.down();
  assert.deepEqual(await phases(), ["3 began"]);
  await page.evaluate("dispatchEvent(new Event('blur'))");
  assert.deepEqual(await phases(), ["3 canceled"]);
});

for (const facingMode of ["environment", "user"]) {
  test(`fingers drag, pinch and turn on the slanted picture of the ${facingMode} camera`, async (context) => {
    const { page, touch } = await openPhone(context, facingMode);
    await page.evaluate(
      "void (window.gestures = new ar.Gestures(session, target, { maxScale: 3 }))",
    );
    const over = ([x, z]) => {
      const [across, down] = project(sway(0), [x, 0, z]);
      return [facingMode === "user" ? WIDTH - across : across, down];
    };
    const stroke = async (...steps) => {
      for (const [i, fingers] of steps.entries())
        await touch(i ? "Move" : "Start", fingers.map(over));
      await touch("End", []);
      return page.evaluate(
        "(({ position, scale, yaw, matrix }) => ({ position, scale, yaw, matrix }))(gestures)",
      );
    };

    const dragged = await stroke([[-0.2, 0.2]], [[0, 0]], [[0.1, -0.1]]);
    assertNear(dragged.position, [0.3 * PRINT_WIDTH, 0, -0.3 * PRINT_WIDTH], 0.001);
    assert.deepEqual([dragged.scale, dragged.yaw], [1, 0]);

    // Three quarters of a turn, from x towards the top edge, while the fingers part.
    const pair = (degrees, radius) => {
      const [c, s] = [Math.cos, Math.sin].map((f) => radius * f((degrees * Math.PI) / 180));
      return [
        [-c, s],
        [c, -s],
      ];
    };
    const turned = await stroke(
      ...[0, 1, 2, 3, 4, 5, 6].map((i) => pair(45 * i, 0.15 + 0.025 * i)),
    );
    assertNear([turned.scale, turned.yaw], [2, 1.5 * Math.PI], 0.02);
    assertNear(turned.position, dragged.position, 0.001);
    assertNear(turned.matrix.slice(0, 11), [0, 0, 2, 0, 0, 2, 0, 0, -2, 0, 0], 0.06);
    assert.equal((await stroke(pair(0, 0.1), pair(0, 0.4))).scale, 3);
    assertNear(
      Math.hypot(...(await stroke([[-0.6, 0.3]], [[0.7, -0.4]])).position),
      PRINT_WIDTH,
      1e-9,
    );

    // A mouse's drag is no tap, and its click is no drag.
    await page.mouse.move(...over([0, 0]));
    await page.mouse.down();
    await page.mouse.move(...over([-0.3, 0]));
    await page.mouse.up();
    assert.equal(await page.evaluate("window.tap"), undefined);
    const before = await page.evaluate("gestures.matrix");
    await page.mouse.click(...over([0.2, 0.1]));
    assertNear(await page.evaluate("tap.point"), [0.2 * PRINT_WIDTH, 0, 0.1 * PRINT_WIDTH], 0.0015);
    assert.deepEqual(await page.evaluate("gestures.matrix"), before);
  });
}

/** The head's pixel after a camera has turned left, and then up, by so many degrees. */
function headAfter(left, up) {
  const turn = ([a, b], degrees) => {
    const [c, s] = [Math.cos, Math.sin].map((f) => f((degrees * Math.PI) / 180));
    return [c * a + s * b, c * b - s * a];
  };
  const [column, row] = project(sway(0), HEAD);
  const [right, level] = turn([column - WIDTH / 2, FOCAL], left);
  const [above, ahead] = turn([HEIGHT / 2 - row, level], -up);
  return [WIDTH / 2 + (FOCAL * right) / ahead, HEIGHT / 2 - (FOCAL * above) / ahead];
}

// By the screen's angle: the phone upright, and after its back has turned 12° left and 8° up.
const STANCES = {
  0: ["portraitPrimary", [40, 90, 0], [52, 98, 0]],
  90: ["landscapePrimary", [130, 0, -90], [322, -180, 82]],
  270: ["landscapeSecondary", [130, -180, -90], [142, -180, -82]],
};

for (const [facingMode, angle] of [
  ["environment", 0],
  ["environment", 90],
  ["user", 0],
  ["user", 270],
]) {
  test(`the gyroscope holds a figure for the ${facingMode} camera, with the screen at ${angle}°`, async (context) => {
    const { page, cdp, orient } = await openPhone(context, facingMode);
    const [type, upright, turned] = STANCES[angle];
    const screen = { ...viewport, deviceScaleFactor: 1, mobile: false };
    await cdp.send("Emulation.setDeviceMetricsOverride", {
      ...screen,
      screenOrientation: { type, angle },
    });
    await page.evaluate(
      "addFigure().then(() => void (window.gyroscope = new ar.Gyroscope(session)))",
    );
    const assertHeadAt = async ([x, y]) => {
      const { head } = await coloursOf(page, "await session.snapshot()");
      assertNear(head.centre, [facingMode === "user" ? WIDTH - x : x, y], 1.5);
    };
    await orient(upright);
    await page.evaluate("show(2)");
    await page.waitForFunction("target.held && !target.found");
    await assertHeadAt(headAfter(0, 0));
    await orient(turned);
    await assertHeadAt(headAfter(12, facingMode === "user" ? -8 : 8));

    await page.evaluate("show(1)");
    await page.waitForFunction("target.found && !target.held");
    await assertHeadAt(headAfter(0, 0));
    await page.evaluate("show(2)");
    await page.waitForFunction("target.held");
    await page.evaluate("gyroscope.stop()");
    assert.equal((await coloursOf(page, "await session.snapshot()")).head.pixels, 0);
    assert.deepEqual(await page.evaluate("events"), ["found", "lost", "found", "lost"]);
  });
}

test("a hold ends in time, with another picture, and with the page hidden", async (context) => {
  const { page, orient } = await openPhone(context);
  await page.evaluate(
    "session.addTarget(imageOf(collage(3))).then(() => void (window.gyroscope = new ar.Gyroscope(session)))",
  );
  await orient([40, 90, 0]);
  const hold = async () => {
    await page.evaluate("show(1)");
    await page.waitForFunction("target.found");
    await page.evaluate(
      "window.wasHeld = false, target.on('hold', () => (wasHeld ||= target.held)), show(2)",
    );
    await page.waitForFunction("wasHeld");
  };
  await hold();
  await page.evaluate("show(3)");
  await page.waitForFunction("session.targets[1].found");
  assert.equal(await page.evaluate("target.held"), false);
  await hold();
  assert.equal(await page.evaluate("setHidden(true), setHidden(false), target.held"), false);
  await page.evaluate("gyroscope.stop(), void new ar.Gyroscope(session, { seconds: 2 })");
  await orient([50, 90, 0]);
  await hold();
  await page.waitForFunction("!target.held");
});

for (const answer of ["granted", "denied"]) {
  test(`as on iOS, the sensor is asked for in a tap, and is ${answer}`, async (context) => {
    const { page, orient } = await openPhone(context);
    await page.evaluate(`window.questions = 0;
      DeviceOrientationEvent.requestPermission = async () => {
        if (!(window.event?.type === "click" && event.isTrusted)) throw new DOMException("", "NotAllowedError");
        return ++questions && "${answer}";
      };
      void (window.gyroscope = new ar.Gyroscope(session))`);
    await orient([40, 90, 0]);
    assert.equal(await page.evaluate("gyroscope.state"), "waiting");
    for (const x of [100, 500]) await page.touchscreen.tap(x, 100);
    await orient([50, 90, 0]);
    const state = answer === "granted" ? "on" : "refused";
    assert.deepEqual(await page.evaluate("[gyroscope.state, questions]"), [state, 1]);
  });
}

test("the container takes the full screen, and gives it back when the session stops", async (context) => {
  const { page } = await openPhone(context);
  await page.evaluate("box.style.height = '100px', ar.enterFullscreen(session)");
  await page.waitForFunction("document.fullscreenElement === box && session.size.height > 100");
  // As by the browser's own means.
  await page.evaluate("document.exitFullscreen()");
  await page.waitForFunction("!ar.isFullscreen(session) && session.size.height === 100");
  await page.evaluate("ar.enterFullscreen(session)");
  await page.evaluate("session.stop()");
  await page.waitForFunction("!document.fullscreenElement");
});
