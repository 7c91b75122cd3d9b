// Error and jitter beside MindAR's core, on the same frames in Chromium.
//   node bench/ar_mindar.js FOOTAGE_FOLDER PATH_OF_node_modules/mind-ar [SEQUENCE...]

import console from "node:console";
import process from "node:process";
import { serve } from "../test/server.js";
import { launchBrowser } from "../test/browser.js";
import { MOVING, STILL } from "./ar_footage.js";

const [footage, mindar, ...chosen] = process.argv.slice(2);
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function medianError(drawn, truth, shift) {
  const errorIn = (corners, frame) =>
    mean(
      corners.map(([x, y], i) =>
        Math.hypot(x + shift - truth[frame][i][0], y + shift - truth[frame][i][1]),
      ),
    );
  const errors = drawn.flatMap((corners, frame) => (corners ? [errorIn(corners, frame)] : []));
  return errors.sort((a, b) => a - b)[errors.length >> 1] ?? NaN;
}

/** The RMS distance of each corner's error from its mean, after the first second. */
function jitter(drawn, truth) {
  const variance = (values) => mean(values.map((value) => (value - mean(values)) ** 2));
  const along = (i, axis) =>
    variance(
      drawn.flatMap((corners, frame) =>
        corners && frame >= 30 ? [corners[i][axis] - truth[frame][i][axis]] : [],
      ),
    );
  return Math.sqrt(mean([0, 1, 2, 3].map((i) => along(i, 0) + along(i, 1))));
}

const server = await serve({ footage, mindar });
const browser = await launchBrowser();
const page = await browser.newPage();
await page.goto(`http://127.0.0.1:${server.port}/test/ar/page.html`);
for (const name of chosen.length > 0 ? chosen : [...STILL, ...MOVING]) {
  const { truth, tarsus, mindAr } = await page.evaluate(
    `import("/bench/ar_mindar_page.js").then((m) => m.compare("${name}"))`,
  );
  // MindAR may count from the centre of the first pixel: it gets whichever origin suits it.
  const errors = [
    medianError(tarsus, truth, 0),
    Math.min(medianError(mindAr, truth, 0), medianError(mindAr, truth, 0.5)),
  ];
  const columns = [tarsus, mindAr].map((drawn, i) => {
    const shaking = STILL.includes(name) ? `, jitter ${jitter(drawn, truth).toFixed(5)}` : "";
    return `${drawn.filter(Boolean).length} frames, error ${errors[i].toFixed(3)}${shaking}`;
  });
  console.log(`${name.padEnd(15)} Tarsus: ${columns[0]}   MindAR: ${columns[1]}`);
}
await browser.close();
server.close();
