import { Box3, Matrix4, type Mesh, type Object3D, type SkinnedMesh, Vector3 } from "three";
import type { SkinEntry } from "../runtime/index.js";

/** A mesh of the model, and where its matrices start in a character's palette. */
export interface Part {
  mesh: Mesh;
  first: number;
  skinned: boolean;
}

interface Entry extends SkinEntry {
  inverseBind: number[];
  box: Box3;
}

const point = new Vector3();

/** Turns the visible meshes of a model into one palette, in which meshes of one skin share a place. */
export class Parts {
  readonly all: Part[] = [];
  readonly skin: Entry[] = [];
  private readonly places = new Map<string, number>();
  private readonly joints = new Map<Object3D | undefined | null, number>();

  constructor(
    private readonly model: Object3D,
    objects: readonly (Object3D | undefined)[],
  ) {
    objects.forEach((object, joint) => object && this.joints.set(object, joint));
    model.traverseVisible((object) => {
      if ((object as Mesh).isMesh) this.add(object as Mesh);
    });
  }

  /** Calls `visit` with the entry and the weight of each matrix that moves a vertex. */
  static influences(
    { mesh, first, skinned }: Part,
    vertex: number,
    visit: (entry: number, weight: number) => void,
  ): void {
    if (!skinned) return visit(first, 1);
    const { skinIndex, skinWeight } = mesh.geometry.attributes;
    for (let i = 0; i < 4; i++) {
      const weight = skinWeight.getComponent(vertex, i);
      if (weight > 0) visit(first + skinIndex.getComponent(vertex, i), weight);
    }
  }

  private add(mesh: Mesh): void {
    const { isSkinnedMesh: skinned = false, skeleton, bindMatrix } = mesh as SkinnedMesh;
    const entries = skinned
      ? skeleton.bones.map((bone, i) =>
          this.entryOf(bone, skeleton.boneInverses[i].clone().multiply(bindMatrix)),
        )
      : [this.entryOf(mesh, new Matrix4())];
    const key = JSON.stringify(entries);
    if (!this.places.has(key)) {
      this.places.set(key, this.skin.length);
      this.skin.push(...entries);
    }
    const part = { mesh, skinned, first: this.places.get(key) ?? 0 };
    this.all.push(part);

    const { position } = mesh.geometry.attributes;
    for (let vertex = 0; vertex < position.count; vertex++) {
      point.fromBufferAttribute(position, vertex);
      Parts.influences(part, vertex, (entry) => this.skin[entry].box.expandByPoint(point));
    }
  }

  /** An object that is no joint rides on the nearest above it that is. */
  private entryOf(start: Object3D, matrix: Matrix4): Entry {
    let object: Object3D | null = start;
    for (; object && object !== this.model && !this.joints.has(object); object = object.parent) {
      if (object.matrixAutoUpdate) object.updateMatrix();
      matrix.premultiply(object.matrix);
    }
    return { joint: this.joints.get(object) ?? -1, inverseBind: matrix.toArray(), box: new Box3() };
  }
}
