import { Session, type Target } from "tarsus-motion/ar";
import { Anchor, connect } from "tarsus-motion/ar/three";
import * as THREE from "three";
import { colour } from "../../shell/dom.js";
import { discard } from "../../shell/stage.js";
import type { Performer } from "./performers.js";
import { Preview } from "./preview.js";

/** A performer's size, as a fraction of the picture's width. */
const FIGURE_SIZE = 0.36;

/** What a performer stands on: lights, its shadow, and a ring where it was sent. */
class Ground extends THREE.Group {
  private readonly ring = new THREE.Mesh(
    new THREE.RingGeometry(0.07, 0.1, 32).rotateX(-Math.PI / 2),
    new THREE.MeshBasicMaterial({ color: colour("accent"), depthWrite: false, transparent: true }),
  );
  private readonly sun = new THREE.DirectionalLight("#fff3e0", 2.2);
  private readonly floor = new THREE.Mesh(
    new THREE.PlaneGeometry(2.4, 2.4).rotateX(-Math.PI / 2),
    new THREE.ShadowMaterial({ opacity: 0.5, depthWrite: false }),
  );

  constructor() {
    super();
    const { floor, ring, sun } = this;
    floor.receiveShadow = sun.castShadow = true;
    const half = FIGURE_SIZE;
    Object.assign(sun.shadow.camera, {
      left: -half,
      right: half,
      top: half,
      bottom: -half,
      near: 0.1,
      far: 3,
    });
    sun.position.set(-1, 3.5, 1.2);
    sun.target = floor;
    ring.visible = false;
    this.add(floor.add(sun), ring, new THREE.AmbientLight("#cfe0ff", 1.1)).scale.setScalar(
      FIGURE_SIZE,
    );
  }

  mark(goal: THREE.Vector3): void {
    this.ring.position.copy(goal);
    this.ring.visible = true;
  }

  keepUnder(place: THREE.Vector3): void {
    this.floor.position.copy(place);
    this.ring.visible &&= this.ring.position.distanceTo(place) > 0.06;
  }
}

export interface Live {
  session: Session;
  target: Target;
}

/** One performer on one picture, through the camera or in a preview. */
export class ArView {
  live: Live | undefined;
  private readonly renderer = new THREE.WebGLRenderer({ alpha: true, antialias: true });
  private readonly scene = new THREE.Scene();
  private readonly ground = new Ground();
  private performer: Performer | undefined;
  private isClosed = false;

  constructor(private readonly container: HTMLElement) {
    this.renderer.shadowMap.enabled = true;
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
  }

  /** Where the performer stands, in widths of the picture from its centre. */
  get place(): THREE.Vector3 {
    return (this.performer?.place.clone() ?? new THREE.Vector3()).multiplyScalar(FIGURE_SIZE);
  }

  show(performer: Performer): void {
    this.performer?.close();
    this.ground.add((this.performer = performer).object);
  }

  /** Replaces the session. One that is not with the camera films the picture itself. */
  async start(picture: HTMLCanvasElement, name: string, withCamera: boolean): Promise<Live> {
    this.live?.session.stop();
    this.live = undefined;
    const preview = withCamera ? undefined : new Preview(picture);
    const session = await Session.start({
      container: this.container,
      source: preview?.canvas ?? "environment",
    });
    session.on("stop", () => preview?.close());
    try {
      const target = await session.addTarget(picture, { name });
      if (this.isClosed) session.stop();
      else this.stage({ session, target }, preview);
      return (this.live = { session, target });
    } catch (error) {
      session.stop();
      throw error;
    }
  }

  close(): void {
    this.isClosed = true;
    this.live?.session.stop();
    this.performer?.close();
    discard(this.ground);
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }

  private stage({ session, target }: Live, preview: Preview | undefined): void {
    const { ground, renderer, scene } = this;
    const camera = connect(session, renderer, scene);
    scene.clear().add(new Anchor(target).add(ground));
    session.on("tap", ({ point }) => {
      // Near the horizon, a tap would send it out of sight.
      const goal = new THREE.Vector3(...point).clampLength(
        0,
        Math.max(target.width, target.height),
      );
      ground.mark(goal.divideScalar(FIGURE_SIZE));
      this.performer?.goTo(goal);
    });
    session.on("stop", () => renderer.setAnimationLoop(null));
    let last: number | undefined;
    renderer.setAnimationLoop((now) => {
      const seconds = Math.min((now - (last ?? now)) / 1000, 0.1);
      last = now;
      if (session.state !== "running") return;
      preview?.advance(seconds);
      this.performer?.update(seconds);
      if (this.performer) ground.keepUnder(this.performer.place);
      renderer.render(scene, camera);
    });
  }
}
