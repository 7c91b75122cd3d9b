#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

#include "tarsus/scene/scene.hpp"

namespace tarsus::detail {

using KeyTimes = std::shared_ptr<const std::vector<double>>;

/// Calls `visit` with each curve of a clip, which may be const.
template <class ClipType, class Visit>
void for_each_curve(ClipType& clip, Visit visit) {
  for (auto& joint : clip.joints) {
    for (auto* curve : {&joint.translation, &joint.rotation, &joint.scale}) {
      if (curve->has_value()) visit(**curve);
    }
  }
  for (auto& track : clip.tracks) visit(track.curve);
  for (auto& channel : clip.pass_through.channels) visit(channel.curve);
}

/// How many values each key holds: a cubic key has a tangent on either side of its value.
[[nodiscard]] inline std::size_t values_per_key(const Curve& curve) noexcept {
  return curve.interpolation == Interpolation::kCubic ? 3 : 1;
}

/// The `width` numbers of a key's value, without its tangents.
[[nodiscard]] inline std::span<const double> key_value(const Curve& curve, std::size_t key,
                                                       std::size_t width) noexcept {
  const std::size_t index = curve.interpolation == Interpolation::kCubic ? (3 * key) + 1 : key;
  return std::span(curve.values).subspan(index * width, width);
}

/// Seconds by which two computations of one time may differ. So near a key, a curve has its value.
inline constexpr double kSameInstant = 1e-10;

/// Whether the curve jumps from `key` to the next. Exporters write a cut in a curve that otherwise
/// glides as two keys a few microseconds apart.
[[nodiscard]] inline bool steps_after(const Curve& curve, std::size_t key) noexcept {
  const std::vector<double>& times = *curve.times;
  return curve.interpolation == Interpolation::kStep ||
         times[key + 1] - times[key] <= kKeyTolerance;
}

/// The first time that has the next key's value, in a curve that steps after `key`. It is early, so
/// that a frame shows its own key however the key's time was rounded.
[[nodiscard]] inline double step_time(std::span<const double> times, std::size_t key) noexcept {
  return (std::max)(times[key + 1] - kKeyTolerance, (times[key] + times[key + 1]) / 2);
}

/// The same curve with a key at each of the times, and straight between them unless it steps.
[[nodiscard]] Curve sampled(const Curve& curve, const KeyTimes& times);

/// As sampled(), but a cubic stays the cubic that it is. Requires that its keys are among the
/// times.
[[nodiscard]] Curve keyed_at(const Curve& curve, const KeyTimes& times);

/// How many numbers a value has.
[[nodiscard]] inline std::size_t width_of(const Curve& curve) noexcept {
  return curve.values.size() / curve.times->size() / values_per_key(curve);
}

}  // namespace tarsus::detail
