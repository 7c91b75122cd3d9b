/** @module tarsus-motion/ar/aframe */

import type { Camera, Matrix4, Object3D, PerspectiveCamera } from "three";
import { Gyroscope } from "./gyroscope.js";
import { Session } from "./session.js";
import type { Target } from "./target.js";
import { fitCamera, makeOccluder, type MeshClasses } from "./three-common.js";

// The little of A-Frame that is used here, so that the package needs neither it nor its types.

interface Entity extends HTMLElement {
  object3D: Object3D;
  sceneEl: Entity & {
    camera?: PerspectiveCamera;
    canvas: HTMLCanvasElement;
    systems: Record<string, unknown>;
  };
  emit(name: string, detail?: unknown): void;
}

export interface AFrame {
  THREE: MeshClasses & { Matrix4: new () => Matrix4 };
  registerSystem(name: string, definition: object): unknown;
  registerComponent(name: string, definition: object): unknown;
}

interface TrackingSystem {
  el: Entity["sceneEl"];
  data: {
    camera: "environment" | "user";
    source: HTMLVideoElement | null;
    maxFollowed: number;
    prompt: string;
    debug: boolean;
    mirrored: boolean;
    gyroscope: boolean;
  };
  starting?: Promise<Session>;
  session?: Session;
  pictures?: Map<string, Promise<Target>>;
  start(): Promise<Session>;
}

interface PictureComponent {
  el: Entity;
  data: { src: string | HTMLImageElement; width: number; diameter: number; bottomDiameter: number };
  target?: Target | undefined;
  removed?: boolean;
}

function showError(scene: Entity, error: Error): void {
  const note = Object.assign(document.createElement("p"), { textContent: error.message });
  note.setAttribute("role", "alert");
  note.className = "tarsus-ar-error";
  note.style.cssText =
    "position:absolute;inset:40% 10% auto;padding:1em;text-align:center;font:16px system-ui,sans-serif;color:#fff;background:#000c";
  scene.append(note);
  scene.emit("tarsus-error", error);
}

async function startSession(system: TrackingSystem): Promise<Session> {
  const { el: scene, data } = system;
  const { camera, source, gyroscope, ...options } = data;
  const session = await Session.start({ ...options, container: scene, source: source ?? camera });
  system.session = session;
  if (gyroscope) new Gyroscope(session);
  const renderer = (
    scene as unknown as { renderer: { render(scene: Object3D, camera?: Camera): void } }
  ).renderer;
  session.addLayer(scene.canvas, () => renderer.render(scene.object3D, scene.camera));
  session.on("error", (error) => showError(scene, error));
  // A-Frame tells a system nothing when its scene leaves the page, but the box then has no size.
  session.on("resize", () => scene.isConnected || session.stop());
  if (!scene.isConnected) session.stop();
  scene.emit("tarsus-start", session);
  return session;
}

const system = {
  schema: {
    camera: { default: "environment" },
    source: { type: "selector" },
    maxFollowed: { default: 1 },
    prompt: { default: "Point the camera at the picture" },
    debug: { default: false },
    mirrored: { default: false },
    gyroscope: { default: false },
  },

  /** The first target starts the session, so a scene without one asks for no camera. */
  start(this: TrackingSystem): Promise<Session> {
    return (this.starting ??= startSession(this).catch((error: Error) => {
      showError(this.el, error);
      throw error;
    }));
  },

  tick(this: TrackingSystem): void {
    const { camera } = this.el;
    if (camera && this.session) fitCamera(camera, this.session);
  },
};

/** Entities with the same attributes are prints of one picture, as far as there is room for them. */
async function targetFor(
  system: TrackingSystem,
  session: Session,
  { src, ...sizes }: PictureComponent["data"],
): Promise<Target> {
  const key = JSON.stringify([typeof src === "string" ? src : src.src, sizes]);
  const pictures = (system.pictures ??= new Map<string, Promise<Target>>());
  const adding = pictures.get(key);
  if (adding) {
    const first = await adding;
    const prints = session.targets.filter(({ learnt }) => learnt === first.learnt);
    return prints.length < system.data.maxFollowed ? session.addPrint(first) : first;
  }
  const given = Object.entries(sizes).filter(([, size]) => size !== 0);
  const target = session.addTarget(src, Object.fromEntries(given));
  pictures.set(key, target);
  return target;
}

function pictureComponent(three: AFrame["THREE"]) {
  const view = new three.Matrix4();
  return {
    // A size of 0 is one that is not given.
    schema: {
      src: { type: "map" },
      width: { default: 0 },
      diameter: { default: 0 },
      bottomDiameter: { default: 0 },
    },

    async init(this: PictureComponent): Promise<void> {
      const { el, data } = this;
      el.object3D.visible = false;
      const system = el.sceneEl.systems["tarsus-ar"] as TrackingSystem;
      const session = await system.start().catch(() => undefined);
      const target =
        session &&
        (await targetFor(system, session, data).catch((error: Error) =>
          showError(el.sceneEl, error),
        ));
      if (!session || !target) return;
      this.target = target;
      if (target.diameter) el.object3D.add(makeOccluder(three, target));
      const tell = (name: string, detail: unknown) => this.removed || el.emit(name, detail);
      target.on("found", () => tell("picture-found", target));
      target.on("lost", () => tell("picture-lost", target));
      target.on("unsure", () => tell("picture-unsure", target));
      session.on("tap", (hit) => hit.target === target && tell("picture-tap", hit));
    },

    /** Places the entity before the scene's camera, wherever that is and whatever moves it. */
    tick(this: PictureComponent): void {
      const {
        object3D: object,
        sceneEl: { camera },
      } = this.el;
      object.visible = Boolean(this.target?.found || this.target?.held);
      if (!this.target || !object.visible || !camera || !object.parent) return;
      camera.updateWorldMatrix(true, false);
      object.parent.updateWorldMatrix(true, false);
      object.matrix
        .copy(object.parent.matrixWorld)
        .invert()
        .multiply(camera.matrixWorld)
        .multiply(view.fromArray(this.target.cameraFromPicture))
        .decompose(object.position, object.quaternion, object.scale);
    },

    remove(this: PictureComponent): void {
      this.removed = true;
    },
  };
}

/** Adds the `tarsus-ar` system and the `tarsus-picture` component. Call it before any scene loads. */
export function register(aframe: AFrame): void {
  aframe.registerSystem("tarsus-ar", system);
  aframe.registerComponent("tarsus-picture", pictureComponent(aframe.THREE));
}
