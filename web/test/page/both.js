import { play } from "./play.js";
import { sample } from "./sample.js";

const url = new globalThis.URL("/public/packed.glb", globalThis.location.href).href;
globalThis.feet = Promise.all([play(url), sample(url)]);
if (!globalThis.document) globalThis.feet.then((feet) => globalThis.postMessage(feet));
