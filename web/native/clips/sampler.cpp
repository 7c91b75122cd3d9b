// An archive's clips as a three.js mixer needs them. Numbers cross one by one, since the tables of
// fields would be a third of this entry's download.

#include <array>

#include "bridge.hpp"
#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/anim/sample.hpp"

namespace tarsus::web {

struct Sampler {
  Archive archive;
  Pose pose;
  std::vector<float> tracks;
  std::vector<detail::Key> keys;
  std::string_view text;
};

namespace {

const Clip& clip_in(const Held<Sampler>* sampler, std::size_t clip) {
  return sampler->value.archive.clips()[clip];
}

const std::string_view* lend(Held<Sampler>* sampler, std::string_view text) {
  return &(sampler->value.text = text);
}

}  // namespace

TARSUS_EXPORT(const char*, text_data, (const std::string_view* text)) { return text->data(); }

TARSUS_EXPORT(std::size_t, text_size, (const std::string_view* text)) { return text->size(); }

TARSUS_EXPORT(Held<Sampler>*, sampler_create, (const Held<Archive>* archive)) {
  return new Held<Sampler>({archive->value, Pose(archive->value.skeleton())});
}

TARSUS_EXPORT(const std::byte*, sampler_pose, (const Held<Sampler>* sampler)) {
  return sampler->value.pose.bytes().data();
}

TARSUS_EXPORT(void, sampler_reset, (Held<Sampler> * sampler)) { sampler->value.pose.reset(); }

TARSUS_EXPORT(void, sampler_sample, (Held<Sampler> * sampler, std::size_t clip, double time)) {
  sample(clip_in(sampler, clip), time, sampler->value.pose);
}

TARSUS_EXPORT(const float*, sampler_tracks,
              (Held<Sampler> * sampler, std::size_t clip, double time)) {
  std::vector<float>& tracks = sampler->value.tracks;
  tracks.resize(clip_in(sampler, clip).track_count());
  sample_tracks(clip_in(sampler, clip), time, tracks);
  return tracks.data();
}

/// Its place in a pose, as the format numbers them.
TARSUS_EXPORT(std::size_t, joint_slot, (const Held<Sampler>* sampler, std::size_t joint)) {
  return detail::slot_order(sampler->value.archive.skeleton()).slot_of_joint[joint];
}

TARSUS_EXPORT(std::size_t, clip_count, (const Held<Sampler>* sampler)) {
  return sampler->value.archive.clips().size();
}

TARSUS_EXPORT(const std::string_view*, clip_name, (Held<Sampler> * sampler, std::size_t clip)) {
  return lend(sampler, clip_in(sampler, clip).name());
}

TARSUS_EXPORT(double, clip_duration, (const Held<Sampler>* sampler, std::size_t clip)) {
  return clip_in(sampler, clip).duration();
}

TARSUS_EXPORT(bool, clip_is_additive, (const Held<Sampler>* sampler, std::size_t clip)) {
  return clip_in(sampler, clip).is_additive();
}

/// `property` counts translation, rotation and scale from 0.
TARSUS_EXPORT(bool, clip_is_keyed,
              (const Held<Sampler>* sampler, std::size_t clip, std::size_t joint, int property)) {
  return clip_in(sampler, clip).is_keyed(joint, static_cast<Property>(property));
}

/// `part` counts x, y, z and heading from 0. What a clip made on the spot implies is apart.
TARSUS_EXPORT(double, clip_path,
              (const Held<Sampler>* sampler, std::size_t clip, double time, std::size_t part)) {
  const auto [position, heading] = placement_at(clip_in(sampler, clip).root_motion().path, time);
  return std::array{position.x, position.y, position.z, heading}[part];
}

TARSUS_EXPORT(double, clip_implied_velocity,
              (const Held<Sampler>* sampler, std::size_t clip, std::size_t axis)) {
  const Vec3d velocity = clip_in(sampler, clip).root_motion().implied_velocity;
  return std::array{velocity.x, velocity.y, velocity.z}[axis];
}

TARSUS_EXPORT(std::size_t, track_count, (const Held<Sampler>* sampler, std::size_t clip)) {
  return clip_in(sampler, clip).track_count();
}

TARSUS_EXPORT(const std::string_view*, track_name,
              (Held<Sampler> * sampler, std::size_t clip, std::size_t track)) {
  return lend(sampler, clip_in(sampler, clip).track_name(track));
}

TARSUS_EXPORT(std::size_t, event_count, (const Held<Sampler>* sampler, std::size_t clip)) {
  return clip_in(sampler, clip).events().size();
}

TARSUS_EXPORT(double, event_time,
              (const Held<Sampler>* sampler, std::size_t clip, std::size_t event)) {
  return clip_in(sampler, clip).events()[event].time;
}

TARSUS_EXPORT(const std::string_view*, event_name,
              (Held<Sampler> * sampler, std::size_t clip, std::size_t event)) {
  return lend(sampler, clip_in(sampler, clip).events()[event].name);
}

/// Lists a clip's keys for the next two, and returns how many there are.
TARSUS_EXPORT(std::size_t, keys_list, (Held<Sampler> * sampler, std::size_t clip)) {
  return (sampler->value.keys = detail::keys_of(clip_in(sampler, clip))).size();
}

TARSUS_EXPORT(bool, key_steps, (const Held<Sampler>* sampler, std::size_t key)) {
  return sampler->value.keys[key].steps;
}

/// Of a step, when the values jump.
TARSUS_EXPORT(double, key_time, (const Held<Sampler>* sampler, std::size_t key)) {
  const auto [time, steps, lead] = sampler->value.keys[key];
  return steps ? time - lead : time;
}

}  // namespace tarsus::web
