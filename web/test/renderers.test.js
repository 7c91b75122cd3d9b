// Crowds under WebGLRenderer and both back ends of WebGPURenderer, by their pixels.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { build } from "esbuild";
import { PNG } from "pngjs";
import { launchBrowser, visit, WEBGPU_FLAGS } from "./browser.js";
import { golden, inProject } from "./files.js";
import { serve } from "./server.js";

const out = inProject("build/web/renderers");
const server = await serve({ out, public: golden("characters") });
const browser = await launchBrowser(...WEBGPU_FLAGS);
after(() => Promise.all([server.close(), browser.close()]));

async function open(context, three) {
  const entryPoints = { [three]: inProject("web/test/page/crowds.js") };
  const alias = three === "three" ? {} : { three };
  await build({ entryPoints, outdir: out, bundle: true, format: "esm", alias });
  const html = `<link rel="icon" href="data:,"><script type="module" src="${three}.js"></script>`;
  writeFileSync(`${out}/${three}.html`, html);
  const page = await visit(context, browser, `http://127.0.0.1:${server.port}/out/${three}.html`);
  return async (options) => {
    const { calls, png } = await page.evaluate((given) => globalThis.draw(given), options);
    const bytes = Buffer.from(png.split(",")[1], "base64");
    writeFileSync(`${out}/${[three, ...Object.values(options)].join("_")}.png`, bytes);
    return { calls, pixels: PNG.sync.read(bytes).data };
  };
}

const differing = (a, b) =>
  a.pixels.filter((value, i) => Math.abs(value - b.pixels[i]) > 12).length;

for (const three of ["three", "three-r170"]) {
  test(`with ${three}, every renderer draws a crowd as it draws single meshes`, async (context) => {
    const draw = await open(context, three);
    const classic = await draw({ backend: "classic", subject: "crowd" });
    const moved = differing(classic, await draw({ backend: "classic", subject: "rest" }));
    assert.ok(moved > 3000, `poses and morphs changed only ${moved} values`);

    const meshes = await draw({ backend: "classic", subject: "meshes" });
    assert.ok(differing(classic, meshes) < moved / 100);
    assert.ok(classic.calls <= meshes.calls + 12, `40 figures took ${classic.calls} calls`);

    // On the back end on which r170 too draws mirrored meshes and their shadows rightly.
    const nodedMeshes = await draw({ backend: "webgl", subject: "meshes", hasNodes: true });
    for (const backend of ["webgl", "webgpu"]) {
      const crowd = await draw({ backend, subject: "crowd" });
      const noded = await draw({ backend, subject: "crowd", hasNodes: true });
      const apart = [differing(crowd, classic), differing(noded, nodedMeshes)];
      context.diagnostic(`${backend}: ${apart.join(" and ")} values differ, of ${moved}`);
      // In r170 each renderer biases a shadow's edge differently.
      assert.ok(Math.max(...apart) < moved / (three === "three" ? 100 : 50));
      assert.ok(differing(noded, crowd) > 1000, "the node material changed nothing");
      assert.ok(noded.calls <= nodedMeshes.calls + 12, `40 figures took ${noded.calls} calls`);
    }
  });
}

test("a crowd of the wrong entry says which is the right one", async (context) => {
  const draw = await open(context, "three");
  await assert.rejects(
    draw({ backend: "webgl", subject: "crowd", Type: "three" }),
    /motion.webgpu/,
  );
  await assert.rejects(draw({ backend: "classic", subject: "crowd", Type: "gpu" }), /motion.three/);
});
