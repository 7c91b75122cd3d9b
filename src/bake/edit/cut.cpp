#include <algorithm>
#include <map>
#include <utility>

#include "bake/edit/steps.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/frames.hpp"
#include "tarsus/scene/marks.hpp"

namespace tarsus::detail {
namespace {

/// The ends, and the keys between them that are not as good as at an end.
std::vector<double> times_within(std::span<const double> keys, double from, double to) {
  std::vector<double> times{from};
  if (keys.size() == 1) return times;
  for (const double key : keys) {
    if (key > from + kKeyTolerance && key < to - kKeyTolerance) times.push_back(key);
  }
  if (to > from) times.push_back(to);
  return times;
}

void cut_marks(SourceClip& clip, double from, double to) {
  std::erase_if(clip.events, [&](const Event& event) {
    return event.time < from - kKeyTolerance || event.time > to + kKeyTolerance;
  });
  // These are found again from the poses that are left.
  clip.contacts.clear();
  clip.root_motion = {};
  advance_marks(clip, from);
}

}  // namespace

void cut(SourceClip& clip, double from, double to) {
  std::map<KeyTimes, KeyTimes> shifted;
  for_each_curve(clip, [&](Curve& curve) {
    std::vector<double> times = times_within(*curve.times, from, to);
    std::vector<double> values =
        keyed_at(curve, std::make_shared<const std::vector<double>>(times)).values;
    for (double& time : times) time -= from;
    KeyTimes& shared = shifted[curve.times];
    if (!shared) shared = std::make_shared<const std::vector<double>>(std::move(times));
    curve = {curve.interpolation, shared, std::move(values)};
  });
  cut_marks(clip, from, to);
  clip.duration = to - from;
}

Result<void> resample_clip(SourceClip& clip, double rate) {
  Result<Frames> frames = frames_of(clip, rate);
  if (!frames) return failure(frames.error());
  std::vector<double>& times = frames->times;
  // A sliver of a last frame helps nobody, so the one before it becomes a little longer.
  if (times.size() > 2 && (times.back() - times[times.size() - 2]) * rate < 0.01) times.pop_back();
  if (times.size() > 1) times.back() = clip.duration;
  const KeyTimes shared = std::make_shared<const std::vector<double>>(std::move(times));
  for_each_curve(clip, [&](Curve& curve) {
    if (curve.times->size() > 1) curve = sampled(curve, shared);
  });
  clip.frame_interval = 1 / rate;
  return {};
}

}  // namespace tarsus::detail
