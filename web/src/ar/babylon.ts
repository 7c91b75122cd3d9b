/** @module tarsus-motion/ar/babylon */

// Only types come from Babylon.js, so this serves its modules and its single script alike.

import type { Camera } from "@babylonjs/core/Cameras/camera.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { invalid } from "../error.js";
import type { Vector } from "./projection.js";
import type { Session } from "./session.js";
import type { Target } from "./target.js";

/** A left-handed scene has z the other way, both before its camera and on a target. */
const signOfZ = (scene: Scene) => (scene.useRightHandedSystem ? 1 : -1);

/** The session's projection, with the scene's handedness and the engine's depth range. */
function projectionFor(session: Session, scene: Scene): number[] {
  const { isNDCHalfZRange, useReverseDepthBuffer } = scene.getEngine();
  const [least, most] = useReverseDepthBuffer
    ? [session.far, session.near]
    : [session.near, session.far];
  // Depth is a + b / distance, and is 1 at `most`.
  const b = (isNDCHalfZRange ? 1 : 2) / (1 / most - 1 / least);
  const matrix = [...session.projectionMatrix];
  matrix[10] = b / most - 1;
  matrix[14] = b;
  return matrix.map((value, i) => (i >> 2 === 2 ? signOfZ(scene) * value : value));
}

/**
 * Lays the engine's canvas over the session's frames and keeps it at their size, makes the scene's
 * background clear, and gives `camera` the real one's lens until the session stops.
 */
export function connect(session: Session, camera: Camera): void {
  const scene = camera.getScene();
  const engine = scene.getEngine();
  const canvas = engine.getRenderingCanvas();
  if (!canvas) throw invalid("the engine has no canvas");
  const projection = camera.getProjectionMatrix().clone();
  const project = () => {
    camera.freezeProjectionMatrix(projection.fromArray(projectionFor(session, scene)));
    camera.fov = 2 * Math.atan(1 / session.projectionMatrix[5]);
    camera.minZ = session.near;
    camera.maxZ = session.far;
  };
  const draw = () => {
    if (scene.isDisposed) return;
    engine.beginFrame();
    scene.render(false, true);
    engine.endFrame();
  };
  scene.clearColor.set(0, 0, 0, 0);
  session.addLayer(canvas, draw);
  session.on("frame", project);
  session.on("resize", () => {
    engine.resize();
    project();
    // Resizing clears the canvas, and comes after this frame's animation callbacks.
    draw();
  });
  session.on("stop", () => camera.unfreezeProjectionMatrix());
  engine.resize();
  project();
}

/**
 * Keeps a node in an image target's space, and enabled while that is found or held. The node
 * becomes a child of the camera. Returns a function that stops following the target.
 */
export function anchor(node: TransformNode, target: Target, camera: Camera): () => void {
  node.parent = camera;
  const follow = () => {
    node.setEnabled(target.found || target.held);
    place(node, target.cameraFromPicture);
  };
  const listening = (["pose", "lost", "hold"] as const).map((name) => target.on(name, follow));
  const release = () => listening.forEach((stop) => stop());
  node.onDisposeObservable.addOnce(release);
  follow();
  return release;
}

/**
 * Makes an empty mesh into the target's own, which draws nothing but hides what is behind it. Give
 * it the target's anchor as its parent.
 */
export function occlude(mesh: Mesh, target: Target): Mesh {
  const scene = mesh.getScene();
  const { positions, indices } = target.mesh;
  mesh.setVerticesData(
    "position",
    positions.map((value, i) => (i % 3 === 2 ? signOfZ(scene) * value : value)),
  );
  mesh.setIndices([...indices]);
  const material = scene.defaultMaterial.clone("occluder");
  // The pass for depth alone comes before every opaque mesh.
  const settings = { disableColorWrite: true, needDepthPrePass: true, backFaceCulling: false };
  mesh.material = material && Object.assign(material, settings);
  mesh.isPickable = false;
  return mesh;
}

/** Gives a node one of Tarsus's right-handed matrices, such as `gestures.matrix`, as its own. */
export function place(node: TransformNode, matrix: readonly number[]): void {
  const sign = signOfZ(node.getScene());
  const turned = matrix.map((value, i) =>
    (i >> 2 === 2) !== (i % 4 === 2) ? sign * value : value,
  );
  node.rotationQuaternion ??= node.rotation.toQuaternion();
  node
    .getWorldMatrix()
    .clone()
    .fromArray(turned)
    .decompose(node.scaling, node.rotationQuaternion, node.position);
}

/** A point of a target, such as a tap's, as the children of its anchor have it. */
export function pointIn(scene: Scene, [x, y, z]: Vector): Vector {
  return [x, y, signOfZ(scene) * z];
}
