// The archives and models that the tests share.

import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { fileURLToPath, URL } from "node:url";
import { parse } from "smol-toml";
import { tarsusPlugin } from "tarsus-motion/three";
import { MeshBasicMaterial } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const program = inProject("build/release/bin/tarsus");
export const golden = (name) => inProject(`tests/golden/${name}`);
export const corpus = (name) => inProject(`../shared/corpus/gltf/${name}`);
export const toml = (path) => parse(readFileSync(path, "utf8"));

/** The options of a test that needs the corpus. */
export const withCorpus = { skip: !existsSync(corpus("")) && "there is no corpus in ../shared" };

export function tarsus(...words) {
  const options = { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 };
  return execFileSync(program, words, options);
}

/** The path of a corpus file's archive. */
export function compressed(name) {
  mkdirSync(inProject("build/web"), { recursive: true });
  const path = inProject(`build/web/${basename(name)}.tarsus`);
  tarsus("compress", corpus(name), "--effort", "fast", "--no-meshes", "-o", path);
  return path;
}

/** The path of a corpus file's packed GLB. */
export function packed(name, ...words) {
  mkdirSync(inProject("build/web"), { recursive: true });
  const path = inProject(`build/web/${basename(name)}.packed.glb`);
  tarsus("pack", resolve(corpus(""), name), "--effort", "fast", ...words, "-o", path);
  return path;
}

/** A corpus file or a path as GLTFLoader reads it, but for its pictures, which need a browser. */
export function loadModel(name, ...plugins) {
  const path = resolve(corpus(""), name);
  const withoutBrowser = ({ json }) => ({
    name: "without_browser",
    loadMaterial: async () => new MeshBasicMaterial(),
    loadTexture: async () => null,
    loadBufferView(index) {
      const { buffer, byteOffset = 0, byteLength } = json.bufferViews[index];
      const { uri } = json.buffers[buffer];
      if (!uri) return null;
      const whole = uri.startsWith("data:")
        ? Buffer.from(uri.split(",")[1], "base64")
        : readFileSync(resolve(path, "..", uri));
      const bytes = whole.subarray(byteOffset, byteOffset + byteLength);
      return Promise.resolve(new Uint8Array(bytes).buffer);
    },
  });
  const loader = new GLTFLoader();
  for (const plugin of [withoutBrowser, tarsusPlugin, ...plugins]) loader.register(plugin);
  return loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
}

/** The hashes that the native tests hold, with what it takes to compute them again. */
export function goldenRuns() {
  const table = readFileSync(golden("playback.cpp"), "utf8");
  const sampling = [...table.matchAll(/"(\w+\.tarsus)",\s*0x\w+,\s*\{([^}]*)\}/g)].map(
    ([, name, hashes]) => {
      const json = (...words) => JSON.parse(tarsus(...words, golden(name), "--json"));
      const timesOf = (clip) =>
        json("pose", "--clip", clip.name, "--all-frames").poses.map(({ time }) => time);
      const inModelSpace = hashes.match(/0x\w+/g)[5];
      return {
        name,
        hash: inModelSpace.slice(2).toLowerCase(),
        frameTimes: json("inspect").clips.map(timesOf),
      };
    },
  );
  const scripted = (name, graph, inputs) => ({
    hash: readFileSync(golden("characters/main.cpp"), "utf8").match(`${name} = 0x(\\w+)`)[1],
    graph: toml(golden(`characters/${graph}.toml`)),
    inputs: toml(golden(`characters/${inputs}.toml`)),
  });
  const script = scripted("kRunHash", "hero", "adventure");
  const matched = scripted("kMatchedHash", "matched", "wander");
  const strolls = readFileSync(golden("robots/main.cpp"), "utf8").matchAll(
    /strolls_golden\("(\w+)", "(\w+)", 0x(\w+)/g,
  );
  const gaits = [...strolls].map(([, robot, gait, hash]) => ({
    robot,
    gait,
    hash: hash.toLowerCase(),
  }));
  return { sampling, script, matched, gaits };
}
