/* global document, ImageData, navigator, window */

import { Session } from "../../dist/ar/index.js";
import { collage, film, HEAD, PRINT_WIDTH, sway, toRgba } from "./scene.js";

const imageOf = (grey) => new ImageData(toRgba(grey).data, grey.width);

// Every camera track that is ever opened, to see that each ends.
const tracks = [];
const getUserMedia = navigator.mediaDevices?.getUserMedia.bind(navigator.mediaDevices);
if (getUserMedia) {
  navigator.mediaDevices.getUserMedia = async (wishes) => {
    const stream = await getUserMedia(wishes);
    tracks.push(...stream.getTracks());
    return stream;
  };
}

const events = [];
const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 480 });

async function start(options = {}, from = Session) {
  const session = await from.start({ container: document.getElementById("box"), ...options });
  for (const name of ["found", "lost", "stop"]) session.on(name, () => events.push(name));
  session.on("tap", ({ point, inside }) => (window.tap = { point, inside }));
  session.on("frame", () => (window.frameCount += 1));
  const target = await session.addTarget(imageOf(collage(1)), { width: PRINT_WIDTH });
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

/** Draws a collage on the canvas source, in the first pose of the sway. */
function show(seed) {
  canvas.getContext("2d").putImageData(imageOf(film(collage(seed), sway(0))), 0, 0);
}

Object.assign(window, { addFigure, canvas, events, frameCount: 0, show, start, tracks });
