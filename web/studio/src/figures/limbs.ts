import * as THREE from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

const UP = new THREE.Vector3(0, 1, 0);

function capsule(from: THREE.Vector3, to: THREE.Vector3, radius: number, sides: number) {
  const along = to.clone().sub(from);
  const shape = new THREE.CapsuleGeometry(radius, along.length(), Math.ceil(sides / 5), sides);
  return shape
    .applyQuaternion(new THREE.Quaternion().setFromUnitVectors(UP, along.clone().normalize()))
    .translate(...along.multiplyScalar(0.5).add(from).toArray());
}

function following(shape: THREE.BufferGeometry, bone: number): THREE.BufferGeometry {
  const each = (first: number) =>
    Array.from({ length: 4 * shape.attributes.position.count }, (_, i) => (i % 4 ? 0 : first));
  return shape
    .deleteAttribute("uv")
    .setAttribute("skinIndex", new THREE.Uint16BufferAttribute(each(bone), 4))
    .setAttribute("skinWeight", new THREE.Float32BufferAttribute(each(1), 4));
}

/** A skin for bones that have none: a capsule from each joint to its children, and a head. */
export function limbsAround(bones: readonly THREE.Bone[], sides: number): THREE.BufferGeometry {
  const points = bones.map((bone) => bone.getWorldPosition(new THREE.Vector3()));
  const size = new THREE.Box3().setFromPoints(points).getSize(new THREE.Vector3()).length() || 1;
  const indices = new Map<THREE.Object3D | null, number>(bones.map((bone, i) => [bone, i]));
  const shapes = bones.flatMap((bone, i) => {
    const parent = indices.get(bone.parent) ?? i;
    const length = points[i].distanceTo(points[parent]);
    const radius = THREE.MathUtils.clamp(length / 4, size / 250, size / 36);
    const limb = following(capsule(points[parent], points[i], radius, sides), parent);
    if (!/head$/i.test(bone.name)) return [limb];
    const centre = points[i]
      .clone()
      .sub(points[parent])
      .setLength(size / 30)
      .add(points[i]);
    const head = new THREE.SphereGeometry(size / 17, 2 * sides, sides).translate(
      ...centre.toArray(),
    );
    return [limb, following(head, i)];
  });
  return mergeGeometries(shapes);
}
