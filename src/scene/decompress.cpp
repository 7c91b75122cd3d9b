#include "tarsus/scene/decompress.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/anim/sample.hpp"

namespace tarsus::detail {
namespace {

/// A still clip takes a few bytes in an archive however long it is, and 80 for each of these as
/// keys.
constexpr std::uint64_t kMostJointFrames = std::uint64_t{1} << 26U;

constexpr std::size_t kNumbersPerJoint = 10;

/// Every number of a clip at a time: each joint's translation, rotation and scale, then the tracks.
class Sampler {
 public:
  Sampler(const Skeleton& skeleton, const Clip& clip)
      : clip_(&clip),
        joints_(skeleton.joint_count()),
        pose_(skeleton),
        difference_(skeleton),
        tracks_(clip.track_count()) {}

  std::vector<double> at(double time) {
    sample_on_rest(*clip_, time, difference_, pose_);
    sample_tracks(*clip_, time, tracks_);
    std::vector<double> numbers;
    numbers.reserve((joints_ * kNumbersPerJoint) + tracks_.size());
    for (std::size_t joint = 0; joint < joints_; ++joint) {
      const auto [t, r, s] = cast<double>(pose_.get(joint));
      numbers.insert(numbers.end(), {t.x, t.y, t.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z});
    }
    numbers.insert(numbers.end(), tracks_.begin(), tracks_.end());
    return numbers;
  }

 private:
  const Clip* clip_;
  std::size_t joints_;
  Pose pose_;
  Pose difference_;
  std::vector<float> tracks_;
};

/// Seconds to each side of a step of the two linear keys that stand for it.
constexpr double kHalfStep = kKeyTolerance / 4;

/// When to sample a clip, and the keys that those samples become.
struct Schedule {
  std::vector<double> samples;
  /// For a curve that glides, which has a key for each sample.
  std::vector<double> linear;
  /// For one that only steps, which has a key for the first sample and for each after a step.
  std::vector<double> stepped{0};
  std::vector<bool> follows_step;

  explicit Schedule(const Clip& clip) {
    const std::vector<Key> keys = keys_of(clip);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const auto [time, steps, lead] = keys[i];
      if (!steps) {
        add(time, time, false);
        continue;
      }
      const double before = std::min(kHalfStep, (time - keys[i - 1].time) / 4);
      const double after =
          i + 1 < keys.size() ? std::min(kHalfStep, (keys[i + 1].time - time) / 4) : 0;
      add(std::max(time - lead - before, samples.back()), time - before, false);
      add(time + after, time + after, true);
      stepped.push_back(time - lead + kKeyTolerance);
    }
  }

  void add(double sample, double key, bool is_after_step) {
    samples.push_back(sample);
    linear.push_back(key);
    follows_step.push_back(is_after_step);
  }
};

/// A curve being filled from `width` of a Sampler's numbers.
struct Recording {
  Curve* curve = nullptr;
  std::size_t width = 0;
  bool glides = false;
  std::vector<double> stepped;

  void add(std::span<const double> numbers, bool follows_step) {
    const std::span<const double> now = numbers.first(width);
    if (curve->values.empty() || follows_step) {
      stepped.insert(stepped.end(), now.begin(), now.end());
    } else {
      glides = glides || !std::ranges::equal(now, std::span(curve->values).last(width));
    }
    curve->values.insert(curve->values.end(), now.begin(), now.end());
  }
};

std::vector<Recording> start_curves(const Clip& clip, std::vector<double> times,
                                    SourceClip& source) {
  const Curve empty{.times = std::make_shared<const std::vector<double>>(std::move(times))};
  for (std::size_t i = 0; i < clip.track_count(); ++i) {
    source.tracks.push_back({std::string(clip.track_name(i)), empty});
  }
  std::vector<Recording> recordings;
  for (JointCurves& joint : source.joints) {
    recordings.push_back({&joint.translation.emplace(empty), 3});
    recordings.push_back({&joint.rotation.emplace(empty), 4});
    recordings.push_back({&joint.scale.emplace(empty), 3});
  }
  for (SourceTrack& track : source.tracks) recordings.push_back({&track.curve, 1});
  return recordings;
}

std::optional<double> even_interval(std::span<const double> times) {
  if (times.size() < 2 || times[1] <= 2 * kKeyTolerance) return std::nullopt;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (std::abs(times[i] - (static_cast<double>(i) * times[1])) > 1e-9) return std::nullopt;
  }
  return times[1];
}

SourceClip decompress(const Skeleton& skeleton, const Clip& clip) {
  std::vector<double> times(clip.frame_count());
  for (std::size_t i = 0; i < times.size(); ++i) times[i] = clip.frame_time(i);
  SourceClip source{.name = std::string(clip.name()),
                    .duration = std::max(clip.duration(), times.back()),
                    .frame_interval = even_interval(times),
                    .joints = std::vector<JointCurves>(skeleton.joint_count())};
  source.events.assign(clip.events().begin(), clip.events().end());
  source.contacts.assign(clip.contacts().begin(), clip.contacts().end());
  source.root_motion = clip.root_motion();
  if (clip.is_additive()) {
    for (const Joint& joint : skeleton.joints())
      source.additive_base.push_back(cast<double>(joint.rest));
  }
  const Schedule schedule(clip);
  std::vector<Recording> recordings = start_curves(clip, schedule.linear, source);
  Sampler sampler(skeleton, clip);
  for (std::size_t i = 0; i < schedule.samples.size(); ++i) {
    const std::vector<double> numbers = sampler.at(schedule.samples[i]);
    std::size_t offset = 0;
    for (Recording& recording : recordings) {
      recording.add(std::span(numbers).subspan(offset), schedule.follows_step[i]);
      offset += recording.width;
    }
  }
  if (schedule.stepped.size() == 1) return source;

  const auto step_times = std::make_shared<const std::vector<double>>(schedule.stepped);
  source.duration = std::max(source.duration, step_times->back());
  for (Recording& recording : recordings) {
    if (recording.glides) continue;
    *recording.curve = {Interpolation::kStep, step_times, std::move(recording.stepped)};
  }
  return source;
}

void drop_unkeyed(const Clip& clip, SourceClip& source) {
  for (std::size_t joint = 0; joint < source.joints.size(); ++joint) {
    JointCurves& curves = source.joints[joint];
    if (!clip.is_keyed(joint, Property::kTranslation)) curves.translation.reset();
    if (!clip.is_keyed(joint, Property::kRotation)) curves.rotation.reset();
    if (!clip.is_keyed(joint, Property::kScale)) curves.scale.reset();
  }
}

}  // namespace

std::vector<SourceClip> decompress_clips(const Archive& archive) {
  std::vector<SourceClip> clips;
  for (const Clip& clip : archive.clips())
    drop_unkeyed(clip, clips.emplace_back(decompress(archive.skeleton(), clip)));
  return clips;
}

Result<void> check_decompressed_size(const Archive& archive, std::size_t joints) {
  std::uint64_t size = 0;
  for (const Clip& clip : archive.clips()) {
    size += std::uint64_t{std::max(clip.frame_count(), row_count_of(clip))} *
            (joints + clip.track_count());
  }
  if (size <= kMostJointFrames) return {};
  return failure(ErrorCode::kLimit, "its joints times its frames are " + std::to_string(size) +
                                        "; the limit for unpacking is " +
                                        std::to_string(kMostJointFrames));
}

}  // namespace tarsus::detail
