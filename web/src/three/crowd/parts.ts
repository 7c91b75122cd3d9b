import {
  Box3,
  BufferAttribute,
  type BufferGeometry,
  Matrix4,
  type Mesh,
  type Object3D,
  type SkinnedMesh,
  Uint16BufferAttribute,
  Vector3,
} from "three";
import type { Binding } from "../../runtime/binding.js";
import type { SkinEntry } from "../../runtime/index.js";
import { Morphs, type Weight } from "./morphs.js";

/** A mesh of the model. */
export interface Part {
  mesh: Mesh;
  /** Its own, but that `skinIndex` counts the matrices of a character's palette. */
  attributes: BufferGeometry["attributes"];
  index: BufferAttribute | null;
  /** If it is not skinned, its matrix in that palette. */
  rigid: number | undefined;
  morphs: Morphs | undefined;
}

interface Entry extends SkinEntry {
  inverseBind: number[];
  box: Box3;
}

const low = new Vector3();
const high = new Vector3();
const clamped = new Vector3();
const ZERO = new Vector3();

/** three.js flips the faces of a mirrored mesh, but cannot see that a shader mirrors it. */
function reversed({ index, attributes }: BufferGeometry): BufferAttribute {
  const corners = Uint32Array.from({ length: (index ?? attributes.position).count }, (_, i) => {
    const other = i + 2 - 2 * (i % 3);
    return index ? index.getX(other) : other;
  });
  return new BufferAttribute(corners, 1);
}

/** Turns the visible meshes of a model into one palette, of only the matrices that move a vertex. */
export class Parts {
  readonly all: Part[] = [];
  readonly skin: Entry[] = [];
  readonly weights: Weight[] = [];
  private readonly places = new Map<string, number>();
  private readonly joints = new Map<Object3D | undefined | null, number>();

  constructor(
    private readonly model: Object3D,
    private readonly binding: Binding,
    graphTracks: readonly string[],
  ) {
    binding.objects.forEach((object, joint) => object && this.joints.set(object, joint));
    const morphed = new Map(binding.morphed.map(({ mesh, tracks }) => [mesh, tracks]));
    model.traverseVisible((object) => {
      const mesh = object as Mesh;
      if (!mesh.isMesh) return;
      const tracks = morphed.get(mesh) ?? [];
      this.add(mesh, tracks.length > 0 ? new Morphs(mesh, this.weights.length) : undefined);
      const { morphTargetDictionary: targets = {}, morphTargetInfluences: rests = [] } = mesh;
      tracks.forEach((names, target) =>
        this.weights.push({
          name: Object.keys(targets).find((name) => targets[name] === target),
          track: graphTracks.findIndex((name) => names.includes(name)),
          rest: rests[target],
        }),
      );
    });
  }

  /** Calls `visit` with the entry and the weight of each matrix that moves a vertex. */
  static influences(
    { attributes: { skinIndex, skinWeight }, rigid }: Part,
    vertex: number,
    visit: (entry: number, weight: number) => void,
  ): void {
    if (rigid !== undefined) return visit(rigid, 1);
    for (let i = 0; i < 4; i++) {
      const weight = skinWeight.getComponent(vertex, i);
      if (weight > 0) visit(skinIndex.getComponent(vertex, i), weight);
    }
  }

  private add(mesh: Mesh, morphs: Morphs | undefined): void {
    const attributes = { ...mesh.geometry.attributes };
    const isSkinned = (mesh as SkinnedMesh).isSkinnedMesh;
    if (isSkinned) attributes.skinIndex = this.indicesOf(mesh as SkinnedMesh);
    const rigid = isSkinned ? undefined : this.entryOf(mesh, new Matrix4());
    const isMirrored = this.toSpace(mesh, new Matrix4(), () => false).determinant() < 0;
    const index = isMirrored ? reversed(mesh.geometry) : mesh.geometry.index;
    const part = { mesh, attributes, index, rigid, morphs };
    this.all.push(part);

    for (let vertex = 0; vertex < attributes.position.count; vertex++) {
      high.copy(low.fromBufferAttribute(attributes.position, vertex));
      // Wherever weights from 0 to 1 can take it.
      for (let target = 0; morphs && target < morphs.count; target++) {
        const offset = morphs.offsetOf(vertex, target);
        low.add(clamped.copy(offset).min(ZERO));
        high.add(clamped.copy(offset).max(ZERO));
      }
      Parts.influences(part, vertex, (entry) =>
        this.skin[entry].box.expandByPoint(low).expandByPoint(high),
      );
    }
  }

  private indicesOf({ geometry, skeleton, bindMatrix }: SkinnedMesh): Uint16BufferAttribute {
    const { skinIndex, skinWeight } = geometry.attributes;
    const entries: number[] = [];
    const indices = Uint16Array.from({ length: 4 * skinIndex.count }, (_, i) => {
      if (!(skinWeight.getComponent(i >> 2, i & 3) > 0)) return 0;
      const bone = skinIndex.getComponent(i >> 2, i & 3);
      return (entries[bone] ??= this.entryOf(
        skeleton.bones[bone],
        skeleton.boneInverses[bone].clone().multiply(bindMatrix),
      ));
    });
    return new Uint16BufferAttribute(indices, 4);
  }

  /** Multiplies by the matrices from `start` up to where `isEnd` says, or else into the archive's space. */
  private toSpace(start: Object3D, matrix: Matrix4, isEnd: (object: Object3D) => boolean): Matrix4 {
    let object: Object3D | null = start;
    for (; object && object !== this.model; object = object.parent) {
      if (isEnd(object)) return matrix;
      if (object.matrixAutoUpdate) object.updateMatrix();
      matrix.premultiply(object.matrix);
    }
    const { space } = this.binding;
    if (start === space) return matrix;
    return matrix.premultiply(this.toSpace(space, new Matrix4(), () => false).invert());
  }

  /** An object that is no joint rides on the nearest above it that is. */
  private entryOf(start: Object3D, matrix: Matrix4): number {
    let joint: number | undefined;
    const isJoint = (object: Object3D) => (joint = this.joints.get(object)) !== undefined;
    const inverseBind = this.toSpace(start, matrix, isJoint).toArray();
    const entry = { joint: joint ?? -1, inverseBind };
    const key = JSON.stringify(entry);
    const place = this.places.get(key) ?? this.skin.push({ ...entry, box: new Box3() }) - 1;
    this.places.set(key, place);
    return place;
  }
}
