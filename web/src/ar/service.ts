// What the worker does. Each method is one kind of message.

import { lensFor, undistort } from "./lens.js";
import type { Size } from "./projection.js";
import { Shrinker } from "./shrink.js";
import {
  type LearntPicture,
  type Lens,
  PictureTracker,
  type TrackerOptions,
  type Tracking,
  type Wrapping,
} from "./tracker.js";

export interface TrackedFrame extends Tracking {
  /** The frame itself, without its distortion, handed back to be shown with its poses. */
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
  private options: TrackerOptions = {};
  private count = 0;
  /** The size of the first frame, which a given lens is for. */
  private measured: Size | undefined;
  /** The lens that the tracker was made with, as JSON. */
  private madeWith: string | undefined;
  private readonly shrinker = new Shrinker();

  async start(options: TrackerOptions): Promise<void> {
    this.tracker = await PictureTracker.create(options);
    this.options = options;
    this.madeWith = JSON.stringify(options.lens);
  }

  add(picture: ImageBitmap | Uint8Array, width?: number, wrapping?: Wrapping): LearntPicture {
    let learnt;
    if (picture instanceof Uint8Array) {
      learnt = this.tracker.load(picture);
    } else {
      const scale = Math.sqrt(MOST_PICTURE_PIXELS / (picture.width * picture.height));
      const pixels = this.read(picture, Math.min(scale, 1));
      picture.close();
      learnt = this.tracker.add(pixels, width, wrapping);
    }
    this.count++;
    return learnt;
  }

  save(index: number): Uint8Array {
    return this.tracker.save(index);
  }

  async track(bitmap: ImageBitmap, scale: number, seconds: number): Promise<TrackedFrame> {
    const start = performance.now();
    let pixels = this.read(bitmap, scale);
    const { width, height } = pixels;
    this.measured ??= { width: bitmap.width, height: bitmap.height };
    const lens = this.options.lens && lensFor(pixels, this.options.lens, this.measured);
    if (lens?.distortion?.some(Boolean)) {
      bitmap.close();
      bitmap = await createImageBitmap((pixels = undistort(pixels, lens)));
    }
    await this.useLens(lens && { ...lens, distortion: [] });
    const tracking = this.tracker.track(pixels, seconds);
    return { ...tracking, bitmap, width, height, milliseconds: performance.now() - start };
  }

  reset(): void {
    this.tracker.reset();
  }

  /** For another camera. */
  forgetLens(): void {
    delete this.options.lens;
  }

  private async useLens(lens: Lens | undefined): Promise<void> {
    const json = JSON.stringify(lens);
    if (json === this.madeWith) return;
    const tracker = await PictureTracker.create({ ...this.options, ...(lens && { lens }) });
    for (let index = 0; index < this.count; index++) tracker.load(this.save(index));
    this.tracker.dispose();
    this.tracker = tracker;
    this.madeWith = json;
  }

  private read(bitmap: ImageBitmap, scale: number): ImageData {
    const scaled = (side: number) => Math.max(Math.round(side * scale), 1);
    return this.shrinker.shrink(bitmap, scaled(bitmap.width), scaled(bitmap.height));
  }
}
