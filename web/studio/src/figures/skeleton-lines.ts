import * as THREE from "three";
import type { Rig, Trails } from "../work/jobs.js";
import { bodyJoints } from "./body.js";

const point = new THREE.Vector3();

/** The last frame at or before a time. */
export function frameAt(times: Float64Array, time: number): number {
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** A clip's exact joints and bones, drawn over everything else. */
export class SkeletonLines extends THREE.Group {
  private readonly points: THREE.BufferAttribute;
  private readonly body: Set<number>;

  constructor(
    rig: Rig,
    private readonly trails: Trails,
    color: string,
  ) {
    super();
    const { joints } = rig;
    const body = (this.body = new Set(bodyJoints(rig)));
    this.points = new THREE.BufferAttribute(new Float32Array(3 * joints.length), 3);
    const shape = () => new THREE.BufferGeometry().setAttribute("position", this.points);
    const bones = [...body].flatMap((joint) =>
      body.has(joints[joint].parent) ? [joints[joint].parent, joint] : [],
    );
    const onTop = { color, depthTest: false, transparent: true, fog: false };
    this.add(
      new THREE.LineSegments(shape().setIndex(bones), new THREE.LineBasicMaterial(onTop)),
      new THREE.Points(
        shape().setIndex([...body]),
        new THREE.PointsMaterial({ ...onTop, size: 4, sizeAttenuation: false }),
      ),
    );
    for (const part of this.children) part.frustumCulled = false;
  }

  show(time: number): void {
    const { times, positions } = this.trails;
    const { array } = this.points;
    const frame = frameAt(times, time);
    const next = Math.min(frame + 1, times.length - 1);
    const fraction = next > frame ? (time - times[frame]) / (times[next] - times[frame]) : 0;
    for (let i = 0; i < array.length; i++) {
      const from = positions[frame * array.length + i];
      array[i] = from + (positions[next * array.length + i] - from) * fraction;
    }
    this.points.needsUpdate = true;
  }

  /** The longest extent of its joints in its first frame. */
  get length(): number {
    this.show(0);
    return Math.max(...this.bounds().getSize(new THREE.Vector3()));
  }

  /** Around its joints as they are now, in its own space. */
  bounds(target = new THREE.Box3()): THREE.Box3 {
    target.makeEmpty();
    for (const joint of this.body)
      target.expandByPoint(point.fromBufferAttribute(this.points, joint));
    return target;
  }
}
