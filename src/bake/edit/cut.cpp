#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "bake/edit/steps.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/frames.hpp"
#include "tarsus/scene/marks.hpp"

namespace tarsus::detail {
namespace {

std::size_t numbers_in_value(const Curve& curve) {
  return curve.values.size() / curve.times->size() / values_per_key(curve);
}

void append_value(const Curve& curve, double time, std::vector<double>& values) {
  const std::size_t width = numbers_in_value(curve);
  if (width == 4) {
    const Quatd q = evaluate_rotation(curve, time);
    values.insert(values.end(), {q.x, q.y, q.z, q.w});
  } else if (width == 3) {
    const Vec3d v = evaluate_vector(curve, time);
    values.insert(values.end(), {v.x, v.y, v.z});
  } else {
    values.push_back(evaluate_scalar(curve, time));
  }
}

/// The key that leaves a cubic as it is: its value there, with its slope on either side.
void append_cubic_key(const Curve& curve, double time, std::vector<double>& values) {
  const std::vector<double>& times = *curve.times;
  const std::size_t width = numbers_in_value(curve);
  const std::size_t next = std::ranges::lower_bound(times, time - kKeyTolerance) - times.begin();
  const std::size_t first = values.size();
  values.resize(first + 3 * width);
  const std::span<double> key = std::span(values).subspan(first);

  if (next < times.size() && times[next] <= time + kKeyTolerance) {
    std::ranges::copy(std::span(curve.values).subspan(3 * width * next, 3 * width), key.begin());
    // Outside its keys a curve is flat, whatever their outer tangents say.
    if (next == 0) std::ranges::fill(key.first(width), 0);
    if (next + 1 == times.size()) std::ranges::fill(key.last(width), 0);
  } else if (next == 0 || next == times.size()) {
    std::ranges::copy(key_value(curve, next == 0 ? 0 : next - 1, width), &key[width]);
  } else {
    const double seconds = times[next] - times[next - 1];
    const double t = (time - times[next - 1]) / seconds;
    const double s = 1 - t;
    for (std::size_t i = 0; i < width; ++i) {
      const double* const v = &curve.values[(3 * next - 2) * width + i];
      const auto [start, leaving, arriving, end] =
          std::array{v[0], v[width], v[2 * width], v[3 * width]};
      key[width + i] = start + (end - start) * t * t * (1 + 2 * s) +
                       (leaving * s - arriving * t) * s * t * seconds;
      key[i] = key[2 * width + i] = 6 * s * t * (end - start) / seconds +
                                    leaving * s * (1 - 3 * t) + arriving * t * (1 - 3 * s);
    }
  }
}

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
    std::vector<double> values;
    for (double& time : times) {
      (curve.interpolation == Interpolation::kCubic ? append_cubic_key : append_value)(curve, time,
                                                                                       values);
      time -= from;
    }
    KeyTimes& shared = shifted[curve.times];
    if (!shared) shared = std::make_shared<const std::vector<double>>(std::move(times));
    curve = {curve.interpolation, shared, std::move(values)};
  });
  cut_marks(clip, from, to);
  clip.duration = to - from;
}

Curve keyed_at(const Curve& curve, const KeyTimes& times) {
  if (curve.interpolation != Interpolation::kCubic) return sampled(curve, times);
  Curve result{Interpolation::kCubic, times};
  for (const double time : *times) append_cubic_key(curve, time, result.values);
  return result;
}

Curve sampled(const Curve& curve, const KeyTimes& times) {
  const bool steps = curve.interpolation == Interpolation::kStep;
  Curve result{steps ? Interpolation::kStep : Interpolation::kLinear, times};
  for (const double time : *times) append_value(curve, time, result.values);
  return result;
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
