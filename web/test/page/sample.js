// What play.js gives, by the runtime.

import { Archive, Pose } from "tarsus-motion";

export async function sample(url) {
  const archive = await Archive.open(url);
  const at = 16 * archive.joints.findIndex(({ name }) => name === "foot.L") + 12;
  return [
    ...new Pose(archive)
      .sample("run", 0.15)
      .toModelSpace()
      .subarray(at, at + 3),
  ];
}
