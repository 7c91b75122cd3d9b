import { Session, type Target } from "tarsus-motion/ar";
import { Anchor, connect } from "tarsus-motion/ar/three";
import * as THREE from "three";
import { colour } from "../../shell/dom.js";
import { createRenderer, discard } from "../../shell/stage.js";
import type { Push } from "../../shell/steering.js";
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
  private readonly renderer = createRenderer({ alpha: true, antialias: true });
  private readonly scene = new THREE.Scene();
  private readonly ground = new Ground();
  private performer: Performer | undefined;
  /** What the session is for, from when it is asked for, and how to end it. */
  private wanted:
    { picture: HTMLCanvasElement; withCamera: boolean; ending: AbortController } | undefined;

  /** It ends with the signal. `steered` is asked in each frame for where to send the performer. */
  constructor(
    private readonly container: HTMLElement,
    private readonly signal: AbortSignal,
    private readonly steered: () => Push | undefined,
  ) {
    this.renderer.shadowMap.enabled = true;
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    signal.addEventListener("abort", () => this.close());
  }

  /** Where the performer stands, in widths of the picture from its centre. */
  get place(): THREE.Vector3 {
    return (this.performer?.place.clone() ?? new THREE.Vector3()).multiplyScalar(FIGURE_SIZE);
  }

  show(performer: Performer | undefined): void {
    this.performer?.close();
    this.performer = performer;
    if (performer) this.ground.add(performer.object);
  }

  isFor(picture: HTMLCanvasElement, withCamera: boolean): boolean {
    return this.wanted?.picture === picture && this.wanted.withCamera === withCamera;
  }

  /**
   * Replaces the session. One that is not with the camera films the picture itself. Gives nothing if
   * it is ended or replaced meanwhile, and then no camera stays open.
   */
  async start(
    picture: HTMLCanvasElement,
    name: string,
    withCamera: boolean,
  ): Promise<Live | undefined> {
    if (this.signal.aborted) return undefined;
    this.wanted?.ending.abort();
    this.live = undefined;
    const ending = new AbortController();
    const { signal } = ending;
    this.wanted = { picture, withCamera, ending };
    const preview = withCamera ? undefined : new Preview(picture);
    signal.addEventListener("abort", () => preview?.close());
    try {
      const source = preview?.canvas ?? "environment";
      const session = await Session.start({ container: this.container, source, signal });
      const target = await session.addTarget(picture, { name });
      signal.throwIfAborted();
      this.stage({ session, target }, preview);
      return (this.live = { session, target });
    } catch (error) {
      if (signal.aborted) return undefined;
      ending.abort();
      throw error;
    }
  }

  private close(): void {
    this.wanted?.ending.abort();
    this.performer?.close();
    discard(this.ground);
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }

  private stage({ session, target }: Live, preview: Preview | undefined): void {
    const { ground, renderer, scene } = this;
    const camera = connect(session, renderer, scene);
    scene.clear().add(new Anchor(target).add(ground));
    const send = (point: THREE.Vector3) => {
      // Near the horizon, a tap would send it out of sight.
      const goal = point.clampLength(0, Math.max(target.width, target.height));
      ground.mark(goal.divideScalar(FIGURE_SIZE));
      this.performer?.goTo(goal);
    };
    session.on("tap", ({ point }) => send(new THREE.Vector3(...point)));
    session.on("stop", () => renderer.setAnimationLoop(null));
    let last: number | undefined;
    renderer.setAnimationLoop((now) => {
      const seconds = Math.min((now - (last ?? now)) / 1000, 0.1);
      last = now;
      if (session.state !== "running") return;
      preview?.advance(seconds);
      const push = this.steered();
      if (push)
        send(
          this.place.add(
            new THREE.Vector3(-push.left, 0, -push.ahead).multiplyScalar(FIGURE_SIZE / 2),
          ),
        );
      this.performer?.update(seconds);
      if (this.performer) ground.keepUnder(this.performer.place);
      renderer.render(scene, camera);
    });
  }
}
