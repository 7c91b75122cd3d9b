// What a page downloads for each entry, after Brotli.
//   node bench/sizes.js [ENTRY...]

import console from "node:console";
import { readFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";
import { brotliCompressSync } from "node:zlib";
import { build } from "vite";

const inDist = (path) => fileURLToPath(new URL(`../dist/${path}`, import.meta.url));
const packed = (bytes) => brotliCompressSync(bytes).length;

const asked = process.argv.slice(2);
for (const entry of asked.length > 0 ? asked : ["runtime", "three", "robots", "compressor"]) {
  const external = entry === "three" ? [/^three/, /runtime/] : [];
  const input = inDist(`${entry}/index.js`);
  const rolldownOptions = { input, external, preserveEntrySignatures: "strict" };
  const { output } = await build({
    configFile: false,
    logLevel: "error",
    build: { write: false, assetsInlineLimit: 0, rolldownOptions },
  });
  const script = packed(output.map(({ code = "" }) => code).join(""));
  const wasm = entry === "three" ? 0 : packed(readFileSync(inDist(`${entry}.wasm`)));
  console.log(`${entry.padEnd(11)} ${wasm} + ${script} = ${wasm + script} bytes`);
}
if (asked.length === 0)
  console.log(`fbx         ${packed(readFileSync(inDist("fbx.wasm")))} bytes`);
