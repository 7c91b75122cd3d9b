// Each plug-in draws over a video whose frames show where the figure belongs.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { build } from "esbuild";
import jpeg from "jpeg-js";
import { BALLS_OF_CAN, NEAR } from "./ar/figures.js";
import { CAN, collage, FOCAL, HEIGHT, PRINT_WIDTH, project, toRgba, WIDTH } from "./ar/scene.js";
import { afterFrames, assertHeadInRing, coloursOf, startStage } from "./ar/stage.js";
import { WEBGPU_FLAGS } from "./browser.js";
import { inProject } from "./files.js";
import { picture } from "./pixels.js";

// The lens's centre is not the frame's, which an engine's own projection would assume.
const shift = [30, -12];
const [centreX, centreY] = [WIDTH / 2 + shift[0], HEIGHT / 2 + shift[1]];
const lens = { focalX: FOCAL, focalY: FOCAL, centreX, centreY };
const { folder, open } = await startStage({ shift, flags: WEBGPU_FLAGS });

const BABYLON = {
  "Cameras/freeCamera": "FreeCamera",
  "Engines/engine": "Engine",
  "Engines/webgpuEngine": "WebGPUEngine",
  "Materials/standardMaterial": "StandardMaterial",
  "Maths/math": "Color3, Vector3",
  "Meshes/Builders/sphereBuilder": "CreateSphere",
  "Meshes/mesh": "Mesh",
  "Meshes/transformNode": "TransformNode",
  scene: "Scene",
};
const contents = Object.entries(BABYLON)
  .map(([path, names]) => `export { ${names} } from "@babylonjs/core/${path}.js";`)
  .join("");
const stdin = { contents, resolveDir: inProject("web") };
await build({ stdin, outfile: join(folder, "babylon.js"), bundle: true, format: "esm" });
for (const [name, seed] of Object.entries({ poster: 1, label: 2 }))
  writeFileSync(join(folder, `${name}.jpg`), jpeg.encode(toRgba(collage(seed)), 90).data);

function openWith(context, body, more = {}) {
  const imports = {
    three: "/node_modules/three/build/three.module.js",
    "three/webgpu": "/node_modules/three/build/three.webgpu.js",
    "@babylonjs/core": "/made/babylon.js",
    "tarsus-motion/ar": "/dist/ar/index.js",
    "tarsus-motion/ar/three": "/dist/ar/three.js",
    "tarsus-motion/ar/babylon": "/dist/ar/babylon.js",
    "tarsus-motion/ar/aframe": "/dist/ar/aframe.js",
    ...more,
  };
  const map = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
  writeFileSync(join(folder, "index.html"), `<!doctype html>${map}<body style="margin: 0">${body}`);
  return open(context, { file: "made/index.html" });
}

const BOX = `<div id="box" style="height: 100vh"></div>
  <script type="module" src="/test/ar/page.js"></script>`;
const withAFrame = {
  skip: !process.env.AFRAME_DIST && "AFRAME_DIST does not name A-Frame's dist folder",
};
const r170 = "/node_modules/three-r170/build/three.webgpu.js";
const [isNode, forceWebGL, reversedDepthBuffer] = [true, true, true];
const [isWebGpu, isReversed, isRightHanded] = [true, true, true];
/** What draws, its options, what it must turn out to use, and other imports. */
const ENGINES = {
  WebGLRenderer: ["withThree", {}],
  "WebGLRenderer, reversed": ["withThree", { reversedDepthBuffer }, { isReversed }],
  WebGPURenderer: ["withThree", { isNode }, { isWebGpu }],
  "WebGPURenderer, reversed": [
    "withThree",
    { isNode, reversedDepthBuffer },
    { isWebGpu, isReversed },
  ],
  "WebGPURenderer on WebGL": ["withThree", { isNode, forceWebGL }],
  "WebGPURenderer on WebGL, reversed": [
    "withThree",
    { isNode, forceWebGL, reversedDepthBuffer },
    { isReversed },
  ],
  "WebGPURenderer of r170": [
    "withThree",
    { isNode },
    { isWebGpu },
    { three: r170, "three/webgpu": r170 },
  ],
  "Babylon.js": ["withBabylon", {}],
  "Babylon.js, right-handed": ["withBabylon", { isRightHanded }],
  "Babylon.js, reversed": ["withBabylon", { isReversed }, { isReversed }],
  "Babylon.js on WebGPU": ["withBabylon", { isWebGpu }, { isWebGpu }],
  "Babylon.js on WebGPU, right-handed and reversed": [
    "withBabylon",
    { isWebGpu, isRightHanded, isReversed },
    { isWebGpu, isReversed },
  ],
};

for (const [name, [draw, options, uses, imports]] of Object.entries(ENGINES)) {
  test(`${name}: the figure is in its place, and in order of depth`, async (context) => {
    const page = await openWith(context, BOX, imports);
    await page.evaluate(`start(${JSON.stringify({ lens, near: NEAR })})`);
    assert.deepEqual(
      await page.evaluate(
        `import("/test/ar/figures.js").then((m) => m.${draw}(${JSON.stringify(options)}))`,
      ),
      { isWebGpu: false, isReversed: false, ...uses },
    );
    await page.waitForFunction("target.found");
    await picture(page, "#box", (shot) => shot.count((r, g) => r > g + 150) > 0);
    await afterFrames(page, 5);
    const error = await assertHeadInRing(page);
    context.diagnostic(`the head is ${error.toFixed(2)} px from its place`);
    mkdirSync(inProject("build/web/ar"), { recursive: true });
    await page.screenshot({ path: inProject(`build/web/ar/${name}.png`) });
    await page.mouse.click(330, 140);
    assert.ok(Math.hypot(...(await page.evaluate("tap.point"))) < PRINT_WIDTH / 4);

    await page.setViewportSize({ width: 420, height: 560 });
    await afterFrames(page, 2);
    await assertHeadInRing(page);
    await assertHeadInRing(page, "await session.snapshot()");

    // The inner ball was hidden, not missing.
    await page.evaluate("void swell()");
    const { azure, head } = await coloursOf(page, "await session.snapshot()");
    assert.ok(azure > 200 && head.pixels < 10, `${azure} azure, ${head.pixels} of the head`);
    if (draw !== "withBabylon") return;
    await page.evaluate("moveFigure()");
    await assertHeadInRing(page, "await session.snapshot()");
  });
}

const diameter = 2 * CAN.radius * PRINT_WIDTH;

async function filmCan(page, seed) {
  await page.setViewportSize({ width: WIDTH, height: HEIGHT });
  await page.evaluate(`import("/test/ar/scene.js").then(({ CAN, film, onCan }) => {
    paint(film(collage(${seed}), CAN.pose, { meet: onCan(CAN.radius) }));
    filmCanvas("environment");
  })`);
}

async function assertCanHidesBall(page, name) {
  await picture(page, "#box", (shot) => shot.count((r, g) => r > g + 150) > 0);
  await afterFrames(page, 10);
  await page.screenshot({ path: inProject(`build/web/ar/can, ${name}.png`) });
  const { head, azure } = await coloursOf(page);
  const [x, y] = project(CAN.pose, CAN.before);
  assert.ok(
    Math.hypot(head.centre[0] - x, head.centre[1] - y) < 1.5,
    `${head.centre} for ${[x, y]}`,
  );
  assert.equal(azure, 0);
  // A ball that is wider than the can shows at its sides.
  await page.evaluate("void swell()");
  await afterFrames(page, 2);
  assert.ok((await coloursOf(page, "await session.snapshot()")).azure > 200);
}

for (const name of ["WebGLRenderer", "WebGPURenderer", "Babylon.js", "Babylon.js, right-handed"]) {
  test(`${name}: a can hides what is behind it, and can be tapped`, async (context) => {
    const [draw, options] = ENGINES[name];
    const page = await openWith(context, BOX);
    await filmCan(page, 1);
    await page.evaluate(`start({ wrapping: { diameter: ${diameter} } })`);
    await page.evaluate(
      `import("/test/ar/figures.js").then((m) => m.${draw}(${JSON.stringify(options)}))`,
    );
    await assertCanHidesBall(page, name);
    const point = [0.6 * CAN.radius, 0.2, 0.8 * CAN.radius];
    await page.mouse.click(...project(CAN.pose, point));
    const tapped = await page.evaluate("tap.point");
    assert.ok(Math.hypot(...tapped.map((value, i) => value / PRINT_WIDTH - point[i])) < 0.01);
  });
}

test("A-Frame: a can hides what is behind it", withAFrame, async (context) => {
  const page = await openWith(
    context,
    `<script src="/aframe/aframe-master.min.js"></script>${BOX}`,
  );
  await filmCan(page, 2);
  const balls = BALLS_OF_CAN.map(
    ({ at, radius, colour }) =>
      `<a-sphere position="${at.join(" ")}" radius="${radius}" material="shader: flat; color: ${colour}"></a-sphere>`,
  );
  await page.evaluate(`import("tarsus-motion/ar/aframe").then(({ register }) => {
    register(AFRAME);
    box.addEventListener("tarsus-start", ({ detail }) => (window.session = detail).on("frame", () => frameCount++));
    window.swell = () => box.querySelectorAll("a-sphere")[1].object3D.scale.setScalar(3);
    box.innerHTML = \`<a-scene embedded xr-mode-ui="enabled: false">
      <a-entity tarsus-picture="src: url(label.jpg); width: ${PRINT_WIDTH}; diameter: ${diameter}">${balls.join("")}</a-entity></a-scene>\`;
  })`);
  await assertCanHidesBall(page, "A-Frame");
});

const manual = readFileSync(inProject("docs/ar-web.md"), "utf8");
const blocks = [...manual.matchAll(/```(?:js|html)\n(.*?)```/gs)].map(([, code]) => code);
const [forThree, forBabylon, forAFrame, aFrameScene, ...afterThree] = blocks;
const isMagenta = (r, g) => r > g + 150;

test("the manual's examples for three.js draw and move a character", async (context) => {
  const page = await openWith(
    context,
    `<div id="container" style="height: 280px"></div><button id="button">Full screen</button>
    <script type="module">
      import * as THREE from "three";
      const scene = new THREE.Scene();
      const material = new THREE.MeshBasicMaterial({ color: "magenta" });
      const character = new THREE.Mesh(new THREE.SphereGeometry(0.02), material);
      const flicks = [];
      const showHint = () => undefined;
      const flick = (hit, velocity) => flicks.push(velocity);
      ${forThree}${afterThree.join("")}
      Object.assign(window, { character, flicks });</script>`,
  );
  await picture(page, "#container", (shot) => shot.count(isMagenta) > 200);
  await page.waitForFunction("window.flicks");
  await page.mouse.move(300, 140);
  await page.mouse.down();
  await page.mouse.move(450, 140, { steps: 3 });
  await page.mouse.up();
  await page.waitForFunction("character.position.x > 0.03 && flicks.length === 1");
  await page.click("#button");
  await page.waitForFunction("document.fullscreenElement === container");
});

test("the manual's example for Babylon.js draws its character on the poster", async (context) => {
  const page = await openWith(
    context,
    `<div id="container" style="height: 280px"></div><script type="module">
      import * as BABYLON from "@babylonjs/core";
      const engine = new BABYLON.Engine(document.createElement("canvas"));
      const scene = new BABYLON.Scene(engine);
      const character = (window.character = BABYLON.CreateSphere("ball", { diameter: 0.04 }));
      character.material = new BABYLON.StandardMaterial("flat");
      character.material.emissiveColor = BABYLON.Color3.Magenta();
      ${forBabylon}</script>`,
  );
  await picture(page, "#container", (shot) => shot.count(isMagenta) > 200);
  // Above the centre is towards the top edge.
  await page.mouse.click(330, 60);
  assert.ok((await page.evaluate("character.position.z")) > 0);
});

test("the manual's example for A-Frame finds the poster", withAFrame, async (context) => {
  const page = await openWith(
    context,
    `<script src="/aframe/aframe-master.min.js"></script><script type="module">
      ${forAFrame}
      document.addEventListener("picture-found", () => (window.found = true));
      document.body.innerHTML = ${JSON.stringify(aFrameScene)};</script>`,
  );
  await page.waitForFunction("window.found");
});
