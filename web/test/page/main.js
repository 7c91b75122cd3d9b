// The golden hashes, in a page that uses the installed package.

import * as runtime from "tarsus-motion";
import * as robots from "tarsus-motion/robots";
import { gaitHash, samplingHash, scriptHash } from "./hashes.js";

const { Archive, Graph } = runtime;

window.hashes = async ({ sampling, script, gaits }) => {
  const all = [];
  for (const { name, frameTimes } of sampling)
    all.push(samplingHash(runtime, await Archive.open(name), frameTimes));
  const graph = new Graph(await Archive.open("mannequin.tarsus"), script.graph);
  all.push(scriptHash(runtime, graph, script.inputs, 600));
  for (const run of gaits) all.push(await gaitHash(robots, run));
  return all;
};

// For a browser that no program drives.
if (window.location.search === "?report") {
  const runs = await (await window.fetch("runs.json")).json();
  const body = JSON.stringify(await window.hashes(runs).catch(String));
  await window.fetch("report", { method: "POST", body });
}
