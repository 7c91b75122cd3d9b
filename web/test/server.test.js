// What `tarsus studio` serves, and what it does not.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { buffer } from "node:stream/consumers";
import { after, test } from "node:test";
import { URL } from "node:url";
import { startStudio } from "./browser.js";
import { golden, tarsus } from "./files.js";

const studio = await startStudio(golden("capture.tarsus"));
const { hostname, port } = new URL(studio.url);
after(studio.stop);

async function ask(path, options = {}) {
  const [response] = await once(request({ hostname, port, path, ...options }).end(), "response");
  return { status: response.statusCode, body: await buffer(response) };
}

test("it listens on the loopback address, and serves the pages and the named file", async () => {
  const listening = `0100007F:${Number(port).toString(16).toUpperCase().padStart(4, "0")} `;
  assert.ok(readFileSync("/proc/net/tcp", "utf8").includes(listening));
  assert.match(String((await ask("/")).body), /<title>Tarsus studio/);
  assert.deepEqual((await ask("/opened")).body, readFileSync(golden("capture.tarsus")));
});

test("it serves nothing else, and answers to no other name", async () => {
  for (const path of [
    "/medley.tarsus",
    "/assets/",
    "/../../../bin/tarsus",
    golden("medley.tarsus"),
  ])
    assert.equal((await ask(path)).status, 404, path);
  assert.equal((await ask("/opened", { headers: { host: "studio.example" } })).status, 403);
});

test("a second studio does not share the first one's port", () => {
  assert.throws(() => tarsus("studio", "--port", port), /cannot listen on port/);
});
