// The tarball, installed in a Vite project outside the checkout, in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import process from "node:process";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { build, createServer, preview } from "vite";
import { golden, goldenRuns, inProject } from "./files.js";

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
run(root, "npm", "install", ...quietly, run(root, "npm", "pack", ...quietly, inProject("web")));
symlinkSync(inProject("web/node_modules/three"), join(root, "node_modules/three"));

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? run(root, "which", "chromium"),
  args: ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-quic"],
});
after(async () => {
  await browser.close();
  rmSync(root, { recursive: true });
});

const options = { root, configFile: false, logLevel: "error", server: { host: "127.0.0.1" } };

async function open(context, server) {
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  context.after(async () => {
    await page.close();
    await server.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(server.resolvedUrls.local[0]);
  await page.waitForFunction("window.hashes");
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
