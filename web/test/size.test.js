import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import process from "node:process";
import { test } from "node:test";
import { inProject } from "./files.js";

test("the runtime entry is at most 90 KB after Brotli", () => {
  const printed = execFileSync(process.execPath, [inProject("web/bench/sizes.js"), "runtime"], {
    encoding: "utf8",
  });
  assert.ok(Number(/= (\d+) bytes/.exec(printed)[1]) <= 90_000, printed);
});
