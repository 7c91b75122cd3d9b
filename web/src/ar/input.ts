import { invalid } from "../error.js";
import { cameraAfter, type CameraChoice, CameraError } from "./camera.js";
import { Feed, type FrameSource } from "./feed.js";

/** What a browser does to a camera within this of hiding or showing the page is because of that. */
const SETTLING_MS = 1500;

interface Listeners {
  /** Puts a camera's video in the document. */
  hold(video: HTMLVideoElement): void;
  /** There is another feed. */
  changed(): void;
  /** There will be no more frames. */
  failed(error: Error): void;
}

/**
 * Keeps a session supplied with a feed, until `signal`. While a page is hidden, a phone may pause
 * its videos and mute or end its camera. All that is undone when the page is shown.
 */
export class Input {
  feed!: Feed;
  private deviceId: string | undefined;
  private isSwitching = false;
  private shownAt = -Infinity;
  private hiddenAt = -Infinity;
  private mutedAt = -Infinity;
  private wasPlaying = false;

  constructor(
    private readonly signal: AbortSignal,
    private readonly listeners: Listeners,
  ) {}

  async open(source: FrameSource): Promise<void> {
    const { signal } = this;
    await this.take(source);
    signal.addEventListener("abort", () => this.feed.close());
    const listener = () => (document.hidden ? this.hide() : this.show());
    document.addEventListener("visibilitychange", listener, { signal });
  }

  async switchCamera(choice?: CameraChoice): Promise<void> {
    this.signal.throwIfAborted();
    if (this.isSwitching) throw invalid("the camera is already being switched");
    const { camera } = this.feed;
    const { facingMode } = camera?.getSettings() ?? {};
    this.isSwitching = true;
    try {
      choice ??=
        !camera || facingMode === "user"
          ? "environment"
          : facingMode
            ? "user"
            : await cameraAfter(this.deviceId);
      await this.change(choice);
    } catch (error) {
      if (this.feed.isClosed) await this.reopen();
      throw error;
    } finally {
      this.isSwitching = false;
    }
  }

  private async take(source: FrameSource): Promise<void> {
    const feed = await Feed.open(source, this.listeners.hold, this.signal);
    this.feed?.close();
    this.feed = feed;
    const { camera } = feed;
    // A track that has ended no longer says.
    this.deviceId = camera?.getSettings().deviceId;
    if (camera?.muted) this.mutedAt = performance.now();
    camera?.addEventListener("mute", () => (this.mutedAt = performance.now()));
    camera?.addEventListener("ended", () => {
      if (document.hidden || feed.isClosed) return;
      if (performance.now() - this.shownAt < SETTLING_MS) void this.recover();
      else this.listeners.failed(new CameraError("ended"));
    });
  }

  private async change(choice: CameraChoice): Promise<void> {
    // Phones open one camera at a time.
    if (this.feed.camera) this.feed.close();
    await this.take(choice);
    this.listeners.changed();
  }

  private reopen(): Promise<void> {
    const { deviceId } = this;
    const choice = deviceId ? { deviceId: { exact: deviceId } } : {};
    return this.change(choice).catch(this.listeners.failed);
  }

  private async recover(): Promise<void> {
    if (this.isSwitching) return;
    this.isSwitching = true;
    await this.reopen();
    this.isSwitching = false;
  }

  private hide(): void {
    this.hiddenAt = performance.now();
    this.wasPlaying = this.feed.isPlaying;
  }

  private show(): void {
    const { feed } = this;
    this.shownAt = performance.now();
    if (this.wasPlaying) feed.play();
    if (feed.camera?.readyState === "ended") return void this.recover();
    setTimeout(() => {
      // A camera that was muted before the page was hidden was muted by the visitor.
      if (this.mutedAt < this.hiddenAt - SETTLING_MS) return;
      if (this.feed.camera?.muted && !this.feed.isClosed && !document.hidden) void this.recover();
    }, SETTLING_MS);
  }
}
