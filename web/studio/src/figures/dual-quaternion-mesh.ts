// Dual quaternion skinning (Kavan and others, 2008), which three.js lacks. As in the C++ runtime,
// scale blends linearly before the rigid part.

import type { SourceMesh } from "tarsus-motion/compressor";
import * as THREE from "three";

const UNIT_SCALE = new THREE.Vector3(1, 1, 1);
const [vector, scale] = [new THREE.Vector3(), new THREE.Vector3()];
const [rigid, meshFromWorld] = [new THREE.Matrix4(), new THREE.Matrix4()];
const conjugate = new THREE.Quaternion();

function addScaled(sum: THREE.Quaternion, { x, y, z, w }: THREE.Quaternion, weight: number): void {
  sum.set(sum.x + x * weight, sum.y + y * weight, sum.z + z * weight, sum.w + w * weight);
}

/** A matrix, and the same as a stretch and then a dual quaternion. */
class Entry {
  readonly matrix = new THREE.Matrix4();
  private readonly stretch = new THREE.Matrix4();
  private readonly real = new THREE.Quaternion();
  private readonly dual = new THREE.Quaternion();

  /** Derives the parts from `matrix`. */
  split(): void {
    this.matrix.decompose(vector, this.real, scale);
    this.real.normalize();
    this.dual.set(vector.x / 2, vector.y / 2, vector.z / 2, 0).multiply(this.real);
    this.stretch.compose(vector, this.real, UNIT_SCALE).invert().multiply(this.matrix);
  }

  clear(): void {
    this.matrix.elements.fill(0);
    this.stretch.elements.fill(0);
    this.real.set(0, 0, 0, 0);
    this.dual.set(0, 0, 0, 0);
  }

  /** Rotations are taken the short way from that of `first`. */
  add(other: Entry, weight: number, first: Entry): void {
    for (let i = 0; i < 16; i++) {
      this.matrix.elements[i] += other.matrix.elements[i] * weight;
      this.stretch.elements[i] += other.stretch.elements[i] * weight;
    }
    const signed = first.real.dot(other.real) < 0 ? -weight : weight;
    addScaled(this.real, other.real, signed);
    addScaled(this.dual, other.dual, signed);
  }

  /** Moves the linear blend in `matrix` towards the blend of the parts, which are used up. */
  join(dualWeight: number): void {
    const { x, y, z } = this.dual.multiply(conjugate.copy(this.real).conjugate());
    vector.set(x, y, z).multiplyScalar(2 / this.real.lengthSq());
    const { elements } = rigid
      .compose(vector, this.real.normalize(), UNIT_SCALE)
      .multiply(this.stretch);
    for (let i = 0; i < 16; i++)
      this.matrix.elements[i] += (elements[i] - this.matrix.elements[i]) * dualWeight;
  }
}

/** Skins its own vertices. It must come after its bones in the scene, so that they update first. */
export class DualQuaternionMesh extends THREE.Mesh {
  private readonly rest: THREE.BufferGeometry;
  private readonly palette: Entry[];

  constructor(
    rest: THREE.BufferGeometry,
    material: THREE.Material,
    private readonly source: SourceMesh,
    private readonly joints: THREE.Skeleton,
  ) {
    super(rest.clone(), material);
    this.rest = rest;
    this.palette = joints.bones.map(() => new Entry());
  }

  override updateMatrixWorld(force?: boolean): void {
    super.updateMatrixWorld(force);
    meshFromWorld.copy(this.matrixWorld).invert();
    this.palette.forEach((entry, i) => {
      entry.matrix.multiplyMatrices(meshFromWorld, this.joints.bones[i].matrixWorld);
      entry.matrix.multiply(this.joints.boneInverses[i]);
      entry.split();
    });
    this.skin();
  }

  private skin(): void {
    const { influences, entries, weights, dualWeights } = this.source;
    const { position, normal } = this.geometry.attributes;
    const rest = this.rest.attributes;
    const blend = new Entry();
    for (let vertex = 0, from = 0; vertex < position.count; vertex++, from += influences) {
      blend.clear();
      for (let i = from; i < from + influences; i++)
        blend.add(this.palette[entries[i]], weights[i], this.palette[entries[from]]);
      blend.join(dualWeights[vertex]);
      vector.fromBufferAttribute(rest.position, vertex).applyMatrix4(blend.matrix);
      position.setXYZ(vertex, vector.x, vector.y, vector.z);
      vector.fromBufferAttribute(rest.normal, vertex).transformDirection(blend.matrix);
      normal.setXYZ(vertex, vector.x, vector.y, vector.z);
    }
    position.needsUpdate = normal.needsUpdate = true;
    this.geometry.boundingBox = null;
  }
}
