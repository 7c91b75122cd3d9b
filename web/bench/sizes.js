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
  ar: ['{ Session } from "tarsus-motion/ar"', "ar"],
  "ar, whole": ['* from "tarsus-motion/ar"', "ar"],
  "ar, three": [
    '{ Session } from "tarsus-motion/ar"; export * from "tarsus-motion/ar/three"',
    "ar",
  ],
  "ar, babylon": [
    '{ Session } from "tarsus-motion/ar"; export * from "tarsus-motion/ar/babylon"',
    "ar",
  ],
  "ar, aframe": ['* from "tarsus-motion/ar/aframe"', "ar"],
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
  const chunks = output.map(({ code = "" }) => code).join("");
  // A worker is a download of its own, and the files that it makes have only their hashed names.
  const worker = output.find(({ fileName }) => fileName.startsWith("assets/worker-"));
  const script = use === "fbx" ? 0 : packed(chunks) + (worker ? packed(worker.source) : 0);
  const isModule = ({ fileName }) => new RegExp(`/${module}-.*[.]wasm$`).test(fileName);
  const wasm = packed(output.find(isModule).source);
  console.log(`${use.padEnd(11)} ${wasm} + ${script} = ${wasm + script} bytes`);
}
