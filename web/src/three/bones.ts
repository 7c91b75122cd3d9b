// `updateMatrixWorld` for a tree of bones as one flat loop, with the same results. With many
// characters three's recursion is most of a frame, since each of its loads waits for the one before.

import { type Bone, type Matrix4, Object3D, type Quaternion, type Vector3 } from "three";

interface Link {
  bone: Object3D;
  parent: Object3D;
  childCount: number;
  matrix: Matrix4;
  matrixWorld: Matrix4;
  position: Vector3;
  quaternion: Quaternion;
  scale: Vector3;
  local: number[];
  world: number[];
  above: number[];
}

/** The bones and what hangs on them, parents first; and those that have a way of their own. */
interface Plan {
  links: Link[];
  others: { object: Object3D; parent: Object3D }[];
}

const visited = new WeakSet<Object3D>();

function isPlain(bone: Object3D): boolean {
  return (
    bone.matrixAutoUpdate &&
    bone.matrixWorldAutoUpdate &&
    !bone.pivot &&
    bone.updateMatrix === Object3D.prototype.updateMatrix
  );
}

const isStandard = (object: Object3D) =>
  object.updateMatrixWorld === Object3D.prototype.updateMatrixWorld;

function planOf(bone: Object3D, parent: Object3D, plan: Plan): Plan {
  const { matrix, matrixWorld, position, quaternion, scale, children } = bone;
  plan.links.push({
    bone,
    parent,
    childCount: children.length,
    matrix,
    matrixWorld,
    position,
    quaternion,
    scale,
    local: matrix.elements,
    world: matrixWorld.elements,
    above: parent.matrixWorld.elements,
  });
  for (const object of children) {
    if (isStandard(object) && isPlain(object)) planOf(object, bone, plan);
    else plan.others.push({ object, parent: bone });
  }
  return plan;
}

function holds({ links, others }: Plan): boolean {
  if (links[0].above !== links[0].parent.matrixWorld.elements) return false;
  for (let i = 0; i < links.length; i++) {
    const { bone, parent, childCount, matrix, matrixWorld } = links[i];
    if (bone.parent !== parent || bone.children.length !== childCount) return false;
    if (bone.matrix !== matrix || bone.matrixWorld !== matrixWorld) return false;
    if (!isPlain(bone) || (i > 0 && !isStandard(bone))) return false;
  }
  for (let i = 0; i < others.length; i++) {
    if (others[i].object.parent !== others[i].parent) return false;
  }
  return true;
}

function place({ bone, position, quaternion, scale, local, world, above }: Link): void {
  const { x, y, z, w } = quaternion;
  const sx = scale.x;
  const sy = scale.y;
  const sz = scale.z;
  local[0] = (1 - 2 * (y * y + z * z)) * sx;
  local[1] = 2 * (x * y + w * z) * sx;
  local[2] = 2 * (x * z - w * y) * sx;
  local[4] = 2 * (x * y - w * z) * sy;
  local[5] = (1 - 2 * (x * x + z * z)) * sy;
  local[6] = 2 * (y * z + w * x) * sy;
  local[8] = 2 * (x * z + w * y) * sz;
  local[9] = 2 * (y * z - w * x) * sz;
  local[10] = (1 - 2 * (x * x + y * y)) * sz;
  local[12] = position.x;
  local[13] = position.y;
  local[14] = position.z;
  local[3] = local[7] = local[11] = 0;
  local[15] = 1;
  for (let row = 0; row < 4; row++) {
    const a = above[row];
    const b = above[row + 4];
    const c = above[row + 8];
    world[row] = a * local[0] + b * local[1] + c * local[2];
    world[row + 4] = a * local[4] + b * local[5] + c * local[6];
    world[row + 8] = a * local[8] + b * local[9] + c * local[10];
    world[row + 12] = a * local[12] + b * local[13] + c * local[14] + above[row + 12];
  }
  bone.matrixWorldNeedsUpdate = false;
}

function flatten(top: Object3D): void {
  let plan: Plan | undefined;
  const updateMatrixWorld = (force?: boolean) => {
    if (!top.parent || !isPlain(top)) return Object3D.prototype.updateMatrixWorld.call(top, force);
    if (!plan || !holds(plan)) plan = planOf(top, top.parent, { links: [], others: [] });
    const { links, others } = plan;
    for (let i = 0; i < links.length; i++) place(links[i]);
    for (let i = 0; i < others.length; i++) others[i].object.updateMatrixWorld(true);
  };
  Object.defineProperty(top, "updateMatrixWorld", {
    value: updateMatrixWorld,
    writable: true,
    configurable: true,
  });
}

/** Gives the topmost bones below `root` the flat loop, once. Copies of them do not get it. */
export function flattenBones(root: Object3D): void {
  if (!root.isObject3D || visited.has(root)) return;
  visited.add(root);
  if ((root as Bone).isBone && isStandard(root)) flatten(root);
  else for (const child of root.children) flattenBones(child);
}
