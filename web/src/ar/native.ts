// Written from the C++ tables of fields. To change it, change those and build the target
// `declarations`.

import type { Address, Handle, Reply } from "../message.js";

/** An image target that a tracker looks for. */
export interface LearntPicture {
  /** Its place among the sightings. */
  readonly index: number;
  /** Of its print. */
  readonly width: number;
  /** In the same unit. */
  readonly height: number;
  /** Why it will track poorly and what to change, if anything is wrong with it. */
  readonly warning?: string | undefined;
}

/** A pinhole camera's intrinsics. */
export interface Lens {
  /** The focal length across. In pixels. */
  readonly focalX: number;
  /** The focal length down. In pixels. */
  readonly focalY: number;
  /** The principal point, from the left. In pixels. */
  readonly centreX: number;
  /** The principal point, from the top. In pixels. */
  readonly centreY: number;
}

/** Where an image target is in a frame. */
export interface Sighting {
  /** From its space to the camera's, column-major. */
  readonly cameraFromPicture: readonly number[];
  /** Top-left, top-right, bottom-right and bottom-left. In pixels. */
  readonly corners: readonly (readonly [number, number])[];
  /** The centres of the patches that matched. In pixels. */
  readonly patches: readonly (readonly [number, number])[];
  /** Their fraction of those compared; cover, glare and blur lower it. */
  readonly agreement: number;
}

/** What a frame showed. */
export interface Tracked {
  /** As it is known so far. */
  readonly lens: Lens;
  /** The targets that are there. */
  readonly seen: readonly Sighting[];
  /** Which those are. */
  readonly indices: readonly number[];
  /** How many the tracker has. */
  readonly targets: number;
}

export interface Exports {
  pixels_room(size: number): Address<"std::uint8_t">;
  tracker_add(tracker: Handle<"PictureTracker">, width: number, height: number, channels: number, printWidth: number): Reply<LearntPicture>;
  tracker_new(maxFollowed: number, smoothing: number, fieldOfView: number, focalX: number, focalY: number, centreX: number, centreY: number): Handle<"PictureTracker">;
  tracker_reset(tracker: Handle<"PictureTracker">): void;
  tracker_track(tracker: Handle<"PictureTracker">, width: number, height: number, channels: number, seconds: number): Reply<Tracked>;
}
