import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import process from "node:process";
import { test } from "node:test";
import { inProject } from "./files.js";

test("the runtime entry is at most 80 KB after Brotli", () => {
  const printed = execFileSync(process.execPath, [inProject("web/bench/sizes.js"), "runtime"], {
    encoding: "utf8",
  });
  assert.ok(Number(/= (\d+) bytes/.exec(printed)[1]) <= 80_000, printed);
});
