// Browsers, and `tarsus studio` to point them at.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { URL } from "node:url";
import { chromium } from "playwright-core";
import { program } from "./files.js";

export function launchBrowser(...more) {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? String(execFileSync("which", ["chromium"])).trim(),
    args: [
      "--enable-unsafe-swiftshader",
      "--disable-background-networking",
      "--disable-quic",
      ...more,
    ],
  });
}

export const WEBGPU_FLAGS = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
  "--use-angle=swiftshader",
];

/** Each gives the command that opens a page, with a home of its own. */
const BROWSERS = {
  Firefox(home) {
    // So that it asks no other host for anything, and has a camera of its own making.
    const on = [
      "network.dns.disabled",
      "media.navigator.streams.fake",
      "media.navigator.permission.disabled",
    ];
    writeFileSync(
      join(home, "user.js"),
      on.map((name) => `user_pref("${name}", true);`).join("\n"),
    );
    return ["xvfb-run", "--auto-servernum", "firefox-esr", "--no-remote", "--profile", home];
  },
  WebKit() {
    const found = execFileSync("find", ["/usr/lib", "-maxdepth", "3", "-name", "MiniBrowser"]);
    return ["xvfb-run", "--auto-servernum", String(found).split("\n")[0]];
  },
};

export const OTHER_BROWSERS = Object.keys(BROWSERS);

/** Opens a page, which must report for itself, until the test ends. Resolves if the browser exits. */
export function openUndriven(context, name, url) {
  const home = mkdtempSync(join(tmpdir(), "tarsus-browser-"));
  const [command, ...words] = BROWSERS[name](home);
  const child = spawn(command, [...words, url], {
    detached: true,
    stdio: "ignore",
    env: { ...process.env, HOME: home },
  });
  const exit = once(child, "exit");
  context.after(async () => {
    // Not SIGKILL, after which Xvfb would leave its lock.
    if (child.exitCode === null) process.kill(-child.pid, "SIGTERM");
    await exit;
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  });
  return exit;
}

/** Runs until `stop`. */
export async function startStudio(...words) {
  const server = spawn(program, ["studio", "--port", "0", "--json", ...words]);
  const [line] = await Promise.race([
    once(createInterface(server.stdout), "line"),
    once(server, "exit"),
  ]);
  assert.equal(typeof line, "string", String(server.stderr.read()));
  return { url: JSON.parse(line).url, stop: () => server.kill() };
}

/** A page that fails its test if it logs an error, or asks another host for anything. */
export async function visit(context, browser, url, options = {}) {
  const own = await browser.newContext({ viewport: { width: 780, height: 480 }, ...options });
  const page = await own.newPage();
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => {
    const { origin, protocol } = new URL(request.url());
    if (protocol !== "data:" && origin !== new URL(url).origin) faults.push(request.url());
  });
  context.after(async () => {
    await own.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}
