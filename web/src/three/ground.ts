import {
  type InstancedMesh,
  type Intersection,
  Matrix3,
  Matrix4,
  type Mesh,
  type Object3D,
  Quaternion,
  Raycaster,
  type SkinnedMesh,
  Vector3,
} from "three";
import type { GroundMotion, GroundQuery, Point } from "../runtime/index.js";

/** Where something that was hit is in the character's space, and where it was an update before. */
interface Whereabouts {
  update: number;
  now: Matrix4;
  /** From its place now to its place before. */
  back: Matrix4;
}

const matrix = new Matrix4();
const normalMatrix = new Matrix3();
const turn = new Quaternion();
const point = new Vector3();
const other = new Vector3();

/** Answers a character's ground queries by casting rays down at meshes. */
export class RaycastGround {
  // With three-mesh-bvh, which speeds up the same calls, the nearest hit is enough.
  private readonly raycaster = Object.assign(new Raycaster(), { firstHitOnly: true });
  private readonly meshes: Mesh[] = [];
  private readonly hits: Intersection[] = [];
  private readonly seen = new WeakMap<Object3D, Map<number | undefined, Whereabouts>>();
  private readonly worldFromSpace = new Matrix4();
  private readonly spaceFromWorld = new Matrix4();
  /** Queries find no ground below this. */
  lowest = -Infinity;
  private update = 0;
  private seconds = 0;

  constructor(
    private readonly model: Object3D,
    /** How far above a point its ray starts. What is higher is a ceiling. */
    readonly lift: number,
  ) {
    this.raycaster.layers.enableAll();
  }

  /** Before each update. The character's space is where its queries and their answers are. */
  prepare(objects: readonly Object3D[], worldFromSpace: Matrix4, seconds: number): void {
    this.worldFromSpace.copy(worldFromSpace);
    this.spaceFromWorld.copy(worldFromSpace).invert();
    this.seconds = seconds;
    this.update++;
    this.meshes.length = 0;
    for (const object of objects) {
      object.parent?.updateWorldMatrix(true, false);
      this.collect(object);
    }
  }

  /** What has moved since the last update carries nothing. */
  forget(): void {
    this.update++;
  }

  /** NaN where there is no ground. */
  heightAt({ x, y, z }: Point): number {
    return this.cast(x, y, z) ? point.y : NaN;
  }

  readonly query: GroundQuery = (x, y, z, normal, motion) => {
    const hit = this.cast(x, y, z);
    if (!hit || point.y < this.lowest) return NaN;
    const { now, back } = this.whereaboutsOf(hit);
    if (hit.face) {
      other.copy(hit.face.normal).applyNormalMatrix(normalMatrix.getNormalMatrix(now));
      copy(other.y < 0 ? other.negate() : other, normal);
    }
    if (this.seconds > 0) this.measure(back, motion);
    return point.y;
  };

  /** Leaves where it hit in `point`. */
  private cast(x: number, y: number, z: number): Intersection | undefined {
    const { raycaster, hits } = this;
    raycaster.ray.origin.set(x, y + this.lift, z).applyMatrix4(this.worldFromSpace);
    raycaster.ray.direction.set(0, -1, 0).transformDirection(this.worldFromSpace);
    hits.length = 0;
    const hit = raycaster.intersectObjects(this.meshes, false, hits).at(0);
    if (hit) point.copy(hit.point).applyMatrix4(this.spaceFromWorld);
    return hit;
  }

  /** Characters are no ground, for each other or themselves. */
  private collect(object: Object3D): void {
    const { isMesh, isSkinnedMesh } = object as SkinnedMesh;
    if (object === this.model || isSkinnedMesh || "isBone" in object) return;
    object.updateWorldMatrix(false, false);
    if (isMesh) this.meshes.push(object as Mesh);
    for (const child of object.children) this.collect(child);
  }

  private whereaboutsOf({ object, instanceId }: Intersection): Whereabouts {
    const instances = this.seen.get(object) ?? new Map<number | undefined, Whereabouts>();
    const known = instances.get(instanceId) ?? {
      update: NaN,
      now: new Matrix4(),
      back: new Matrix4(),
    };
    if (known.update === this.update) return known;
    this.seen.set(object, instances.set(instanceId, known));

    known.back.copy(known.now);
    known.now.multiplyMatrices(this.spaceFromWorld, object.matrixWorld);
    if (instanceId !== undefined) {
      (object as InstancedMesh).getMatrixAt(instanceId, matrix);
      known.now.multiply(matrix);
    }
    const hasMoved = known.update === this.update - 1 && !known.back.equals(known.now);
    if (hasMoved) known.back.multiply(matrix.copy(known.now).invert());
    else known.back.identity();
    known.update = this.update;
    return known;
  }

  /** Of the point that was hit. */
  private measure(back: Matrix4, { velocity, angularVelocity }: GroundMotion): void {
    copy(other.copy(point).applyMatrix4(back).sub(point).divideScalar(-this.seconds), velocity);
    turn.setFromRotationMatrix(matrix.extractRotation(back));
    const angle = 2 * Math.atan(other.set(turn.x, turn.y, turn.z).length() / turn.w);
    copy(other.setLength(-angle / this.seconds), angularVelocity);
  }
}

function copy({ x, y, z }: Point, to: Point): void {
  to.x = x;
  to.y = y;
  to.z = z;
}
