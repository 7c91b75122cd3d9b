import { TarsusError } from "../error.js";
import { type CameraChoice, CameraError, openCamera } from "./camera.js";
import { unlessAborted } from "./events.js";

/** A camera to open, or a video or canvas that the page plays or draws on itself. */
export type FrameSource = CameraChoice | HTMLVideoElement | HTMLCanvasElement;

/** A source of frames, which says when it has a new one. */
export class Feed {
  private readonly closing = new AbortController();

  private constructor(
    readonly element: HTMLVideoElement | HTMLCanvasElement,
    /** The track of a camera that this opened, and must stop. */
    readonly camera?: MediaStreamTrack,
  ) {}

  /**
   * Resolves once there is a frame. A camera's video is given to `hold` before it is played.
   * A question to the visitor cannot be taken back, so a camera that comes after `signal` is closed.
   */
  static async open(
    source: FrameSource,
    hold: (video: HTMLVideoElement) => void,
    signal: AbortSignal,
  ): Promise<Feed> {
    signal.throwIfAborted();
    if (source instanceof HTMLCanvasElement) return new Feed(source);
    if (source instanceof HTMLVideoElement) return new Feed(await withFrame(source));
    const srcObject = await openCamera(source);
    const video = Object.assign(document.createElement("video"), {
      srcObject,
      muted: true,
      playsInline: true,
    });
    const feed = new Feed(video, srcObject.getVideoTracks()[0]);
    const { signal: closing } = feed.closing;
    const close = () => feed.close();
    signal.addEventListener("abort", close, { signal: closing });
    feed.camera?.addEventListener("ended", close);
    // Nobody else plays this video, so any pause is the browser's.
    video.addEventListener("pause", () => feed.play(), { signal: closing });
    document.addEventListener("visibilitychange", () => feed.play(), { signal: closing });
    try {
      signal.throwIfAborted();
      hold(video);
      // A pause interrupts this, and is undone above.
      const playing = video.play().catch((error: Error) => {
        if (error.name !== "AbortError") throw error;
      });
      await unlessAborted(Promise.all([playing, withFrame(video)]), closing);
    } catch (error) {
      close();
      throw error;
    }
    feed.camera?.removeEventListener("ended", close);
    return feed;
  }

  get isClosed(): boolean {
    return this.closing.signal.aborted;
  }

  /** Whether it is a camera, or the page's video of one, that says that it faces the user. */
  get facesUser(): boolean {
    const stream = (this.element as HTMLVideoElement).srcObject as MediaStream | undefined;
    return stream?.getVideoTracks?.()[0]?.getSettings().facingMode === "user";
  }

  get isPlaying(): boolean {
    return (this.element as HTMLVideoElement).paused === false;
  }

  /** Plays a video, unless the page is hidden or its camera has ended. A refusal leaves the last frame on show. */
  play(): void {
    if (document.hidden || this.camera?.readyState === "ended") return;
    (this.element as HTMLVideoElement).play?.().catch(() => undefined);
  }

  /** The pixels along the longer side, or 0 while there is no frame, as during a seek. */
  get size(): number {
    const { element } = this;
    if (element instanceof HTMLCanvasElement) {
      return element.width && element.height && Math.max(element.width, element.height);
    }
    return element.readyState < element.HAVE_CURRENT_DATA
      ? 0
      : Math.max(element.videoWidth, element.videoHeight);
  }

  /** Calls `listener` with the time of each new frame, until this is closed. */
  watch(listener: (seconds: number) => void): void {
    const { element } = this;
    const next = (milliseconds: number) => {
      if (this.isClosed) return;
      this.watch(listener);
      listener(milliseconds / 1000);
    };
    if ("requestVideoFrameCallback" in element) {
      element.requestVideoFrameCallback((now, frame) => next(frame.captureTime ?? now));
    } else {
      requestAnimationFrame(next);
    }
  }

  close(): void {
    this.closing.abort(new CameraError("ended"));
    if (!this.camera) return;
    this.camera.stop();
    (this.element as HTMLVideoElement).srcObject = null;
    this.element.remove();
  }
}

function withFrame(video: HTMLVideoElement): Promise<HTMLVideoElement> {
  return new Promise((resolve, reject) => {
    const fail = () => {
      reject(
        new TarsusError(
          "io",
          `${video.currentSrc || video.src}: the video cannot be played (${video.error?.message})`,
        ),
      );
    };
    if (video.error) fail();
    if (video.readyState >= video.HAVE_CURRENT_DATA) resolve(video);
    video.addEventListener("canplay", () => resolve(video), { once: true });
    video.addEventListener("error", fail, { once: true });
  });
}
