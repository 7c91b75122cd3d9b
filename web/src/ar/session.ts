import { invalid, TarsusError } from "../error.js";
import type { CameraChoice } from "./camera.js";
import { Emitter, unlessAborted } from "./events.js";
import type { FrameSource } from "./feed.js";
import { Input } from "./input.js";
import { coverProjection, type Ray, rayThrough, type Size } from "./projection.js";
import { Remote } from "./remote.js";
import type { TrackedFrame } from "./service.js";
import { browserFault } from "./support.js";
import {
  assignPrints,
  decodePicture,
  type Hit,
  nameOf,
  type PictureSource,
  Target,
  type TargetOptions,
} from "./target.js";
import type { Lens, TrackerOptions } from "./tracker.js";
import { Viewport } from "./viewport.js";

/** A `lens` is in the pixels of the source's first frame, and is for that camera alone. */
export interface SessionOptions extends TrackerOptions {
  /** The box to fill, which needs a size of its own. */
  container: HTMLElement;
  /** By default the camera that faces away from the user. */
  source?: FrameSource;
  /** Frames are tracked at no more than this many pixels along their longer side. By default 640. */
  resolution?: number;
  /** The clipping distances. By default 0.01 and 100. */
  near?: number;
  far?: number;
  /** Shown while no target is in view. */
  prompt?: string | false;
  /** Shows outlines, patches and timings. */
  debug?: boolean;
  /** Stops the session. Until it has started, as while the visitor is asked, `start` fails. */
  signal?: AbortSignal;
}

export interface SessionEvents {
  found: Target;
  lost: Target;
  /** A target's `unsure` has changed. */
  unsure: Target;
  /** Why nothing is found, where that is known. With no listener, it goes to the console. */
  hint: string;
  /** A new frame is on show, and the targets and the projection are for it. */
  frame: Session;
  /** The box has a new size, and the projection is for it. */
  resize: Size;
  /** A click or a tap on the plane of an image target in view, or on a label's body. */
  tap: Hit;
  /** The camera or the worker failed, and the session is about to stop. */
  error: Error;
  stop: Session;
}

interface PagePoint {
  clientX: number;
  clientY: number;
}

/** Shows a camera in a box, and tracks targets in it from a worker. */
export class Session extends Emitter<SessionEvents> {
  /** In the order that they were added. */
  readonly targets: readonly Target[] = [];
  /** From camera space to the box, column-major, as WebGL takes it. */
  projectionMatrix: readonly number[] = [];
  /** When the frame on show was taken, in seconds on the clock of `performance.now`. */
  frameTime = 0;
  readonly near: number;
  readonly far: number;
  debug: boolean;
  prompt: string | false;

  private readonly remote = new Remote();
  private readonly viewport: Viewport;
  private readonly resolution: number;
  private readonly maxFollowed: number;
  private readonly isFlipped: boolean;
  private readonly stopping = new AbortController();
  private readonly input: Input;
  /** Of the frame on show. Until there is one, any lens will do. */
  private view: Size & { lens: Lens } = {
    width: 2,
    height: 2,
    lens: { focalX: 2, focalY: 2, centreX: 1, centreY: 1 },
  };
  private status: "running" | "paused" | "stopped" = "running";
  private failure: Error | undefined;
  private hasStarted = false;
  private hasHinted = false;
  private busy = false;
  /** The time of a frame that has not been tracked yet. */
  private waiting: number | undefined;

  private constructor(options: SessionOptions) {
    super();
    this.near = options.near ?? 0.01;
    this.far = options.far ?? 100;
    this.debug = options.debug ?? false;
    this.prompt = options.prompt ?? "Point the camera at the picture";
    this.resolution = options.resolution ?? 640;
    this.maxFollowed = options.maxFollowed ?? 1;
    this.isFlipped = options.mirrored ?? false;
    this.viewport = new Viewport(options.container, this.isFlipped, () => {
      this.project();
      this.emit("resize", this.size);
    });
    this.element.addEventListener("click", (event) => {
      const hit = this.pick(event);
      if (hit) this.emit("tap", hit);
    });
    this.input = new Input(this.signal, {
      hold: (video) => this.viewport.holdVideo(video),
      changed: () => {
        this.remote.call("reset").catch((error: Error) => this.fail(error));
        this.watchFeed();
      },
      failed: (error) => this.fail(error),
    });
    options.signal?.addEventListener("abort", () => this.stop(), { signal: this.signal });
    this.project();
  }

  /** Fails with a `CameraError` if the camera cannot be had, and then leaves nothing behind. */
  static async start(options: SessionOptions): Promise<Session> {
    if (!(options.container instanceof HTMLElement)) throw invalid("container must be an element");
    if (options.resolution !== undefined && !(options.resolution >= 64)) {
      throw invalid(`resolution is ${options.resolution}, and must be at least 64 pixels`);
    }
    options.signal?.throwIfAborted();
    const fault = browserFault();
    if (fault) throw fault;
    const session = new Session(options);
    try {
      await unlessAborted(session.input.open(options.source ?? "environment"), session.signal);
      // Only what a worker can be sent.
      const { maxFollowed, smoothing, fieldOfView, lens, mirrored } = options;
      const sent = { maxFollowed, smoothing, fieldOfView, lens: lens && { ...lens }, mirrored };
      await session.remote.call("start", sent as TrackerOptions);
    } catch (error) {
      session.stop();
      throw options.signal?.aborted ? options.signal.reason : (session.failure ?? error);
    }
    session.hasStarted = true;
    session.watchFeed();
    return session;
  }

  /** Fills the container, and holds the frames, the layers and the labels. */
  get element(): HTMLElement {
    return this.viewport.element;
  }

  /** Of the box, in CSS pixels. */
  get size(): Size {
    return this.viewport.size;
  }

  /** A session that has stopped cannot start again. */
  get state(): "running" | "paused" | "stopped" {
    return this.status;
  }

  /** Aborted when the session stops, so listeners that are added with it end with the session. */
  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  /** Whether the frames are from a front camera. */
  get facesUser(): boolean {
    return this.input.feed.facesUser;
  }

  /** Learns an image target, or loads a `.target` file, which has its own size. Up to 100. */
  async addTarget(picture: PictureSource, options: TargetOptions = {}): Promise<Target> {
    const { width, name = nameOf(picture), ...wrapping } = options;
    const decoded = await decodePicture(picture, name);
    if (decoded instanceof Uint8Array && (width ?? wrapping.diameter ?? wrapping.bottomDiameter))
      throw invalid(`${name}: a saved target has its own size, so give it no width or diameter`);
    const learnt = await this.remote.call("add", decoded, width, wrapping).catch((error: Error) => {
      throw new TarsusError(
        error instanceof TarsusError ? error.code : "io",
        `${name}: ${error.message}`,
      );
    });
    if (learnt.warning) console.warn(`${name}: ${learnt.warning}`);
    return this.follow(new Target(name, learnt));
  }

  /** Another target for the same picture, which follows a further print of it. */
  addPrint({ name, learnt }: Target): Target {
    const count = this.targets.filter((target) => target.learnt === learnt).length;
    if (count === 0) throw invalid(`${name} is not a target of this session`);
    if (count >= this.maxFollowed)
      throw invalid(`${name}: to follow ${count + 1} prints, start with maxFollowed: ${count + 1}`);
    return this.follow(new Target(name, learnt));
  }

  /** The bytes of a `.target` file, which `addTarget` takes many times sooner than an image. */
  saveTarget(target: Target): Promise<Uint8Array> {
    return this.remote.call("save", this.targets.includes(target) ? target.learnt.index : -1);
  }

  /** Lays a canvas over the frames. A snapshot calls `redraw` first, since WebGL keeps no image. */
  addLayer(canvas: HTMLCanvasElement, redraw?: () => void): void {
    this.viewport.addLayer(canvas, redraw);
  }

  /** The ray in camera space under a touch, a pointer event or any other point of the page. */
  ray({ clientX, clientY }: PagePoint): Ray {
    return rayThrough(this.projectionMatrix, ...this.viewport.locate(clientX, clientY));
  }

  /** The target under a point of the page or, failing that, the plane whose target is nearest. */
  pick(point: PagePoint): Hit | undefined {
    const ray = this.ray(point);
    const fromCentre = (hit: Hit) => (hit.inside ? 0 : Math.hypot(...hit.point) / hit.target.width);
    return this.targets
      .flatMap((target) => target.hit(ray) ?? [])
      .sort((a, b) => fromCentre(a) - fromCentre(b))[0];
  }

  /** The frame and the layers as they are on show, by default as a PNG. */
  snapshot(options: ImageEncodeOptions = {}): Promise<Blob> {
    return this.viewport.snapshot(options);
  }

  /** Holds the frame on show with its poses. The camera stays open. */
  pause(): void {
    if (this.status === "running") this.status = "paused";
  }

  /** Goes on after `pause`. */
  resume(): void {
    if (this.status === "paused") this.status = "running";
    this.request();
  }

  /**
   * Changes to another camera: by default, between front and back, or else to the next one.
   * If that fails, the camera that was in use is opened again.
   */
  async switchCamera(choice?: CameraChoice): Promise<void> {
    await unlessAborted(this.input.switchCamera(choice), this.signal);
    await this.remote.call("forgetLens");
  }

  /** Ends the worker and the camera, and takes its elements out of the page. */
  stop(): void {
    if (this.status === "stopped") return;
    this.status = "stopped";
    this.remote.end();
    this.stopping.abort(invalid("the session has stopped"));
    this.viewport.remove();
    for (const target of this.targets) target.update(undefined);
    this.emit("stop", this);
  }

  private get scale(): number {
    return Math.min(this.resolution / this.input.feed.size, 1);
  }

  private follow(target: Target): Target {
    for (const name of ["found", "lost", "unsure"] as const)
      target.on(name, () => this.emit(name, target));
    (this.targets as Target[]).push(target);
    this.request();
    return target;
  }

  private watchFeed(): void {
    const { feed } = this.input;
    this.viewport.mirror(this.isFlipped || (feed.facesUser && feed.camera !== undefined));
    feed.watch((seconds) => this.request(seconds));
    this.request();
  }

  /** Has the latest frame tracked as soon as the worker is free. Frames never queue. */
  private request(seconds = performance.now() / 1000): void {
    this.waiting = seconds;
    if (!this.busy) this.trackFrames().catch((error: Error) => this.fail(error));
  }

  private async trackFrames(): Promise<void> {
    this.busy = true;
    while (this.waiting !== undefined && this.status === "running" && this.input.feed.size > 0) {
      const { feed } = this.input;
      const { scale, waiting } = this;
      this.waiting = undefined;
      // This fails only for want of a frame, as when a camera is closing.
      const bitmap = await createImageBitmap(feed.element).catch(() => undefined);
      if (!bitmap) continue;
      const frame = await this.remote.call("track", bitmap, scale, waiting);
      if (this.state === "running" && feed === this.input.feed) this.show(frame, waiting);
      frame.bitmap.close();
    }
    this.busy = false;
  }

  private show(frame: TrackedFrame, seconds: number): void {
    this.frameTime = seconds;
    const { width, height, lens } = frame;
    const centreX = this.isFlipped ? width - lens.centreX : lens.centreX;
    this.view = { width, height, lens: { ...lens, centreX } };
    this.project();
    this.viewport.showFrame(frame, this.debug);
    this.viewport.showPrompt(!frame.sightings.some(Boolean) && this.prompt);
    assignPrints(this.targets, frame.prints).forEach((print, i) => {
      // A listener may have stopped the session.
      if (this.status !== "stopped") this.targets[i].update(print);
    });
    if (frame.hint && !this.hasHinted) {
      this.hasHinted = true;
      if (!this.emit("hint", frame.hint)) console.warn(frame.hint);
    }
    this.emit("frame", this);
  }

  private project(): void {
    this.projectionMatrix = coverProjection(
      this.view.lens,
      this.view,
      this.size,
      this.near,
      this.far,
    );
  }

  private fail(error: Error): void {
    if (this.status === "stopped") return;
    this.failure = error;
    // Until then, `start` has the error to throw.
    if (!this.emit("error", error) && this.hasStarted) reportError(error);
    this.stop();
  }
}
