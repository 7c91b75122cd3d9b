// What the worker does. Each method is one kind of message.

import {
  type LearntPicture,
  PictureTracker,
  type TrackerOptions,
  type Tracking,
} from "./tracker.js";

export interface TrackedFrame extends Tracking {
  /** The frame itself, handed back to be shown with its poses. */
  bitmap: ImageBitmap;
  /** The size at which it was tracked, which the lens and the sightings are for. */
  width: number;
  height: number;
  milliseconds: number;
}

/** Picture::learn would halve a larger picture anyway. */
const MOST_PICTURE_PIXELS = 1e6;

export class Service {
  private tracker!: PictureTracker;
  private readonly context = new OffscreenCanvas(1, 1).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;

  async start(options: TrackerOptions): Promise<void> {
    this.tracker = await PictureTracker.create(options);
  }

  add(bitmap: ImageBitmap, width: number): LearntPicture {
    const pixels = this.read(
      bitmap,
      Math.min(Math.sqrt(MOST_PICTURE_PIXELS / (bitmap.width * bitmap.height)), 1),
    );
    bitmap.close();
    return this.tracker.add(pixels, width);
  }

  track(bitmap: ImageBitmap, scale: number, seconds: number): TrackedFrame {
    const start = performance.now();
    const pixels = this.read(bitmap, scale);
    const tracking = this.tracker.track(pixels, seconds);
    const { width, height } = pixels;
    return { ...tracking, bitmap, width, height, milliseconds: performance.now() - start };
  }

  reset(): void {
    this.tracker.reset();
  }

  private read(bitmap: ImageBitmap, scale: number): ImageData {
    const { context } = this;
    const width = Math.max(Math.round(bitmap.width * scale), 1);
    const height = Math.max(Math.round(bitmap.height * scale), 1);
    if (context.canvas.width !== width || context.canvas.height !== height) {
      Object.assign(context.canvas, { width, height });
    }
    context.globalCompositeOperation = "copy";
    // The cheap filter reads two pixels each way, which is all of them down to half the size.
    context.imageSmoothingQuality = scale < 0.5 ? "medium" : "low";
    context.drawImage(bitmap, 0, 0, width, height);
    return context.getImageData(0, 0, width, height);
  }
}
