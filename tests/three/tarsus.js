import { execFileSync } from "node:child_process";
import process from "node:process";

/** Runs the program that TARSUS_PROGRAM names, and returns what it prints with --json. */
export function tarsus(...args) {
  const options = { maxBuffer: 2 ** 29, stdio: ["ignore", "pipe", "pipe"] };
  return JSON.parse(execFileSync(process.env.TARSUS_PROGRAM, [...args, "--json"], options));
}
