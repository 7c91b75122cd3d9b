import * as THREE from "three";
import { Y_UP_FROM_Z_UP } from "../../figures/robot-model.js";
import type { Stage } from "../../shell/stage.js";

const Z_UP_FROM_Y_UP = Y_UP_FROM_Z_UP.clone().invert();

export interface Draggable {
  /** The body, and then each foot. Empty while nothing may be dragged. */
  handles(): THREE.Object3D[];
  /** `handle` is a leg, or -1 for the body; `by` is in the robot's world. */
  move(handle: number, by: THREE.Vector3): void;
  drop(): void;
}

/** Drags along the ground or, with Shift, up and down. Anywhere else, the camera orbits. */
export function enableDragging({ renderer, camera, controls }: Stage, target: Draggable): void {
  const canvas = renderer.domElement;
  const raycaster = new THREE.Raycaster();
  let held: { handle: number; at: THREE.Vector3; plane: THREE.Plane; lifts: boolean } | undefined;

  const aim = ({ offsetX, offsetY }: PointerEvent) => {
    const [x, y] = [offsetX / canvas.clientWidth, offsetY / canvas.clientHeight];
    raycaster.setFromCamera(new THREE.Vector2(2 * x - 1, 1 - 2 * y), camera);
  };
  const pointed = () => raycaster.intersectObjects(target.handles()).at(0);

  const grab = (event: PointerEvent) => {
    aim(event);
    const hit = pointed();
    if (!hit) return;
    const lifts = event.shiftKey;
    const normal = lifts ? raycaster.ray.direction.clone().setY(0).normalize() : camera.up;
    const plane = new THREE.Plane().setFromNormalAndCoplanarPoint(normal, hit.point);
    held = {
      handle: Math.max(target.handles().indexOf(hit.object), 0) - 1,
      at: hit.point,
      plane,
      lifts,
    };
    controls.enabled = false;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.addEventListener("pointerdown", grab, { capture: true });

  canvas.addEventListener("pointermove", (event) => {
    aim(event);
    canvas.style.cursor = held ? "grabbing" : pointed() ? "grab" : "";
    const to = held && raycaster.ray.intersectPlane(held.plane, new THREE.Vector3());
    if (!held || !to) return;
    const by = to.clone().sub(held.at).applyQuaternion(Z_UP_FROM_Y_UP);
    target.move(held.handle, held.lifts ? by.setX(0).setY(0) : by.setZ(0));
    held.at = to;
  });

  canvas.addEventListener("lostpointercapture", () => {
    if (held) target.drop();
    held = undefined;
    controls.enabled = true;
  });
}
