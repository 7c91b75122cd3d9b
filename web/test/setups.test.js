// The tarball under each bundler, in a worker, on a server, and with no bundler at all.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { after, test } from "node:test";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import * as vite from "vite";
import webpack from "webpack";
import { launchBrowser, visit } from "./browser.js";
import { sample } from "./page/sample.js";
import { makeProject } from "./project.js";
import { serve } from "./server.js";

const root = makeProject();
const at = (path) => join(root, path);
const folders = ["public", "out", "node_modules"].map((name) => [name, at(name)]);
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
