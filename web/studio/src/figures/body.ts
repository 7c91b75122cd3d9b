import type { Rig } from "../work/jobs.js";

/** The joints that move a mesh and those below them; without meshes, all. Roots and IK controls may
 * stay far behind a figure that travels. */
export function bodyJoints({ joints, meshes }: Rig): number[] {
  const moving = new Set<number>();
  for (const mesh of meshes) {
    if (mesh.influences === 0) moving.add(mesh.joints[0]);
    mesh.entries.forEach((entry, i) => mesh.weights[i] > 0 && moving.add(mesh.joints[entry]));
  }
  const isBody = (joint: number) => {
    while (joint >= 0 && !moving.has(joint)) joint = joints[joint].parent;
    return joint >= 0;
  };
  const all = [...joints.keys()];
  return all.some(isBody) ? all.filter(isBody) : all;
}
