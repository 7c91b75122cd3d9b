import type { SourceJoint, SourceMesh } from "tarsus-motion/compressor";
import * as THREE from "three";
import { DualQuaternionMesh } from "./dual-quaternion-mesh.js";
import { limbsAround } from "./limbs.js";

/** A rig as three.js objects, in plain clay. */
export class Model extends THREE.Group {
  readonly bones: THREE.Bone[];

  /** Without meshes, it gets limbs around its bones, with so many `sides`. */
  constructor(joints: readonly SourceJoint[], meshes: readonly SourceMesh[] = [], sides = 14) {
    super();
    this.bones = joints.map(({ name }) => Object.assign(new THREE.Bone(), { name }));
    joints.forEach(({ parent }, i) => (this.bones[parent] ?? this).add(this.bones[i]));
    this.setLocals(joints.flatMap(({ rest }) => Array.from(rest)));
    this.updateMatrixWorld(true);

    const material = new THREE.MeshStandardMaterial({ color: "#e9b872", roughness: 0.6 });
    if (meshes.length > 0) material.side = THREE.DoubleSide;
    for (const mesh of meshes) this.addMesh(mesh, material);
    if (meshes.length === 0 && joints.length > 0) {
      this.addSkin(limbsAround(this.bones, sides), material, new THREE.Skeleton(this.bones));
    }
    this.traverse((object) => Object.assign(object, { castShadow: true, frustumCulled: false }));
  }

  /** Ten numbers for each joint. */
  setLocals(locals: ArrayLike<number>): void {
    this.bones.forEach((bone, i) => {
      bone.position.fromArray(locals, 10 * i);
      bone.quaternion.fromArray(locals as number[], 10 * i + 3);
      bone.scale.fromArray(locals, 10 * i + 7);
    });
  }

  private addSkin(shape: THREE.BufferGeometry, material: THREE.Material, skeleton: THREE.Skeleton) {
    const skin = new THREE.SkinnedMesh(shape, material);
    skin.bind(skeleton, new THREE.Matrix4());
    this.add(skin);
  }

  private addMesh(mesh: SourceMesh, material: THREE.Material): void {
    const shape = new THREE.BufferGeometry()
      .setAttribute("position", new THREE.BufferAttribute(mesh.positions, 3))
      .setAttribute("normal", new THREE.BufferAttribute(mesh.normals, 3))
      .setIndex(new THREE.BufferAttribute(mesh.indices, 1));
    if (mesh.normals.length === 0) shape.deleteAttribute("normal").computeVertexNormals();
    const bind = (entry: number) => new THREE.Matrix4().fromArray(mesh.inverseBinds, 16 * entry);
    if (mesh.influences === 0) {
      const rigid = new THREE.Mesh(shape, material);
      Object.assign(rigid, { matrix: bind(0), matrixAutoUpdate: false });
      (this.bones[mesh.joints[0]] ?? this).add(rigid);
      return;
    }
    const bones = Array.from(mesh.joints, (joint) => this.bones[joint]);
    const binds = bones.map((_, entry) => bind(entry));
    const skeleton = new THREE.Skeleton(bones, binds);
    if (mesh.dualWeights.length > 0) {
      this.add(new DualQuaternionMesh(shape, material, mesh, skeleton));
      return;
    }
    addHeaviestFour(shape, mesh);
    this.addSkin(shape, material, skeleton);
  }
}

function addHeaviestFour(shape: THREE.BufferGeometry, mesh: SourceMesh): void {
  const count = mesh.positions.length / 3;
  const [entries, weights] = [new Uint16Array(4 * count), new Float32Array(4 * count)];
  const kept = Math.min(mesh.influences, 4);
  for (let vertex = 0, from = 0; vertex < count; vertex++, from += mesh.influences) {
    let sum = 0;
    for (let i = 0; i < kept; i++) sum += mesh.weights[from + i];
    for (let i = 0; i < kept; i++) {
      entries[4 * vertex + i] = mesh.entries[from + i];
      weights[4 * vertex + i] = mesh.weights[from + i] / sum;
    }
  }
  shape.setAttribute("skinIndex", new THREE.BufferAttribute(entries, 4));
  shape.setAttribute("skinWeight", new THREE.BufferAttribute(weights, 4));
}
