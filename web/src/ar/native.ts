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
  /** Of the body that a label is on, at its top edge. */
  readonly diameter?: number | undefined;
  /** At its bottom edge. */
  readonly bottomDiameter?: number | undefined;
  /** x, y and z of each corner of the print, or of that body. */
  readonly positions: readonly number[];
  /** Its triangles, anticlockwise from outside. */
  readonly indices: readonly number[];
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
  /** The target's index; if it is unsure, one of the candidates. */
  readonly picture: number;
  /** A number that stays with this print while it is followed. */
  readonly print: number;
  /** If it is unsure, the look-alikes that it may be; else none. */
  readonly candidates: readonly number[];
}

/** What a frame showed. */
export interface Tracked {
  /** As it is known so far. */
  readonly lens: Lens;
  /** Those that are there. */
  readonly prints: readonly Sighting[];
}

export interface Exports {
  pixels_room(size: number): Address<"std::uint8_t">;
  tracker_add(held: Handle<"Tracking">, width: number, height: number, channels: number, printWidth: number, diameter: number, bottomDiameter: number): Reply<LearntPicture>;
  tracker_load(held: Handle<"Tracking">): Reply<LearntPicture>;
  tracker_new(maxFollowed: number, smoothing: number, mirrored: boolean, fieldOfView: number, focalX: number, focalY: number, centreX: number, centreY: number, k1: number, k2: number, p1: number, p2: number, k3: number): Handle<"Tracking">;
  tracker_reset(held: Handle<"Tracking">): void;
  tracker_save(held: Handle<"Tracking">, index: number): number;
  tracker_sees_mirror_image(held: Handle<"Tracking">): 0 | 1;
  tracker_track(held: Handle<"Tracking">, width: number, height: number, channels: number, seconds: number): Reply<Tracked>;
}
