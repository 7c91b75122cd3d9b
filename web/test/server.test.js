// What `tarsus studio` serves, and what it does not.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { buffer } from "node:stream/consumers";
import { after, test } from "node:test";
import { URL } from "node:url";
import { startStudio } from "./browser.js";
import { golden, tarsus } from "./files.js";

const studio = await startStudio(golden("capture.tarsus"));
const { hostname, port } = new URL(studio.url);
after(studio.stop);

const headOf = (parcel) => JSON.parse(parcel.subarray(0, parcel.indexOf("\n")));
const FROM_THE_PAGE = {
  "content-type": "application/x-tarsus-parcel",
  origin: new URL(studio.url).origin,
};

async function ask(path, options = {}, body = undefined) {
  const asking = request({ hostname, port, path, ...options }).end(body);
  const [response] = await once(asking, "response");
  return { status: response.statusCode, body: await buffer(response) };
}

test("it listens on the loopback address, and serves the pages and the named file", async () => {
  const listening = `0100007F:${Number(port).toString(16).toUpperCase().padStart(4, "0")} `;
  assert.ok(readFileSync("/proc/net/tcp", "utf8").includes(listening));
  assert.match(String((await ask("/")).body), /<title>Tarsus studio/);
  const { body } = await ask("/opened");
  assert.deepEqual(body.subarray(body.indexOf("\n") + 1), readFileSync(golden("capture.tarsus")));
  assert.equal(headOf(body).input, "capture.tarsus");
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

test("only its own pages may ask for a job, and a job never reads the disk", async () => {
  const job = `${JSON.stringify({ job: "clips", input: golden("medley.tarsus"), options: {}, files: [] })}\n`;
  const post = (headers, body = job) =>
    ask("/job", { method: "POST", headers: { ...FROM_THE_PAGE, ...headers } }, body);
  assert.match(headOf((await post()).body).error, /no such file was given/);
  assert.match(headOf((await post({}, job.replace("[]", '[["a", 9]]'))).body).error, /cut short/);
  for (const headers of [{ origin: "http://studio.example" }, { "content-type": "text/plain" }])
    assert.equal((await post(headers, "")).status, 403);
});

test("idle connections do not keep it from answering", async () => {
  const idle = Array.from({ length: 40 }, () => connect(port, hostname));
  let closed = 0;
  await Promise.all(
    idle.map((socket) =>
      once(
        socket.resume().on("close", () => closed++),
        "connect",
      ),
    ),
  );
  assert.equal((await ask("/")).status, 200);
  assert.equal(closed, 0, "it answered only once some had timed out");
  for (const socket of idle) socket.destroy();
});

test("a second studio does not share the first one's port", () => {
  assert.throws(() => tarsus("studio", "--port", port), /cannot listen on port/);
});
