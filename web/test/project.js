// A project outside the checkout, with the package installed from its tarball.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { after } from "node:test";
import { golden, inProject, tarsus } from "./files.js";

/** Its folder, which holds the pages of test/page, and in `public` the mannequin and `archives`. */
export function makeProject(archives = []) {
  const root = mkdtempSync(join(tmpdir(), "tarsus-project-"));
  after(() => rmSync(root, { recursive: true }));
  cpSync(inProject("web/test/page"), root, { recursive: true });
  cpSync(inProject("web/test/hashes.js"), join(root, "hashes.js"));
  for (const name of ["characters/mannequin.tarsus", ...archives])
    cpSync(golden(name), join(root, "public", basename(name)));
  tarsus("pack", golden("characters/mannequin.tarsus"), "-o", join(root, "public/packed.glb"));

  writeFileSync(join(root, "package.json"), '{ "type": "module" }');
  const npm = (...words) => {
    const quietly = ["--ignore-scripts", "--silent", "--prefer-offline", "--no-audit"];
    return execFileSync("npm", [...words, ...quietly], { cwd: root, encoding: "utf8" }).trim();
  };
  npm("install", npm("pack", inProject(".")));
  for (const name of ["three", "three-r170", "react", "@react-three/fiber", "@pixiv/three-vrm"]) {
    const link = join(root, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(inProject(`node_modules/${name}`), link);
  }
  return root;
}
