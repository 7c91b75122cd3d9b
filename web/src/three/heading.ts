import { type Object3D, type Quaternion, Vector3 } from "three";
import type { Nesting } from "../runtime/nesting.js";

/** Radians about +y. */
export function headingOf({ y, w }: Quaternion): number {
  return 2 * Math.atan2(y, w);
}

/** Turns an object about its parent's +y. */
export function turn(object: Object3D, angle: number): void {
  const { rotation } = object;
  // Not by the quaternion, whose angles flip past a quarter turn and break `rotation.y += …`.
  if (rotation.x === 0 && rotation.z === 0) rotation.y += angle;
  else if (angle !== 0) object.rotateOnWorldAxis(new Vector3(0, 1, 0), angle);
}

/** Models are often wrapped in a group, to turn, scale or centre them. */
export function nestingOf(inner: Object3D, outer: Object3D): Nesting & { position: Vector3 } {
  const nesting = { position: new Vector3(), heading: 0, scale: 1 };
  for (let at: Object3D | null = inner; at && at !== outer; at = at.parent) {
    nesting.position.multiply(at.scale).applyQuaternion(at.quaternion).add(at.position);
    nesting.heading += headingOf(at.quaternion);
    nesting.scale *= at.scale.y;
  }
  return nesting;
}
