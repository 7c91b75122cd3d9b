// The tracker's tests, and those of a session that need no driver, in three browsers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { launchBrowser, OTHER_BROWSERS, openUndriven } from "./browser.js";
import { serve } from "./server.js";

/** The results, or nothing if the page does not report in two minutes. */
async function runSuite(context, name) {
  const server = await serve();
  context.after(server.close);
  const url = `http://127.0.0.1:${server.port}/test/ar/suite.html`;
  const endings = [server.report, setTimeout(120_000, undefined, { ref: false })];
  if (name === "Chromium") {
    const browser = await launchBrowser("--use-fake-device-for-media-stream");
    context.after(() => browser.close());
    await (await browser.newPage({ permissions: ["camera"] })).goto(`${url}?camera`);
  } else {
    // WebKit would ask a person before it gave its fake camera.
    endings.push(openUndriven(context, name, name === "Firefox" ? `${url}?camera` : url));
  }
  return Promise.race(endings);
}

for (const name of ["Chromium", ...OTHER_BROWSERS]) {
  test(name, async (context) => {
    let results = await runSuite(context, name);
    // WebKitGTK 2.50 now and then deadlocks, in its own code, while streams are being replaced.
    for (let again = 0; !results && name === "WebKit" && again < 2; again++) {
      context.diagnostic("it froze, and is started again");
      results = await runSuite(context, name);
    }
    assert.ok(results?.length > 10, JSON.stringify(results));
    for (const { name, errors, notes = [] } of results) {
      await context.test(name, (inner) => {
        for (const note of notes) inner.diagnostic(note);
        assert.deepEqual(errors, []);
      });
    }
  });
}
