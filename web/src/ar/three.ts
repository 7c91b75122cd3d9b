/** @module tarsus-motion/ar/three */

import {
  BufferGeometry,
  type Camera,
  Float32BufferAttribute,
  Group,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  PerspectiveCamera,
} from "three";
import type { Session } from "./session.js";
import type { Target } from "./target.js";
import { fitCamera, makeOccluder } from "./three-common.js";

/** A `WebGLRenderer` or a `WebGPURenderer`. */
export interface Renderer {
  domElement: HTMLCanvasElement;
  /** A `WebGPURenderer` cannot draw until it is. */
  initialized?: boolean;
  render(scene: Object3D, camera: Camera): unknown;
  setClearAlpha(alpha: number): void;
  setSize(width: number, height: number, updateStyle: boolean): void;
}

/** A group that has an image target's space, and is visible while that is found or held. */
export class Anchor extends Group {
  /** Stops following the target. */
  readonly release: () => void;
  /** A label's body, which draws nothing but hides what is behind it. */
  readonly occluder: Mesh | undefined;

  /** Add it to the scene itself, whose origin is the camera. */
  constructor(readonly target: Target) {
    super();
    const classes = { BufferGeometry, Float32BufferAttribute, Mesh, MeshBasicMaterial };
    if (target.diameter) this.add((this.occluder = makeOccluder(classes, target)));
    const follow = () => {
      this.visible = target.found || target.held;
      this.matrix
        .fromArray(target.cameraFromPicture)
        .decompose(this.position, this.quaternion, this.scale);
    };
    const listening = (["pose", "lost", "hold"] as const).map((name) => target.on(name, follow));
    this.release = () => listening.forEach((stop) => stop());
    follow();
  }
}

/**
 * Lays the renderer's canvas over the session's frames and keeps it at their size. Returns the
 * camera to render `scene` with, which stays at the origin and has the real one's lens.
 */
export function connect(session: Session, renderer: Renderer, scene: Object3D): PerspectiveCamera {
  const camera = new PerspectiveCamera();
  const draw = () => renderer.initialized === false || renderer.render(scene, camera);
  const project = () => fitCamera(camera, session);
  const resize = () => {
    renderer.setSize(session.size.width, session.size.height, false);
    project();
  };
  renderer.setClearAlpha(0);
  session.addLayer(renderer.domElement, draw);
  session.on("frame", project);
  session.on("resize", () => {
    resize();
    // Resizing clears the canvas, and comes after this frame's animation callbacks.
    draw();
  });
  resize();
  return camera;
}
