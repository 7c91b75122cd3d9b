// One figure in each engine. Its head is magenta. Depth must hide its two azure balls: one inside
// the head and drawn after it, and one that is nearer than NEAR.

/* global document, window */

import { CAN, HEAD, PRINT_WIDTH } from "./scene.js";

/** So near the head that a depth range from -1, where it is from 0, clips the head too. */
export const NEAR = 0.28;

const inMetres = (point) => point.map((value) => value * PRINT_WIDTH);
const BALLS = [
  { at: inMetres(HEAD), radius: 0.025 * PRINT_WIDTH, colour: "#ff00ff" },
  { at: inMetres(HEAD), radius: 0.015 * PRINT_WIDTH, colour: "#0080ff" },
  { at: inMetres([0, 0.6, 0.4]), radius: 0.025 * PRINT_WIDTH, colour: "#0080ff" },
];
/** On a can, it is the body that must hide the azure ball. */
export const BALLS_OF_CAN = [
  { at: inMetres(CAN.before), radius: 0.025 * PRINT_WIDTH, colour: "#ff00ff" },
  { at: inMetres(CAN.behind), radius: 0.14 * PRINT_WIDTH, colour: "#0080ff" },
];
const ballsOf = (target) => (target.diameter ? BALLS_OF_CAN : BALLS);

// Each returns what it draws with, and sets `swell`, which makes the inner ball the larger.

export async function withThree({ isNode, ...options }) {
  const three = await import(isNode ? "three/webgpu" : "three");
  const { Anchor, connect } = await import("../../dist/ar/three.js");
  const renderer = new (three.WebGPURenderer ?? three.WebGLRenderer)({ alpha: true, ...options });
  const scene = new three.Scene();
  const camera = connect(window.session, renderer, scene);
  const balls = ballsOf(window.target).map(({ at, radius, colour: color }, renderOrder) => {
    const material = new three.MeshBasicMaterial({ color });
    const ball = new three.Mesh(new three.SphereGeometry(radius), material);
    ball.position.fromArray(at);
    return Object.assign(ball, { renderOrder });
  });
  scene.add(new Anchor(window.target).add(...balls));
  window.swell = () => balls[1].scale.setScalar(3);
  // A resize comes before the renderer is ready.
  await new Promise((resolve) => window.setTimeout(resolve, 100));
  await renderer.setAnimationLoop(() => renderer.render(scene, camera));
  const isReversed = renderer.reversedDepthBuffer ?? renderer.capabilities?.reversedDepthBuffer;
  return { isWebGpu: renderer.backend?.isWebGPUBackend ?? false, isReversed: isReversed ?? false };
}

export async function withBabylon({ isWebGpu, isRightHanded = false, isReversed = false }) {
  const babylon = await import("@babylonjs/core");
  const { anchor, connect, occlude, place, pointIn } = await import("../../dist/ar/babylon.js");
  const canvas = document.createElement("canvas");
  const engine = new (isWebGpu ? babylon.WebGPUEngine : babylon.Engine)(canvas);
  await engine.initAsync?.();
  engine.useReverseDepthBuffer = isReversed;
  const scene = new babylon.Scene(engine);
  scene.useRightHandedSystem = isRightHanded;
  // Where the camera is must not matter.
  const camera = new babylon.FreeCamera("camera", new babylon.Vector3(1, 2, -3), scene);
  camera.setTarget(babylon.Vector3.Zero());
  connect(window.session, camera);
  const [picture, figure] = ["picture", "figure"].map((name) => new babylon.TransformNode(name));
  anchor(picture, window.target, camera);
  figure.parent = picture;
  const balls = ballsOf(window.target).map(({ at, radius, colour }) => {
    const ball = babylon.CreateSphere("ball", { diameter: 2 * radius });
    ball.position.fromArray(pointIn(scene, at));
    ball.material = Object.assign(new babylon.StandardMaterial("flat"), {
      disableLighting: true,
      emissiveColor: babylon.Color3.FromHexString(colour),
    });
    return Object.assign(ball, { parent: figure });
  });
  if (window.target.diameter) occlude(new babylon.Mesh("can"), window.target).parent = picture;
  window.swell = () => balls[1].scaling.setAll(3);
  // The same place for the head, by way of a figure that is moved, turned and scaled.
  window.moveFigure = () => {
    const [x, y, z] = BALLS[0].at;
    place(figure, [0, 0, -2, 0, 0, 2, 0, 0, 2, 0, 0, 0, x - 0.04, y, z + 0.02, 1]);
    balls[0].position.fromArray(pointIn(scene, [0.01, 0, 0.02]));
    balls[0].scaling.setAll(0.5);
    for (const ball of balls.slice(1)) ball.dispose();
  };
  await scene.whenReadyAsync();
  engine.runRenderLoop(() => scene.render());
  return { isWebGpu: engine.isWebGPU, isReversed: engine.useReverseDepthBuffer };
}
