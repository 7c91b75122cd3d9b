import { Group, MathUtils, type Object3D, PerspectiveCamera, type WebGLRenderer } from "three";
import type { Session } from "./session.js";
import type { Target } from "./target.js";

/** A group that lies on an image target, y out of it, and is visible while that is found. */
export class Anchor extends Group {
  /** Stops following the target. */
  readonly release: () => void;

  /** Add it to the scene itself, whose origin is the camera. */
  constructor(readonly target: Target) {
    super();
    const follow = () => {
      this.visible = target.found;
      this.matrix
        .fromArray(target.cameraFromPicture)
        .decompose(this.position, this.quaternion, this.scale);
    };
    const listening = [target.on("pose", follow), target.on("lost", follow)];
    this.release = () => listening.forEach((stop) => stop());
    follow();
  }
}

/**
 * Lays the renderer's canvas over the session's frames and keeps it at their size. Returns the
 * camera to render `scene` with, which stays at the origin and has the real one's lens.
 */
export function connect(
  session: Session,
  renderer: WebGLRenderer,
  scene: Object3D,
): PerspectiveCamera {
  const camera = new PerspectiveCamera(50, 1, session.near, session.far);
  const draw = () => renderer.render(scene, camera);
  const project = () => {
    const projection = session.projectionMatrix;
    camera.projectionMatrixInverse.copy(camera.projectionMatrix.fromArray(projection)).invert();
    camera.fov = MathUtils.radToDeg(2 * Math.atan(1 / projection[5]));
    camera.aspect = projection[5] / projection[0];
  };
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
