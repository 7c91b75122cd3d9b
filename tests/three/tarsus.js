import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";

/** Runs the program that TARSUS_PROGRAM names, and returns what it prints with --json. */
export function tarsus(...args) {
  const options = { maxBuffer: 2 ** 29, stdio: ["ignore", "pipe", "pipe"] };
  return JSON.parse(execFileSync(process.env.TARSUS_PROGRAM, [...args, "--json"], options));
}

/** A folder of the corpus. Where that is absent, ends the test and says that it was skipped. */
export function corpus(name) {
  const folder = join(process.env.TARSUS_SHARED_DIR, "corpus", name);
  if (existsSync(folder)) return folder;
  process.stdout.write(`Skipped: there is no corpus at ${folder}\n`);
  process.exit(0);
}
