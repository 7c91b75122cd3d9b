// COLLADA as Tarsus reads it, against three.js's own reader.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { DOMParser } from "linkedom";
import { Texture, TextureLoader, Vector3 } from "three";
import { ColladaLoader } from "three/addons/loaders/ColladaLoader.js";

import { playing } from "./reference.js";
import { tarsus } from "./tarsus.js";

const ALLOWED_MM = 0.1;

globalThis.DOMParser = DOMParser;
TextureLoader.prototype.load = () => new Texture();

const files = [
  "anims_with_full_rotations_between_keys.DAE",
  "box_nested_animation.dae",
  "library_animation_clips.dae",
].map((name) => `/usr/share/assimp/models/Collada/${name}`);

/** The origin, and the points 3 cm along each axis. */
function pointsOf(matrix) {
  const origin = new Vector3().fromArray(matrix, 12);
  const along = (axis) => new Vector3().fromArray(matrix, axis).setLength(0.03).add(origin);
  return [origin, ...[0, 4, 8].map(along)];
}

for (const path of files) {
  const skip = !existsSync(path) && "Debian's assimp-testmodels is not installed";
  test(`${basename(path)} agrees with three.js at every key`, { skip }, (context) => {
    // three.js keeps only one of the clips that have no id.
    const text = readFileSync(path, "utf8").replace(/<animation_clip name=("\w+")/g, "$& id=$1");
    const { scene: root } = new ColladaLoader().parse(text, "");
    // three.js calls a bone by its scoped id.
    const bones = new DOMParser()
      .parseFromString(text, "text/xml")
      .querySelectorAll("[type=JOINT]");
    const scopedIds = new Map(bones.map((b) => [b.getAttribute("name"), b.getAttribute("sid")]));
    const { joints, clips } = tarsus("inspect", path);
    assert.equal(clips.length, root.animations.length);
    let worst = 0;
    for (const [index, clip] of root.animations.entries()) {
      const { name } = clips[index];
      if (clips.length > 1) assert.equal(name, clip.name);
      const times = [...new Set(clip.tracks.flatMap((track) => [...track.times]))];
      // three.js ignores where a clip starts.
      const start = Number(new RegExp(`name="${name}"[^>]* start="([^"]+)"`).exec(text)?.[1] ?? 0);
      const own = times.map((time) => Math.max(time - start, 0));
      const { poses } = tarsus("pose", path, "--clip", name, "--time", own.join());
      playing({ root }, clip, (goTo) => {
        for (const { time, matrices } of poses) {
          goTo(start + time);
          joints.forEach((joint, i) => {
            const object = root.getObjectByName(scopedIds.get(joint.name) ?? joint.name);
            assert.ok(object, `three.js has no ${joint.name}`);
            const theirs = pointsOf(object.matrixWorld.elements);
            const apart = pointsOf(matrices[i]).map((point, k) => point.distanceTo(theirs[k]));
            worst = Math.max(worst, 1000 * Math.max(...apart));
          });
        }
      });
    }
    context.diagnostic(`${basename(path)}: ${worst.toFixed(5)} mm`);
    assert.ok(worst <= ALLOWED_MM, `${worst} mm`);
  });
}
