#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "objects.hpp"
#include "tarsus/anim/clip.hpp"
#include "tarsus/anim/skeleton.hpp"

namespace tarsus::ozz {
namespace {

constexpr std::array kProperties = {Property::kTranslation, Property::kRotation, Property::kScale};
constexpr double kRootOfHalf = 0.70710678118654752;

/// A vector is in x, y and z.
struct Key {
  double time = 0;
  Quatd value;
};
using Track = std::vector<Key>;

Quatd as_value(Vec3d v) { return {v.x, v.y, v.z, 0}; }

double from_half(std::uint16_t bits) {
  const int exponent = bits / 1024 % 32;
  const int fraction = bits % 1024;
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = std::numeric_limits<double>::infinity();
  return bits >= 0x8000 ? -size : size;
}

Quatd read_halves(Cursor& in) {
  return {from_half(in.next<std::uint16_t>()), from_half(in.next<std::uint16_t>()),
          from_half(in.next<std::uint16_t>()), 0};
}

/// A rotation is stored as its three smaller components, and the place and sign of the largest.
Quatd from_smallest(Vec3d smallest, std::size_t largest, bool is_negative) {
  std::array<double, 4> q{};
  for (std::size_t i = 0; i < 3; ++i) q[i < largest ? i : i + 1] = smallest[i];
  q[largest] = std::sqrt(std::max(1 - dot(smallest, smallest), 0.0)) * (is_negative ? -1 : 1);
  return {q[0], q[1], q[2], q[3]};
}

Quatd read_rotation_6(Cursor& in) {
  const std::size_t largest = in.next<std::uint8_t>() % 4;
  const bool is_negative = in.next<std::uint8_t>() != 0;
  Vec3d smallest;
  for (std::size_t i = 0; i < 3; ++i) smallest[i] = in.next<std::int16_t>() * kRootOfHalf / 32767;
  return from_smallest(smallest, largest, is_negative);
}

/// From the lowest of 48 bits: 2 for the place, 1 for the sign, and 15 for each component.
Quatd read_rotation_7(Cursor& in) {
  std::uint64_t bits = 0;
  for (const unsigned shift : {0U, 16U, 32U})
    bits |= std::uint64_t{in.next<std::uint16_t>()} << shift;
  Vec3d smallest;
  for (std::size_t i = 0; i < 3; ++i) {
    smallest[i] =
        (static_cast<double>((bits >> (3 + 15 * i)) % 32768) * 2 / 32767 - 1) * kRootOfHalf;
  }
  return from_smallest(smallest, bits % 4, (bits & 4U) != 0);
}

/// ozz blends rotations along the chord and then normalises. So does a cubic whose tangents are the
/// chords, where a linear curve would slerp: between sparse keys that is a tenth of a degree away.
std::vector<double> along_chords(Track& keys) {
  for (std::size_t i = 1; i < keys.size(); ++i) {
    if (dot(keys[i].value, keys[i - 1].value) < 0) keys[i].value = keys[i].value * -1.0;
  }
  const auto chord = [&](std::size_t to) {
    if (to == 0 || to == keys.size()) return Quatd{0, 0, 0, 0};
    return (keys[to].value - keys[to - 1].value) / (keys[to].time - keys[to - 1].time);
  };
  std::vector<double> values;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    for (const Quatd q : {chord(i), keys[i].value, chord(i + 1)})
      values.insert(values.end(), {q.x, q.y, q.z, q.w});
  }
  return values;
}

void set_curve(Property property, Track keys, JointCurves& joint) {
  // In ozz a joint without keys is at the identity, not at rest.
  if (keys.empty()) keys.push_back({0, property == Property::kScale ? Quatd{1, 1, 1, 0} : Quatd{}});
  if (std::ranges::all_of(keys, [&](const Key& key) { return key.value == keys.front().value; })) {
    keys = {{0, keys.front().value}};
  }
  const auto repeats = std::ranges::unique(keys, {}, &Key::time);
  keys.erase(repeats.begin(), repeats.end());

  std::vector<double> times(keys.size());
  std::ranges::transform(keys, times.begin(), &Key::time);
  Curve curve{.times = std::make_shared<const std::vector<double>>(std::move(times))};
  if (property == Property::kRotation) {
    joint.rotation = {Interpolation::kCubic, curve.times, along_chords(keys)};
    return;
  }
  for (const auto& [time, v] : keys) curve.values.insert(curve.values.end(), {v.x, v.y, v.z});
  (property == Property::kScale ? joint.scale : joint.translation) = std::move(curve);
}

/// Each key has its fraction of the duration, its track and its value.
void read_keys_6(Cursor& in, Property property, std::size_t count, double duration,
                 std::span<Track> tracks) {
  for (std::size_t i = 0; i < count && !in.fault(); ++i) {
    const double time = in.next<float>() * duration;
    const std::size_t track = in.next<std::uint16_t>();
    if (track >= tracks.size())
      return in.fail("a key is of track " + std::to_string(track) + ", which it lacks");
    tracks[track].push_back(
        {time, property == Property::kRotation ? read_rotation_6(in) : read_halves(in)});
  }
}

/// For all keys: their places among `times`; how far back their track's key before them is; an
/// index for seeking, of `index_bytes`; their values. The first keys are one of each track.
void read_keys_7(Cursor& in, Property property, std::size_t count, std::size_t index_bytes,
                 std::span<const double> times, std::span<Track> tracks) {
  std::vector<std::size_t> moments(count);
  for (std::size_t& moment : moments)
    moment = times.size() <= 255 ? in.next<std::uint8_t>() : in.next<std::uint16_t>();
  std::vector<std::size_t> owners(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t back = in.next<std::uint16_t>();
    if (moments[i] >= times.size() ||
        (i >= tracks.size() && (back == 0 || back > i || tracks.empty()))) {
      return in.fail("key " + std::to_string(i) + " has no time, or follows no other key");
    }
    owners[i] = i < tracks.size() ? i : owners[i - back];
  }
  in.take(index_bytes);
  for (std::size_t i = 0; i < count && !in.fault(); ++i) {
    tracks[owners[i]].push_back({times[moments[i]], property == Property::kRotation
                                                        ? read_rotation_7(in)
                                                        : read_halves(in)});
  }
}

bool has_too_many_tracks(Cursor& in, std::size_t count) {
  if (count > kMaxJoints)
    in.fail("it passes the limit of " + std::to_string(kMaxJoints) + " tracks", ErrorCode::kLimit);
  return in.fault().has_value();
}

}  // namespace

SourceClip read_animation(Cursor& in, std::uint32_t version) {
  SourceClip clip{.duration = in.next<float>()};
  const std::size_t track_count = in.count(48, "tracks");
  if (has_too_many_tracks(in, track_count)) return {};
  const std::size_t name_size = in.count(1, "bytes of a name");
  std::vector<double> times(version == 7 ? in.count(4, "times") : 0);
  std::array<std::size_t, 3> key_counts{};
  for (std::size_t& count : key_counts) count = in.count(9, "keys");
  std::array<std::size_t, 3> index_bytes{};
  for (std::size_t i = 0; i < 3 && version == 7; ++i) {
    index_bytes[i] = in.count(1, "bytes of an index") + sizeof(float);
    index_bytes[i] += 4 * in.count(4, "entries of an index");
  }
  clip.name = in.text(name_size);
  for (double& time : times) time = in.next<float>() * clip.duration;

  clip.joints.resize(track_count);
  for (std::size_t i = 0; i < 3 && !in.fault(); ++i) {
    // Tracks are padded to fours.
    std::vector<Track> tracks((track_count + 3) / 4 * 4);
    if (version == 7) {
      read_keys_7(in, kProperties[i], key_counts[i], index_bytes[i], times, tracks);
    } else {
      read_keys_6(in, kProperties[i], key_counts[i], clip.duration, tracks);
    }
    for (std::size_t joint = 0; joint < track_count; ++joint)
      set_curve(kProperties[i], std::move(tracks[joint]), clip.joints[joint]);
  }
  return clip;
}

SourceClip read_raw_animation(Cursor& in) {
  SourceClip clip{.duration = in.next<float>()};
  const std::size_t track_count = in.vector_size(12, "tracks");
  if (has_too_many_tracks(in, track_count)) return {};
  clip.joints.resize(track_count);
  for (JointCurves& joint : clip.joints) {
    for (const Property property : kProperties) {
      Track keys(in.vector_size(16, "keys"));
      for (Key& key : keys) {
        key.time = in.next<float>();
        key.value =
            property == Property::kRotation ? normalized(in.quaternion()) : as_value(in.vector());
      }
      set_curve(property, std::move(keys), joint);
    }
  }
  clip.name = in.text(in.count(1, "bytes of a name"));
  return clip;
}

}  // namespace tarsus::ozz
