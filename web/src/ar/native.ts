// Written from the C++ tables of fields. To change it, change those and build the target
// `declarations`.

import type { Address, Handle } from "../message.js";

export interface Exports {
  pixels_room(size: number): Address<"std::uint8_t">;
  tracker_add(held: Handle<"Tracking">, width: number, height: number, channels: number, printWidth: number, diameter: number, bottomDiameter: number): Address<"double">;
  tracker_load(held: Handle<"Tracking">): Address<"double">;
  tracker_new(maxFollowed: number, smoothing: number, mirrored: boolean, fieldOfView: number, focalX: number, focalY: number, centreX: number, centreY: number, k1: number, k2: number, p1: number, p2: number, k3: number): Handle<"Tracking">;
  tracker_reset(held: Handle<"Tracking">): void;
  tracker_save(held: Handle<"Tracking">, index: number): number;
  tracker_sees_mirror_image(held: Handle<"Tracking">): 0 | 1;
  tracker_text(held: Handle<"Tracking">): Address<"char">;
  tracker_track(held: Handle<"Tracking">, width: number, height: number, channels: number, seconds: number): Address<"double">;
}
