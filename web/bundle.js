// Adds to dist what tsc does not write: each WebAssembly entry as a module, and the single files.

import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath, URL } from "node:url";
import { build } from "esbuild";

const inDist = (path) => fileURLToPath(new URL(`dist/${path}`, import.meta.url));

for (const entry of ["clips", "compressor", "fbx", "robots", "runtime"]) {
  const digits = readFileSync(inDist(`${entry}.wasm`), "hex");
  writeFileSync(inDist(`${entry}.hex.js`), `export default "${digits}";\n`);
}

const singles = {
  "tarsus-mixer.js": `export { Mixer, setWasmUrl, tarsusPlugin, withRootMotion } from "./three/index.js";`,
  "tarsus-three.js": `export { Archive, Graph, Pose, TarsusError } from "./runtime/index.js";
    export * from "./three/index.js";`,
};
for (const [name, contents] of Object.entries(singles)) {
  await build({
    stdin: { contents, resolveDir: inDist("") },
    outfile: inDist(name),
    bundle: true,
    minify: true,
    format: "esm",
    external: ["three"],
    define: { "import.meta.env": "undefined", "import.meta.webpack": "undefined" },
  });
}
