// The tarball, installed in a Vite project outside the checkout, in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { build, createServer, preview } from "vite";
import { launchBrowser, visit } from "./browser.js";
import { golden, goldenRuns, inProject, tarsus } from "./files.js";
import { picture } from "./pixels.js";

const root = mkdtempSync(join(tmpdir(), "tarsus-vite-"));
const run = (cwd, program, ...words) =>
  execFileSync(program, words, { cwd, encoding: "utf8" }).trim();
const runs = goldenRuns();

cpSync(inProject("web/test/page"), root, { recursive: true });
cpSync(inProject("web/test/hashes.js"), join(root, "hashes.js"));
for (const name of ["characters/mannequin.tarsus", ...runs.sampling.map(({ name }) => name)]) {
  cpSync(golden(name), join(root, "public", basename(name)));
}
writeFileSync(join(root, "package.json"), "{}");
const quietly = ["--ignore-scripts", "--silent", "--offline", "--no-audit"];
run(root, "npm", "install", ...quietly, run(root, "npm", "pack", ...quietly, inProject(".")));
symlinkSync(inProject("node_modules/three"), join(root, "node_modules/three"));

const browser = await launchBrowser();
after(async () => {
  await browser.close();
  rmSync(root, { recursive: true });
});

const options = { root, configFile: false, logLevel: "error", server: { host: "127.0.0.1" } };

async function open(context, server, path = "") {
  const page = await visit(context, browser, server.resolvedUrls.local[0] + path);
  context.after(() => server.close());
  if (!path) await page.waitForFunction("window.hashes");
  return page;
}

test("under Vite's server, Chromium gives the native golden hashes", async (context) => {
  const page = await open(context, await (await createServer(options)).listen());
  const expected = [...runs.sampling, runs.script, ...runs.gaits].map(({ hash }) => hash);
  assert.deepEqual(await page.evaluate((given) => globalThis.hashes(given), runs), expected);
});

test("in a built page, a crowd draws what three.js's own skinning does", async (context) => {
  await build(options);
  const page = await open(context, await preview(options));
  const { apart, moved, calls } = await page.evaluate("drawBoth()");
  assert.ok(moved > 1000, `the pose changed only ${moved} values`);
  assert.ok(apart < moved / 100, `${apart} values differ`);
  assert.ok(calls[0] <= calls[1] + 12, `400 figures took ${calls[0]} calls, and one ${calls[1]}`);
});

test("the README's examples run as they are written, and the figure moves", async (context) => {
  const hero = join(root, "public/hero");
  tarsus("convert", golden("characters/mannequin.tarsus"), "-o", `${hero}.glb`);
  tarsus("compress", `${hero}.glb`, "--no-meshes", "-o", `${hero}.tarsus`);
  const blocks = [
    ...readFileSync(inProject("web/README.md"), "utf8").matchAll(/```js\n(.*?)```/gs),
  ];
  assert.equal(blocks.length, 5);
  writeFileSync(
    join(root, "readme.js"),
    `${blocks.map(([, code]) => code).join("")}window.done = true;`,
  );
  writeFileSync(
    join(root, "readme.html"),
    '<link rel="icon" href="data:,"><script type="module" src="readme.js"></script>',
  );
  await build({ ...options, build: { rolldownOptions: { input: join(root, "readme.html") } } });

  const page = await open(context, await preview(options), "readme.html");
  await page.waitForFunction("window.done");
  const first = await picture(page, "canvas", (shot) => shot.count((red) => red > 40) > 100);
  await picture(page, "canvas", (shot) => shot.changedFrom(first) > 10);
});
