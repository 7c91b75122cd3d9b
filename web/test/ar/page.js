/* global document, Event, EventTarget, ImageData, navigator, window */

import * as ar from "../../dist/ar/index.js";
import { collage, film, HEAD, PRINT_WIDTH, sway, toRgba } from "./scene.js";

const imageOf = (grey) => new ImageData(toRgba(grey).data, grey.width);

// Every camera track that is ever opened, to see that each ends.
const tracks = [];
let canvasFaces;
const getUserMedia = navigator.mediaDevices?.getUserMedia.bind(navigator.mediaDevices);
if (getUserMedia) {
  navigator.mediaDevices.getUserMedia = async (wishes) => {
    // The visitor's answer.
    await window.gate?.();
    const stream = canvasFaces ? streamOfCanvas() : await getUserMedia(wishes);
    tracks.push(...stream.getTracks());
    return stream;
  };
}

const events = [];
const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 480 });

/** From now on a camera films the canvas, and says that it faces this way. */
const filmCanvas = (facingMode) => (canvasFaces = facingMode);

function streamOfCanvas() {
  const stream = canvas.captureStream(20);
  const [track] = stream.getTracks();
  const facingMode = canvasFaces;
  track.getSettings = () => ({ facingMode });
  // Firefox gives a track's listeners no event that a script made.
  const target = new EventTarget();
  for (const name of ["addEventListener", "removeEventListener", "dispatchEvent"])
    track[name] = target[name].bind(target);
  const repaint = () => {
    canvas.getContext("2d").drawImage(canvas, 0, 0);
    if (track.readyState === "live") window.setTimeout(repaint, 50);
  };
  repaint();
  return stream;
}

function setHidden(value) {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}

async function start({ wrapping, ...options } = {}, from = ar.Session) {
  const session = await from.start({ container: document.getElementById("box"), ...options });
  for (const name of ["found", "lost", "stop"]) session.on(name, () => events.push(name));
  session.on("tap", ({ point, inside }) => (window.tap = { point, inside }));
  session.on("frame", () => (window.frameCount += 1));
  const target = await session.addTarget(imageOf(collage(1)), { width: PRINT_WIDTH, ...wrapping });
  Object.assign(window, { session, target });
}

async function addFigure() {
  const three = await import("three");
  const { Anchor, connect } = await import("../../dist/ar/three.js");
  const renderer = new three.WebGLRenderer({ alpha: true });
  const scene = new three.Scene();
  const camera = connect(window.session, renderer, scene);
  const head = new three.Mesh(
    new three.SphereGeometry(0.025 * PRINT_WIDTH),
    new three.MeshBasicMaterial({ color: "magenta" }),
  );
  head.position.fromArray(HEAD).multiplyScalar(PRINT_WIDTH);
  scene.add(new Anchor(window.target).add(head));
  renderer.setAnimationLoop(() => renderer.render(scene, camera));
}

/** Draws a collage on the canvas, in the first pose of the sway, or that turned anticlockwise. */
function show(seed, isTurned = false) {
  const { data, width, height } = film(collage(seed), sway(0));
  const turned = (_, i) => data[(i % height) * width + width - 1 - Math.floor(i / height)];
  const frame = isTurned
    ? { data: data.map(turned), width: height, height: width }
    : { data, width, height };
  if (canvas.width !== frame.width)
    Object.assign(canvas, { width: frame.width, height: frame.height });
  paint(frame);
}

function paint(frame) {
  canvas.getContext("2d").putImageData(imageOf(frame), 0, 0);
}

Object.assign(window, {
  addFigure,
  ar,
  canvas,
  collage,
  events,
  filmCanvas,
  frameCount: 0,
  imageOf,
});
Object.assign(window, { paint, setHidden, show, start, tracks });
