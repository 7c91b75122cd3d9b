#include "tarsus/scene/evaluate.hpp"

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "tarsus/scene/curves.hpp"

namespace tarsus {
namespace {

/// A time on a curve: `fraction` of the way through the `seconds` that follow `key`.
struct Position {
  std::size_t key = 0;
  double fraction = 0;
  double seconds = 0;
};

/// Requires times.front() < time < times.back().
std::size_t key_before(std::span<const double> times, double time) noexcept {
  const std::size_t last = times.size() - 1;
  const double fraction = (time - times.front()) / (times.back() - times.front());
  const auto guess = static_cast<std::size_t>(fraction * static_cast<double>(last));
  // Rounding may put a time that is at a key on either side of it, so the guess may be one off.
  for (std::size_t key = guess == 0 ? 0 : guess - 1; key < std::min(guess + 2, last); ++key) {
    if (times[key] <= time && time < times[key + 1]) return key;
  }
  return static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin()) - 1;
}

Position locate(const Curve& curve, double time) noexcept {
  const std::span<const double> times = *curve.times;
  if (!(time > times.front())) return {};
  if (time >= times.back()) return {.key = times.size() - 1};

  const std::size_t key = key_before(times, time);
  if (detail::steps_after(curve, key)) {
    return {.key = time < detail::step_time(times, key) ? key : key + 1};
  }
  const double since = time - times[key];
  if (since <= detail::kSameInstant) return {.key = key};
  if (times[key + 1] - time <= detail::kSameInstant) return {.key = key + 1};
  const double seconds = times[key + 1] - times[key];
  return {.key = key, .fraction = since / seconds, .seconds = seconds};
}

template <class Value>
Value load(const Curve& curve, std::size_t index) noexcept {
  const std::vector<double>& v = curve.values;
  if constexpr (std::is_same_v<Value, Quatd>) {
    return {v[4 * index], v[(4 * index) + 1], v[(4 * index) + 2], v[(4 * index) + 3]};
  } else if constexpr (std::is_same_v<Value, Vec3d>) {
    return {v[3 * index], v[(3 * index) + 1], v[(3 * index) + 2]};
  } else {
    return v[index];
  }
}

template <class Value>
Value hermite(const Curve& curve, const Position& at) noexcept {
  const std::size_t first = 3 * at.key;
  const auto start = load<Value>(curve, first + 1);
  if (at.fraction == 0) return start;
  const auto leaving = load<Value>(curve, first + 2);
  const auto arriving = load<Value>(curve, first + 3);
  const auto end = load<Value>(curve, first + 4);

  const double t = at.fraction;
  const double s = 1 - t;
  return start + ((end - start) * (t * t * (1 + (2 * s)))) +
         (((leaving * s) - (arriving * t)) * (s * t * at.seconds));
}

template <class Value>
Value interpolate(const Curve& curve, double time) noexcept {
  const Position at = locate(curve, time);
  if (curve.interpolation == Interpolation::kCubic) return hermite<Value>(curve, at);
  const auto start = load<Value>(curve, at.key);
  if (at.fraction == 0) return start;
  return start + ((load<Value>(curve, at.key + 1) - start) * at.fraction);
}

}  // namespace

double evaluate_scalar(const Curve& curve, double time) noexcept {
  return interpolate<double>(curve, time);
}

Vec3d evaluate_vector(const Curve& curve, double time) noexcept {
  return interpolate<Vec3d>(curve, time);
}

Quatd evaluate_rotation(const Curve& curve, double time) noexcept {
  const Position at = locate(curve, time);
  if (curve.interpolation == Interpolation::kCubic) {
    const auto rotation = hermite<Quatd>(curve, at);
    // From q to -q the spline passes through zero, which is no rotation at all.
    const double size = length(rotation);
    return size > 1e-12 ? rotation / size : normalized(hermite<Quatd>(curve, {.key = at.key}));
  }
  const Quatd start = normalized(load<Quatd>(curve, at.key));
  if (at.fraction == 0) return start;
  return slerp(start, normalized(load<Quatd>(curve, at.key + 1)), at.fraction);
}

double evaluate(const SourceTrack& track, double time) noexcept {
  return evaluate_scalar(track.curve, time);
}

Transformd evaluate(const JointCurves& curves, const Transformd& rest, double time) noexcept {
  return {curves.translation ? evaluate_vector(*curves.translation, time) : rest.translation,
          curves.rotation ? evaluate_rotation(*curves.rotation, time) : normalized(rest.rotation),
          curves.scale ? evaluate_vector(*curves.scale, time) : rest.scale};
}

void evaluate(const Scene& scene, const SourceClip& clip, double time,
              std::span<Transformd> locals) noexcept {
  for (std::size_t joint = 0; joint < locals.size(); ++joint) {
    locals[joint] = evaluate(clip.joints[joint], scene.joints[joint].rest, time);
  }
}

void to_model_space(const Scene& scene, std::span<const Transformd> locals,
                    std::span<Mat4d> model) {
  const auto place = [&](std::size_t joint) {
    const int parent = scene.joints[joint].parent;
    const Mat4d local = to_matrix(locals[joint]);
    model[joint] = parent < 0 ? local : model[parent] * local;
  };
  int placed = 0;
  for (const SourceJoint& joint : scene.joints) {
    if (joint.parent >= placed) break;
    place(placed++);
  }
  if (static_cast<std::size_t>(placed) == scene.joints.size()) return;
  for (const std::size_t joint : parents_first(scene)) place(joint);
}

std::vector<Mat4d> rest_matrices(const Scene& scene) {
  std::vector<Transformd> locals(scene.joints.size());
  std::ranges::transform(scene.joints, locals.begin(), &SourceJoint::rest);
  std::vector<Mat4d> model(locals.size());
  to_model_space(scene, locals, model);
  return model;
}

}  // namespace tarsus
