import { TarsusError } from "../error.js";
import { type CameraChoice, openCamera } from "./camera.js";

/** A camera to open, or a video or canvas that the page plays or draws on itself. */
export type FrameSource = CameraChoice | HTMLVideoElement | HTMLCanvasElement;

/** A source of frames, which says when it has a new one. */
export class Feed {
  private closed = false;

  private constructor(
    readonly element: HTMLVideoElement | HTMLCanvasElement,
    /** The track of a camera that this opened, and must stop. */
    readonly camera?: MediaStreamTrack,
  ) {}

  /** Resolves once there is a frame. */
  static async open(source: FrameSource): Promise<Feed> {
    if (source instanceof HTMLCanvasElement) return new Feed(source);
    if (source instanceof HTMLVideoElement) return new Feed(await withFrame(source));
    const srcObject = await openCamera(source);
    const video = Object.assign(document.createElement("video"), {
      srcObject,
      muted: true,
      playsInline: true,
    });
    const feed = new Feed(video, srcObject.getVideoTracks()[0]);
    try {
      await video.play();
      await withFrame(video);
    } catch (error) {
      feed.close();
      throw error;
    }
    return feed;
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
      if (this.closed) return;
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
    this.closed = true;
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
