// Written from the C++ tables of fields. To change it, change those and build the target
// `declarations`.

import type { Address, Handle } from "../message.js";

export interface Exports {
  clip_count(sampler: Handle<"Sampler">): number;
  clip_duration(sampler: Handle<"Sampler">, clip: number): number;
  clip_implied_velocity(sampler: Handle<"Sampler">, clip: number, axis: number): number;
  clip_is_additive(sampler: Handle<"Sampler">, clip: number): 0 | 1;
  clip_is_keyed(sampler: Handle<"Sampler">, clip: number, joint: number, property: number): 0 | 1;
  clip_name(sampler: Handle<"Sampler">, clip: number): Address<"std::string_view">;
  clip_path(sampler: Handle<"Sampler">, clip: number, time: number, part: number): number;
  event_count(sampler: Handle<"Sampler">, clip: number): number;
  event_name(sampler: Handle<"Sampler">, clip: number, event: number): Address<"std::string_view">;
  event_time(sampler: Handle<"Sampler">, clip: number, event: number): number;
  joint_slot(sampler: Handle<"Sampler">, joint: number): number;
  key_steps(sampler: Handle<"Sampler">, key: number): 0 | 1;
  key_time(sampler: Handle<"Sampler">, key: number): number;
  keys_list(sampler: Handle<"Sampler">, clip: number): number;
  packed_add_joint(packed: Handle<"Packed">, parent: number, nameSize: number): Address<"char">;
  packed_bytes(packed: Handle<"Packed">): Address<"std::byte">;
  packed_create(size: number): Handle<"Packed">;
  packed_error(packed: Handle<"Packed">): Address<"std::string_view">;
  packed_is_unsupported(packed: Handle<"Packed">): 0 | 1;
  packed_open(packed: Handle<"Packed">): Handle<"Archive">;
  packed_rotate(packed: Handle<"Packed">, x: number, y: number, z: number, w: number): void;
  packed_scale(packed: Handle<"Packed">, x: number, y: number, z: number): void;
  packed_translate(packed: Handle<"Packed">, x: number, y: number, z: number): void;
  sampler_create(archive: Handle<"Archive">): Handle<"Sampler">;
  sampler_pose(sampler: Handle<"Sampler">): Address<"std::byte">;
  sampler_reset(sampler: Handle<"Sampler">): void;
  sampler_sample(sampler: Handle<"Sampler">, clip: number, time: number): void;
  sampler_tracks(sampler: Handle<"Sampler">, clip: number, time: number): Address<"float">;
  text_data(text: Address<"std::string_view">): Address<"char">;
  text_size(text: Address<"std::string_view">): number;
  track_count(sampler: Handle<"Sampler">, clip: number): number;
  track_name(sampler: Handle<"Sampler">, clip: number, track: number): Address<"std::string_view">;
}
