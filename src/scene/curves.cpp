#include "tarsus/scene/curves.hpp"

#include <array>

#include "tarsus/scene/evaluate.hpp"

namespace tarsus::detail {
namespace {

void append_value(const Curve& curve, double time, std::vector<double>& values) {
  const std::size_t width = width_of(curve);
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
  const std::size_t width = width_of(curve);
  std::size_t next = std::ranges::lower_bound(times, time - kKeyTolerance) - times.begin();
  // Of the two keys of a step, the nearer.
  while (next + 1 < times.size() && times[next + 1] - time < time - times[next]) ++next;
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

}  // namespace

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

}  // namespace tarsus::detail
