// What a page downloads for each use of the package, after Brotli.
//   node bench/sizes.js

import console from "node:console";
import { writeFileSync } from "node:fs";
import { fileURLToPath, URL } from "node:url";
import { brotliCompressSync } from "node:zlib";
import { build } from "vite";

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const packed = (bytes) => brotliCompressSync(bytes).length;

/** What each page imports, and the module that it then loads. */
const USES = {
  mixer: ['{ Mixer, tarsusPlugin } from "tarsus-motion/three"', "clips"],
  runtime: ['* from "tarsus-motion"; export * as three from "tarsus-motion/three"', "runtime"],
  robots: ['* from "tarsus-motion/robots"', "robots"],
  compressor: ['* from "tarsus-motion/compressor"', "compressor"],
  fbx: ['* from "tarsus-motion/compressor"', "fbx"],
};

for (const [use, [exported, module]] of Object.entries(USES)) {
  const input = inProject("build/web/sizes.js");
  writeFileSync(input, `export ${exported};`);
  const rolldownOptions = { input, external: [/^three/], preserveEntrySignatures: "strict" };
  const { output } = await build({
    configFile: false,
    logLevel: "error",
    build: { write: false, rolldownOptions },
  });
  const script = use === "fbx" ? 0 : packed(output.map(({ code = "" }) => code).join(""));
  const wasm = packed(output.find(({ name }) => name === `${module}.wasm`).source);
  console.log(`${use.padEnd(11)} ${wasm} + ${script} = ${wasm + script} bytes`);
}
