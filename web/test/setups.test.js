// The tarball under each bundler, in a worker, on a server, and with no bundler at all.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { after, test } from "node:test";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import * as vite from "vite";
import webpack from "webpack";
import { launchBrowser, visit } from "./browser.js";
import { corpus, inProject, tarsus, withCorpus } from "./files.js";
import { sample } from "./page/sample.js";
import { makeProject } from "./project.js";
import { serve } from "./server.js";

const root = makeProject();
const at = (path) => join(root, path);
const folders = ["public", "out", "lib", "node_modules"].map((name) => [name, at(name)]);
const [server, browser] = await Promise.all([
  serve({ project: root, ...Object.fromEntries(folders) }),
  launchBrowser(),
]);
after(() => Promise.all([server.close(), browser.close()]));
const expected = await sample(at("public/packed.glb"));

/** Runs a script in a page, checks each foot that it finds, and returns the bytes that it loaded. */
async function check(context, script, head = "") {
  const page = `<link rel="icon" href="data:,">${head}<script type="module" src="${script}"></script>`;
  writeFileSync(at("page.html"), page);
  const tab = await visit(context, browser, `http://127.0.0.1:${server.port}/project/page.html`);
  const feet = await tab.evaluate("feet");
  assert.ok(feet.length > 0);
  for (const foot of feet)
    assert.ok(Math.hypot(...expected.map((x, i) => x - foot[i])) < 1e-5, String(foot));
  return tab.evaluate(() =>
    globalThis.performance
      .getEntriesByType("resource")
      .map(({ name, decodedBodySize }) => ({ name, size: decodedBodySize })),
  );
}

/** Each makes /out/NAME/main.js of an entry. */
const BUNDLERS = {
  esbuild: (entry, outdir) =>
    esbuild.build({ entryPoints: { main: entry }, outdir, bundle: true, format: "esm" }),
  vite: (input, outDir) =>
    vite.build({
      root,
      base: "./",
      configFile: false,
      logLevel: "error",
      build: { outDir, rolldownOptions: { input, output: { entryFileNames: "main.js" } } },
    }),
  async webpack(entry, path, target = "web") {
    const settings = { mode: "production", optimization: { minimize: false }, performance: false };
    const output = { path, module: true, library: { type: "module" } };
    const config = { ...settings, entry, target, output, experiments: { outputModule: true } };
    config.output.filename = "main.js";
    const { errors, warnings } = (await promisify(webpack)(config)).compilation;
    assert.deepEqual([...errors, ...warnings], []);
  },
};

writeFileSync(
  at("only_mixer.js"),
  'import { play } from "./play.js"; window.feet = Promise.all([play("/public/packed.glb")]);',
);

for (const [name, bundle] of Object.entries(BUNDLERS)) {
  test(`a page that ${name} has built plays, and loads the runtime only to use it`, async (context) => {
    const bytes = {};
    for (const entry of ["only_mixer", "both"]) {
      await bundle(at(`${entry}.js`), at(`out/${name}_${entry}`));
      const loaded = await check(context, `/out/${name}_${entry}/main.js`);
      bytes[entry] = loaded.reduce((sum, { size }) => sum + size, 0);
    }
    const runtime = readFileSync(at("node_modules/tarsus-motion/web/dist/runtime.wasm"));
    assert.ok(bytes.both - bytes.only_mixer > runtime.length, JSON.stringify(bytes));
  });
}

test("a worker plays, under each bundler", async (context) => {
  for (const name of ["vite", "webpack"]) {
    await BUNDLERS[name](at("in_worker.js"), at(`out/${name}_worker`));
    await check(context, `/out/${name}_worker/main.js`);
  }
  // For esbuild a worker is one more entry.
  const entryPoints = [at("in_worker.js"), at("both.js")];
  await esbuild.build({ entryPoints, outdir: at("out/worker"), bundle: true, format: "esm" });
  await check(context, "/out/worker/in_worker.js");
});

test("an import map needs one file, with the oldest three.js and the newest", async (context) => {
  for (const [three, file, script] of [
    ["three", "tarsus-three.js", "both.js"],
    ["three-r170", "tarsus-three.js", "both.js"],
    ["three-r170", "tarsus-mixer.js", "only_mixer.js"],
  ]) {
    const one = `/node_modules/tarsus-motion/web/dist/${file}`;
    const imports = {
      three: `/node_modules/${three}/build/three.module.js`,
      "three/addons/": `/node_modules/${three}/examples/jsm/`,
      "tarsus-motion": one,
      "tarsus-motion/three": one,
    };
    const map = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
    const loaded = await check(context, script, map);
    assert.equal(loaded.filter(({ name }) => name.includes("tarsus-motion")).length, 1);
  }
});

test("the WebAssembly comes from where it is said to", async (context) => {
  const folder = "/node_modules/tarsus-motion/web/dist";
  writeFileSync(
    at("elsewhere.js"),
    `import { setWasmUrl } from "tarsus-motion/three";
    import { play } from "./play.js";
    setWasmUrl("${folder}");
    window.feet = Promise.all([play("/public/packed.glb")]);`,
  );
  await BUNDLERS.vite(at("elsewhere.js"), at("out/elsewhere"));
  const loaded = await check(context, "/out/elsewhere/main.js");
  const modules = loaded.filter(({ name }) => name.endsWith(".wasm"));
  assert.deepEqual(
    modules.map(({ name }) => name.replace(/^http:..[^/]*/, "")),
    [`${folder}/clips.wasm`],
  );
});

test("on a server, importing any entry does nothing, bundled or not", async () => {
  const { exports } = JSON.parse(readFileSync(at("node_modules/tarsus-motion/package.json")));
  const entries = Object.keys(exports).filter((entry) => !entry.includes("*"));
  const lines = entries.map(
    (entry, i) => `export * as entry${i} from "tarsus-motion${entry.slice(1)}";`,
  );
  writeFileSync(at("entries.js"), lines.join("\n"));
  await BUNDLERS.webpack(at("entries.js"), at("out/server"), "node20");
  for (const file of ["./entries.js", "./out/server/main.js"]) {
    const program = `
      const refuse = (what) => () => { console.error(what); process.exit(1); };
      globalThis.fetch = refuse("fetch");
      for (const name of ["compile", "instantiate", "Module"]) WebAssembly[name] = refuse(name);
      console.log(Object.keys(await import("${file}")).length);`;
    const words = ["--input-type=module", "--eval", program];
    assert.equal(Number(execFileSync(process.execPath, words, { cwd: root })), entries.length);
  }
});

const blocksOf = (language) =>
  readFileSync(inProject("docs/three.md"), "utf8")
    .split(`\`\`\`${language}\n`)
    .slice(1)
    .map((rest) => rest.split("```")[0]);

test("the manual's import map works as it is written", async (context) => {
  cpSync(at("node_modules/tarsus-motion/web/dist/tarsus-mixer.js"), at("lib/tarsus-mixer.js"));
  symlinkSync(at("node_modules/three"), at("lib/three"));
  await check(context, "only_mixer.js", blocksOf("html")[0]);
});

test("the manual's examples run as they are written", withCorpus, async (context) => {
  const state = { name: "move", blend: "speed", clips: ["idle", "walk", "run"] };
  writeFileSync(at("graph.json"), JSON.stringify({ parameters: { speed: 0 }, state, feet: {} }));
  tarsus("pack", at("public/mannequin.tarsus"), "--graph", at("graph.json"), "-o", at("small.glb"));
  cpSync(at("public/mannequin.tarsus"), at("moves.tarsus"));
  cpSync(corpus("../vrm/debug_robot.vrm"), at("avatar.vrm"));
  cpSync(corpus("../fbx/pab_walk.fbx"), at("Samba%20Dancing.fbx"));

  const IMPORT = /^import .*$/gm;
  const blocks = blocksOf("js");
  writeFileSync(
    at("manual.jsx"),
    `import { VRMLoaderPlugin } from "@pixiv/three-vrm";
    import { createRoot } from "@react-three/fiber";
    import { useEffect } from "react";
    import { Archive, Graph } from "tarsus-motion";
    import { Character, Mixer, tarsusPlugin, withRootMotion } from "tarsus-motion/three";
    import * as THREE from "three";
    import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
    ${blocks.join("").match(IMPORT).join("\n")}
    ${blocksOf("jsx")[0].replace("/small.glb", "small.glb")}
    const loader = new GLTFLoader().register(tarsusPlugin).register((p) => new VRMLoaderPlugin(p));
    window.done = (async () => {
      const gltf = await loader.loadAsync("small.glb");
      const { vrm } = (await loader.loadAsync("avatar.vrm")).userData;
      const [mixer, walk] = [new Mixer(gltf.scene), gltf.animations[1]];
      const [level, steering, seconds] = [new THREE.Mesh(new THREE.BoxGeometry()), 1, 0.1];
      ${blocks.map((block) => `{ ${block.replace(IMPORT, "")} }`).join("\n")}
      const root = createRoot(document.body.appendChild(document.createElement("canvas")));
      await root.configure();
      const store = root.render(<Hero />);
      const foot = () => store.getState().scene.getObjectByName("shinL")?.quaternion.x;
      const seen = new Set();
      while (seen.add(foot()).size < 5) await new Promise(requestAnimationFrame);
      return gltf.scene.position.length();
    })();`,
  );
  const entryPoints = [at("manual.jsx")];
  await esbuild.build({
    entryPoints,
    outdir: at("out"),
    bundle: true,
    format: "esm",
    jsx: "automatic",
  });
  writeFileSync(
    at("page.html"),
    '<link rel="icon" href="data:,"><script type="module" src="/out/manual.js"></script>',
  );
  const tab = await visit(context, browser, `http://127.0.0.1:${server.port}/project/page.html`);
  assert.ok((await tab.evaluate("done")) > 0.1, "the character did not move");
});
