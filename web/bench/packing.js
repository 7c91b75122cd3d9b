// What a page downloads for a model: `tarsus pack` at 1 mm beside `gltfpack -cc`, after Brotli 11.
//   node bench/packing.js MODEL...
// A model that is in centimetres has ":cm" after its name.

import { execFileSync } from "node:child_process";
import console from "node:console";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";
import { brotliCompressSync } from "node:zlib";

const program = fileURLToPath(new URL("../../build/release/bin/tarsus", import.meta.url));
const gltfpack = join(dirname(createRequire(import.meta.url).resolve("gltfpack")), "cli.js");
const folder = mkdtempSync(join(tmpdir(), "packing-"));
const output = join(folder, "out.glb");
const run = (file, ...words) => execFileSync(file, words, { stdio: "pipe" });
const downloaded = () => brotliCompressSync(readFileSync(output)).length;
const grouped = (number) => number.toLocaleString("en");

console.log("| model | clips | gltfpack | Tarsus | ratio | without unused attributes |");
console.log("|---|---|---|---|---|---|");
for (const word of process.argv.slice(2)) {
  const model = word.replace(/:cm$/, "");
  const pack = ["pack", model, "-o", output, "--json", "--error", word === model ? "1mm" : "0.1m"];
  run(process.execPath, gltfpack, "-cc", "-i", model, "-o", output);
  const theirs = downloaded();
  const { clips, bytes } = JSON.parse(run(program, ...pack));
  const ours = downloaded();
  const isSame = JSON.parse(run(program, ...pack, "--no-unused-attributes")).bytes === bytes;
  const ratios = [ours, isSame ? ours : downloaded()].map((size) => (size / theirs).toFixed(3));
  const name = basename(model).replace(/\.\w+$/, "");
  console.log(`| ${[name, clips.length, grouped(theirs), grouped(ours), ...ratios].join(" | ")} |`);
}
rmSync(folder, { recursive: true });
