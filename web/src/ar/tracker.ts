import { invalid } from "../error.js";
import type { Reply } from "../message.js";
import { type Bridge, Module, once, Resource } from "../module.js";

/** Pixels right and down from the top-left corner of an image. */
export type Point = [x: number, y: number];

/** Packed rows of grey or of RGBA, such as an `ImageData`. */
export interface Pixels {
  data: Uint8Array | Uint8ClampedArray;
  width: number;
  height: number;
}

/** A pinhole camera's intrinsics, in pixels. */
export interface Lens {
  focalX: number;
  focalY: number;
  centreX: number;
  centreY: number;
}

export interface TrackerOptions {
  /** How many pictures are followed at once. By default 1. */
  maxFollowed?: number;
  /** The camera's calibration. */
  lens?: Lens;
  /** Failing that, radians across a frame's longer side. By default 65°, refined as views come. */
  fieldOfView?: number;
  /** The seconds over which a pose at rest is averaged. By default 0.6; 0 is none. */
  smoothing?: number;
}

export interface LearntPicture {
  /** Its place in `Tracking.sightings`. */
  index: number;
  width: number;
  height: number;
  /** Why it will track poorly and what to change, if anything is wrong with it. */
  warning: string | undefined;
}

export interface Sighting {
  /** From the picture's space to the camera's, column-major. */
  cameraFromPicture: number[];
  /** Top-left, top-right, bottom-right and bottom-left. */
  corners: Point[];
  /** The centres of the patches that matched. */
  patches: Point[];
  /** Their share of those compared. Cover, glare and blur lower it. */
  agreement: number;
}

export interface Tracking {
  lens: Lens;
  /** For each picture, where it is in this frame if it is there. */
  sightings: (Sighting | undefined)[];
}

interface Exports extends Bridge {
  pixels(size: number): number;
  tracker_new(most: number, smoothing: number, fieldOfView: number, ...lens: number[]): number;
  tracker_add(tracker: number, ...imageAndWidth: number[]): number;
  tracker_track(tracker: number, ...imageAndSeconds: number[]): number;
  tracker_reset(tracker: number): void;
}

const load = once(() => Module.load<Exports>(new URL("../ar.wasm", import.meta.url), {}));

/** Finds and follows pictures in pixels, on the calling thread. A `Session` runs one in a worker. */
export class PictureTracker extends Resource {
  private constructor(
    private readonly module: Module<Exports>,
    address: number,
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
    const intrinsics = lens ? [lens.focalX, lens.focalY, lens.centreX, lens.centreY] : [0, 0, 0, 0];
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

  /** Learns a picture, up to 100 of them. Poses have the unit of `width`, that of the print. */
  add(picture: Pixels, width = 1): LearntPicture {
    this.module.checked(this.module.call.tracker_add(this.handle, ...this.send(picture), width));
    const reply = this.module.reply();
    return {
      index: reply.number(),
      width,
      height: reply.number(),
      warning: reply.text() || undefined,
    };
  }

  /** Looks for the pictures in a frame that was taken at `seconds`. */
  track(frame: Pixels, seconds: number): Tracking {
    this.module.checked(this.module.call.tracker_track(this.handle, ...this.send(frame), seconds));
    const reply = this.module.reply();
    const [focalX, focalY, centreX, centreY] = numbers(reply, 4);
    const sightings = reply.list(() => (reply.number() ? readSighting(reply) : undefined));
    return { lens: { focalX, focalY, centreX, centreY }, sightings };
  }

  /** Loses every picture and forgets the lens, as for another camera. */
  reset(): void {
    this.module.call.tracker_reset(this.handle);
  }

  private send({ data, width, height }: Pixels): number[] {
    const channels = data.length / (width * height);
    if (channels !== 1 && channels !== 4) {
      throw invalid(
        `${data.length} bytes are neither grey nor RGBA for ${width} x ${height} pixels`,
      );
    }
    this.module.bytes(this.module.call.pixels(data.length), data.length).set(data);
    return [width, height, channels];
  }
}

function numbers(reply: Reply, length: number): number[] {
  return Array.from({ length }, () => reply.number());
}

function readSighting(reply: Reply): Sighting {
  const points = () => reply.list((): Point => [reply.number(), reply.number()]);
  return {
    cameraFromPicture: numbers(reply, 16),
    corners: points(),
    patches: points(),
    agreement: reply.number(),
  };
}
