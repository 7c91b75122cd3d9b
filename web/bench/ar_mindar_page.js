// Runs in the page. Each tracker gives, for each frame, the picture's corners as its filtered pose
// and its projection draw them, or nothing.

/* global document, fetch, ImageData, performance */

import { PictureTracker } from "../dist/ar/index.js";
import { toRgba } from "../test/ar/scene.js";
import { parseFootage } from "./ar_footage.js";

function canvasOf(grey, canvas = document.createElement("canvas")) {
  Object.assign(canvas, { width: grey.width, height: grey.height });
  canvas.getContext("2d").putImageData(new ImageData(toRgba(grey).data, grey.width), 0, 0);
  return canvas;
}

function draw(matrix, focal, points) {
  return points.map((point) => {
    const [x, y, z] = [0, 1, 2].map((row) =>
      point.reduce((sum, value, i) => sum + matrix[4 * i + row] * value, matrix[12 + row]),
    );
    return [320 - (focal * x) / z, 240 + (focal * y) / z];
  });
}

async function runTarsus({ picture, frames }) {
  const tracker = await PictureTracker.create();
  const z = tracker.add(picture).height / 2;
  const corners = [
    [-0.5, 0, -z],
    [0.5, 0, -z],
    [0.5, 0, z],
    [-0.5, 0, z],
  ];
  return frames.map((frame, i) => {
    const {
      lens,
      sightings: [seen],
    } = tracker.track(frame, i / 30);
    return seen && draw(seen.cameraFromPicture, lens.focalX, corners);
  });
}

const compiled = new Map();

/** Its own loop and default settings, with a clock that advances by one frame for each frame. */
async function runMindAr({ picture, frames }) {
  const { Compiler, Controller } = await import("/mindar/dist/mindar-image.prod.js");
  const key = picture.data.reduce((sum, value) => sum + value);
  if (!compiled.has(key)) {
    const compiler = new Compiler();
    await compiler.compileImageTargets([canvasOf(picture)], () => {});
    compiled.set(key, compiler.exportData());
  }
  const { width, height } = picture;
  const corners = [
    [0, height, 0],
    [width, height, 0],
    [width, 0, 0],
    [0, 0, 0],
  ];
  const input = canvasOf(frames[0]);
  const drawn = [];
  const now = Date.now;
  Date.now = () => performance.timeOrigin + (1000 * drawn.length) / 30;
  await new Promise((resolve) => {
    let latest;
    const onUpdate = ({ type, worldMatrix }) => {
      if (type === "updateMatrix") latest = worldMatrix;
      if (type !== "processDone") return;
      // It goes on showing a lost picture for some frames. Those are not held against it.
      const isFresh = latest && controller.trackingStates[0].isTracking;
      drawn.push(isFresh ? draw(latest, controller.projectionTransform[0][0], corners) : undefined);
      if (drawn.length < frames.length) return canvasOf(frames[drawn.length], input);
      controller.dispose();
      resolve();
    };
    const controller = new Controller({ inputWidth: 640, inputHeight: 480, onUpdate });
    controller.addImageTargetsFromBuffer(compiled.get(key));
    controller.processVideo(input);
  });
  Date.now = now;
  return drawn;
}

export async function compare(name) {
  const bytes = new Uint8Array(await (await fetch(`/footage/${name}.grey`)).arrayBuffer());
  const footage = parseFootage(bytes, await (await fetch(`/footage/${name}.txt`)).text());
  return {
    truth: footage.truth,
    tarsus: await runTarsus(footage),
    mindAr: await runMindAr(footage),
  };
}
