// The tracker's tests, and those of a session that need no driver, in three browsers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launchBrowser, OTHER_BROWSERS, openUndriven } from "./browser.js";
import { serve } from "./server.js";

for (const name of ["Chromium", ...OTHER_BROWSERS]) {
  test(name, { timeout: 400_000 }, async (context) => {
    const server = await serve();
    context.after(server.close);
    const url = `http://127.0.0.1:${server.port}/test/ar/suite.html`;
    let exit = new Promise(() => {});
    if (name === "Chromium") {
      const browser = await launchBrowser("--use-fake-device-for-media-stream");
      context.after(() => browser.close());
      await (await browser.newPage({ permissions: ["camera"] })).goto(`${url}?camera`);
    } else {
      exit = openUndriven(context, name, name === "Firefox" ? `${url}?camera` : url);
    }
    const results = await Promise.race([server.report, exit]);
    assert.ok(results.length > 10, JSON.stringify(results));
    for (const { name, errors, notes = [] } of results) {
      await context.test(name, (inner) => {
        for (const note of notes) inner.diagnostic(note);
        assert.deepEqual(errors, []);
      });
    }
  });
}
