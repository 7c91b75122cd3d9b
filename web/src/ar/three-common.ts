// What the plug-ins for three.js and A-Frame share. A-Frame has a three.js of its own.

import type * as three from "three";
import type { PerspectiveCamera } from "three";
import type { Session } from "./session.js";
import type { Target } from "./target.js";

export type MeshClasses = Pick<
  typeof three,
  "BufferGeometry" | "Float32BufferAttribute" | "Mesh" | "MeshBasicMaterial"
>;

/** The target's mesh, drawn first and into the depth buffer alone. */
export function makeOccluder(classes: MeshClasses, { mesh }: Target): three.Mesh {
  const geometry = new classes.BufferGeometry()
    .setAttribute("position", new classes.Float32BufferAttribute([...mesh.positions], 3))
    .setIndex([...mesh.indices]);
  const material = new classes.MeshBasicMaterial({ colorWrite: false });
  return Object.assign(new classes.Mesh(geometry, material), { renderOrder: -1 });
}

/**
 * Gives a camera the session's lens. three.js still makes the projection, and makes it again when a
 * renderer tells the camera its depth range: from -1 or from 0, and forwards or reversed.
 */
export function fitCamera(camera: PerspectiveCamera, session: Session): void {
  const projection = session.projectionMatrix;
  const { near, far } = session;
  const fov = (Math.atan(1 / projection[5]) * 360) / Math.PI;
  Object.assign(camera, { fov, aspect: projection[5] / projection[0], near, far, zoom: 1 });
  // A lens's centre need not be the frame's. setViewOffset could say so, but antialiasing uses that.
  camera.updateProjectionMatrix = () => {
    (Object.getPrototypeOf(camera) as PerspectiveCamera).updateProjectionMatrix.call(camera);
    camera.projectionMatrix.elements[8] += projection[8];
    camera.projectionMatrix.elements[9] += projection[9];
    camera.projectionMatrixInverse.copy(camera.projectionMatrix).invert();
  };
  camera.updateProjectionMatrix();
}
