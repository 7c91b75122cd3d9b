import { invalid } from "../error.js";
import type { Handle } from "../message.js";
import { once, Resource } from "../instance.js";
import { type Bridge, Module } from "../module.js";
import type { Exports, LearntPicture, Lens, Sighting } from "./native.js";

export type { LearntPicture, Lens, Sighting };

/** Pixels right and down from the top-left corner of an image. */
export type Point = [x: number, y: number];

/** Packed rows of grey or of RGBA, such as an `ImageData`. */
export interface Pixels {
  data: Uint8Array | Uint8ClampedArray;
  width: number;
  height: number;
}

export interface TrackerOptions {
  /** How many targets are followed at once. By default 1. */
  maxFollowed?: number;
  /** The camera's calibration. */
  lens?: Lens;
  /** Failing that, radians across a frame's longer side. By default 65°, refined as views come. */
  fieldOfView?: number;
  /** The seconds over which a pose at rest is averaged. By default 0.6; 0 is none. */
  smoothing?: number;
}

export interface Tracking {
  lens: Lens;
  /** For each target, where it is in this frame if it is there. */
  sightings: (Sighting | undefined)[];
}

const load = once(() =>
  Module.load<Exports & Bridge>("ar", () => new URL("../ar.wasm", import.meta.url), {}),
);

/** Detects and tracks image targets on the calling thread. A `Session` runs one in a worker. */
export class PictureTracker extends Resource<"PictureTracker"> {
  private constructor(
    private readonly module: Module<Exports & Bridge>,
    address: Handle<"PictureTracker">,
  ) {
    super(module, address);
  }

  /** The first call also loads the WebAssembly. */
  static async create(options: TrackerOptions = {}): Promise<PictureTracker> {
    const { maxFollowed = 1, smoothing = 0.6, fieldOfView, lens } = options;
    if (!(maxFollowed >= 1)) throw invalid(`maxFollowed is ${maxFollowed}, and must be at least 1`);
    if (!(smoothing >= 0 && smoothing < Infinity))
      throw invalid(`smoothing is ${smoothing}, and must be 0 or more seconds`);
    if (fieldOfView !== undefined && !(fieldOfView > 0 && fieldOfView < Math.PI)) {
      throw invalid(`fieldOfView is ${fieldOfView}, and must be radians between 0 and π`);
    }
    const intrinsics: [number, number, number, number] = lens
      ? [lens.focalX, lens.focalY, lens.centreX, lens.centreY]
      : [0, 0, 0, 0];
    if (lens && !(intrinsics.every(Number.isFinite) && lens.focalX > 0 && lens.focalY > 0)) {
      throw invalid("a lens needs a positive focalX and focalY, a centreX and a centreY");
    }
    const module = await load();
    const most = Math.min(maxFollowed, 2 ** 30);
    return new PictureTracker(
      module,
      module.call.tracker_new(most, smoothing, fieldOfView ?? 0, ...intrinsics),
    );
  }

  /** Learns an image target, up to 100. Poses have the unit of `width`, that of the print. */
  add(picture: Pixels, width = 1): LearntPicture {
    return this.module.take(
      this.module.call.tracker_add(this.handle, ...this.send(picture), width),
    );
  }

  /** Looks for the targets in a frame that was taken at `seconds`. */
  track(frame: Pixels, seconds: number): Tracking {
    const { module } = this;
    const { lens, seen, indices, targets } = module.take(
      module.call.tracker_track(this.handle, ...this.send(frame), seconds),
    );
    const sightings = Array.from({ length: targets }, (_, target) => seen[indices.indexOf(target)]);
    return { lens, sightings };
  }

  /** Loses every target and forgets the lens, as for another camera. */
  reset(): void {
    this.module.call.tracker_reset(this.handle);
  }

  private send({ data, width, height }: Pixels): [width: number, height: number, channels: number] {
    const channels = data.length / (width * height);
    if (channels !== 1 && channels !== 4) {
      throw invalid(
        `${data.length} bytes are neither grey nor RGBA for ${width} x ${height} pixels`,
      );
    }
    this.module.bytes(this.module.call.pixels_room(data.length), data.length).set(data);
    return [width, height, channels];
  }
}
