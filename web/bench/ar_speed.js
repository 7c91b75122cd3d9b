// The tracker in WebAssembly beside the native one, timed as bench/vision/speed.cpp times it.
//   node bench/ar_speed.js FOOTAGE_FOLDER PATH_OF_vision_speed

import { execFileSync } from "node:child_process";
import console from "node:console";
import { readFileSync } from "node:fs";
import process from "node:process";
import { PictureTracker } from "../dist/ar/index.js";
import { MOVING, parseFootage } from "./ar_footage.js";

const [folder, program] = process.argv.slice(2);

function cpuMilliseconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function meanLeast(frames, stride, work) {
  const least = frames.filter((_, i) => i % stride === 0).map(() => Infinity);
  for (let run = 0; run < 5; run++) {
    least.forEach((best, i) => {
      const start = cpuMilliseconds();
      work(i * stride);
      least[i] = Math.min(best, cpuMilliseconds() - start);
    });
  }
  return least.reduce((sum, value) => sum + value) / least.length;
}

async function timeTracking(picture, frames, stride) {
  const tracker = await PictureTracker.create();
  tracker.add(picture);
  return meanLeast(frames, stride, (i) => {
    if (i === 0 || stride > 1) tracker.reset();
    tracker.track(frames[i], i / 30);
  });
}

const ms = [0, 0, 0, 0];
for (const name of MOVING) {
  const { picture, frames } = parseFootage(
    readFileSync(`${folder}/${name}.grey`),
    readFileSync(`${folder}/${name}.txt`, "utf8"),
  );
  const mirrored = { ...picture, data: Uint8Array.from(picture.data) };
  for (let at = 0; at < mirrored.data.length; at += picture.width)
    mirrored.data.subarray(at, at + picture.width).reverse();
  const learner = await PictureTracker.create();
  const figures = [
    meanLeast([picture], 1, () => learner.add(picture)),
    await timeTracking(picture, frames, 6),
    await timeTracking(mirrored, frames, 6),
    await timeTracking(picture, frames, 1),
  ];
  figures.forEach((value, i) => (ms[i] += value / MOVING.length));
}

const table = execFileSync(program, [folder], { encoding: "utf8" });
console.log(table);
const native = table.match(/^mean +(.*)/m)[1].split(/ +/);
["learn", "find", "absent", "follow"].forEach((name, i) => {
  console.log(
    `${name}: ${ms[i].toFixed(3)} ms in WebAssembly, ${(ms[i] / native[i]).toFixed(2)} times native`,
  );
});
