// The tarball, installed in a Vite project outside the checkout, in three browsers.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { build, createServer, preview } from "vite";
import { launchBrowser, openUndriven, OTHER_BROWSERS, visit } from "./browser.js";
import { golden, goldenRuns, inProject, tarsus } from "./files.js";
import { picture } from "./pixels.js";
import { makeProject } from "./project.js";

const runs = goldenRuns();
const expected = [...runs.sampling, runs.script, ...runs.gaits].map(({ hash }) => hash);
const root = makeProject(runs.sampling.map(({ name }) => name));
const browser = await launchBrowser();
after(() => browser.close());

const options = { root, configFile: false, logLevel: "error", server: { host: "127.0.0.1" } };

async function open(context, server, path = "") {
  const page = await visit(context, browser, server.resolvedUrls.local[0] + path);
  context.after(() => server.close());
  if (!path) await page.waitForFunction("window.hashes");
  return page;
}

test("under Vite's server, Chromium gives the native golden hashes", async (context) => {
  const page = await open(context, await (await createServer(options)).listen());
  assert.deepEqual(await page.evaluate((given) => globalThis.hashes(given), runs), expected);
});

for (const name of OTHER_BROWSERS) {
  test(`${name} gives the native golden hashes`, { timeout: 300_000 }, async (context) => {
    writeFileSync(join(root, "public/runs.json"), JSON.stringify(runs));
    await build(options);
    let listener;
    const report = new Promise((resolve) => {
      listener = async (request, response) => response.end(resolve(await json(request)));
    });
    const configurePreviewServer = ({ middlewares }) => void middlewares.use("/report", listener);
    const server = await preview({
      ...options,
      plugins: [{ name: "report", configurePreviewServer }],
    });
    context.after(() => server.close());

    const exit = openUndriven(context, name, `${server.resolvedUrls.local[0]}?report`);
    assert.deepEqual(await Promise.race([report, exit]), expected);
  });
}

test("the README's examples run as they are written, and the figure moves", async (context) => {
  const hero = join(root, "public/hero");
  tarsus("convert", golden("characters/mannequin.tarsus"), "-o", `${hero}.glb`);
  const readme = readFileSync(inProject("web/README.md"), "utf8");
  execSync(readme.match(/```sh\n(.*?)```/s)[1], { cwd: join(root, "public"), stdio: "pipe" });
  const blocks = [...readme.matchAll(/```js\n(.*?)```/gs)];
  assert.equal(blocks.length, 6);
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
