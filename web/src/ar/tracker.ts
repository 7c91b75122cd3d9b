import { invalid } from "../error.js";
import { type Bare, Instance, instantiate, once, Resource } from "../instance.js";
import type { Handle } from "../message.js";
import { Answer, type LearntPicture, type Pinhole, type Sighting } from "./answers.js";
import type { Exports } from "./native.js";

export type { LearntPicture, Sighting };

export interface Lens extends Pinhole {
  /** k1, k2, p1, p2 and k3, as OpenCV's calibration gives them. Missing ones are 0. */
  readonly distortion?: readonly number[];
}

/** The cylinder or cone that a label is wrapped round, in the unit of its width. */
export interface Wrapping {
  /** At the label's top edge. Without it, the picture is flat. */
  diameter?: number;
  /** At its bottom edge, if that differs. */
  bottomDiameter?: number;
}

/** Pixels right and down from the top-left corner of an image. */
export type Point = [x: number, y: number];

/** Packed rows of grey or of RGBA, such as an `ImageData`. */
export interface Pixels {
  data: Uint8Array | Uint8ClampedArray;
  width: number;
  height: number;
}

export interface TrackerOptions {
  /** How many prints are followed at once, of one target or of several. By default 1. */
  maxFollowed?: number;
  /** The camera's calibration. */
  lens?: Lens;
  /** Failing that, radians across a frame's longer side. By default 65°, refined as views come. */
  fieldOfView?: number;
  /** The seconds over which a pose at rest is averaged. By default 0.6; 0 is none. */
  smoothing?: number;
  /** Whether the frames are flipped left to right. */
  mirrored?: boolean;
}

export interface Tracking {
  lens: Lens;
  /** For each target, where it is in this frame if it is there. */
  sightings: (Sighting | undefined)[];
  /** Every print in this frame, the oldest first. One with `candidates` is not among `sightings`. */
  prints: readonly Sighting[];
  /** Why nothing is found, where that is known. It is looked into every 30th such frame. */
  hint?: string;
}

/** Whether the bytes begin as those of `PictureTracker.save` do. */
export const isSaved = (bytes: Uint8Array): boolean =>
  String.fromCharCode(...bytes.subarray(0, 8)) === "TARSUSPI";

const load = once(
  async () =>
    new Instance(
      await instantiate<Exports & Bare>("ar", () => new URL("../ar.wasm", import.meta.url), {}),
    ),
);

/** Detects and tracks image targets on the calling thread. A `Session` runs one in a worker. */
export class PictureTracker extends Resource<"Tracking"> {
  private count = 0;
  private emptyFrames = 0;

  private constructor(
    private readonly module: Instance<Exports & Bare>,
    address: Handle<"Tracking">,
  ) {
    super(module, address);
  }

  /** The first call also loads the WebAssembly. */
  static async create(options: TrackerOptions = {}): Promise<PictureTracker> {
    const { maxFollowed = 1, smoothing = 0.6, mirrored = false, fieldOfView, lens } = options;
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
    const [k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0, ...more] = lens?.distortion ?? [];
    if (!Number.isFinite(k1 + k2 + p1 + p2 + k3) || more.some(Boolean))
      throw invalid("a lens's distortion is at most five numbers: k1, k2, p1, p2 and k3");
    const module = await load();
    const most = Math.min(maxFollowed, 2 ** 30);
    return new PictureTracker(
      module,
      module.call.tracker_new(
        most,
        smoothing,
        mirrored,
        fieldOfView ?? 0,
        ...intrinsics,
        k1,
        k2,
        p1,
        p2,
        k3,
      ),
    );
  }

  /** Learns an image target, up to 100. Poses have the unit of `width`, that of the print. */
  add(
    picture: Pixels,
    width = 1,
    { diameter = 0, bottomDiameter = diameter }: Wrapping = {},
  ): LearntPicture {
    if (bottomDiameter && !diameter)
      throw invalid("a bottomDiameter needs the diameter at the top");
    return this.added(
      this.module.call.tracker_add(
        this.handle,
        ...this.send(picture),
        width,
        diameter,
        bottomDiameter,
      ),
    );
  }

  /** Adds a target from the bytes of `save` or of `tarsus learn`, many times sooner than `add`. */
  load(saved: Uint8Array): LearntPicture {
    this.room(saved.length).set(saved);
    return this.added(this.module.call.tracker_load(this.handle));
  }

  /** All that was learnt of a target, with its size. */
  save(index: number): Uint8Array {
    if (!(index >= 0 && index < this.count)) throw invalid(`there is no target ${index}`);
    return this.room(this.module.call.tracker_save(this.handle, index)).slice();
  }

  /** Looks for the targets in a frame that was taken at `seconds`. */
  track(frame: Pixels, seconds: number): Tracking {
    const { call } = this.module;
    const { lens, prints } = this.answer(
      call.tracker_track(this.handle, ...this.send(frame), seconds),
    ).tracked();
    const sightings = Array.from({ length: this.count }, (_, target) =>
      prints.find(({ picture, candidates }) => picture === target && candidates.length === 0),
    );
    const tracking: Tracking = { lens, sightings, prints };
    if (
      this.count > 0 &&
      prints.length === 0 &&
      this.emptyFrames++ % 30 === 0 &&
      call.tracker_sees_mirror_image(this.handle)
    )
      tracking.hint =
        "a target's mirror image is in view: set `mirrored` to whether the frames are flipped";
    return tracking;
  }

  /** Loses every target and forgets the lens, as for another camera. */
  reset(): void {
    this.module.call.tracker_reset(this.handle);
  }

  private answer(address: number): Answer {
    const { memory, tracker_text: textOf } = this.module.call;
    return new Answer(new Float64Array(memory.buffer, address >>> 0), () => {
      const bytes = new Uint8Array(memory.buffer, textOf(this.handle) >>> 0);
      return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
    });
  }

  private added(address: number): LearntPicture {
    const learnt = this.answer(address).learnt(this.count);
    this.count++;
    return learnt;
  }

  private room(size: number): Uint8Array {
    return this.module.bytes(this.module.call.pixels_room(size), size);
  }

  private send({ data, width, height }: Pixels): [width: number, height: number, channels: number] {
    const channels = data.length / (width * height);
    if (channels !== 1 && channels !== 4) {
      throw invalid(
        `${data.length} bytes are neither grey nor RGBA for ${width} x ${height} pixels`,
      );
    }
    this.room(data.length).set(data);
    return [width, height, channels];
  }
}
