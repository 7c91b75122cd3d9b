// Chromium, and `tarsus studio` to point it at.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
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
  const page = await browser.newPage({ viewport: { width: 780, height: 480 }, ...options });
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => {
    const { origin, protocol } = new URL(request.url());
    if (protocol !== "data:" && origin !== new URL(url).origin) faults.push(request.url());
  });
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}
