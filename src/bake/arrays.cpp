#include "tarsus/bake/arrays.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <memory>
#include <utility>

#include "tarsus/core/messages.hpp"
#include "tarsus/scene/curves.hpp"

namespace tarsus {
namespace {

template <class T>
void append_numbers(T value, std::vector<double>& numbers) {
  for (const float number : std::bit_cast<std::array<float, sizeof(T) / 4>>(value)) {
    numbers.push_back(number);
  }
}

template <class T>
Curve make_curve(std::span<const double> times, std::span<const T> values, Interpolation how) {
  Curve curve{how, std::make_shared<const std::vector<double>>(times.begin(), times.end())};
  for (const T& value : values) append_numbers(value, curve.values);
  return curve;
}

/// Makes keys whose four numbers can each run straight. A cubic's tangents already say which way.
Result<void> straighten_rotations(Curve& curve) {
  const bool is_cubic = curve.interpolation == Interpolation::kCubic;
  Quatd previous;
  for (std::size_t key = 0; key < curve.times->size(); ++key) {
    const std::span<const double> v = detail::key_value(curve, key, 4);
    const Quatd q{v[0], v[1], v[2], v[3]};
    if (length(q) < 1e-6) {
      return failure(ErrorCode::kBadInput, "key " + std::to_string(key) + " is a zero quaternion");
    }
    if (is_cubic) continue;
    previous = normalized(key > 0 && dot(q, previous) < 0 ? -q : q);
    std::ranges::copy(std::array{previous.x, previous.y, previous.z, previous.w},
                      &curve.values[4 * key]);
  }
  return {};
}

}  // namespace

Scene scene_of(const Skeleton& skeleton) {
  Scene scene;
  for (const Joint& joint : skeleton.joints()) {
    scene.joints.push_back({joint.name, joint.parent, cast<double>(joint.rest)});
  }
  return scene;
}

Result<SourceClip> clip_of_frames(const Scene& scene, std::string name, double rate,
                                  std::span<const Transform> locals) {
  const std::size_t joints = scene.joints.size();
  const auto refuse = [&](const std::string& cause) {
    return failure(ErrorCode::kInvalidArgument, "clip '" + name + "': " + cause);
  };
  if (!(rate > 0) || std::isinf(rate)) return refuse("its rate is " + detail::to_text(rate));
  if (joints == 0 || locals.empty() || locals.size() % joints != 0) {
    return refuse(std::to_string(locals.size()) + " transforms are not whole frames of " +
                  std::to_string(joints) + " joints");
  }
  std::vector<double> times(locals.size() / joints);
  for (std::size_t i = 0; i < times.size(); ++i) times[i] = static_cast<double>(i) / rate;
  const Curve keyless = curve_of(times, std::span<const float>());

  SourceClip clip{.name = std::move(name), .duration = times.back(), .frame_interval = 1 / rate};
  clip.joints.assign(joints, {keyless, keyless, keyless});
  for (std::size_t i = 0; i < locals.size(); ++i) {
    JointCurves& curves = clip.joints[i % joints];
    append_numbers(locals[i].translation, curves.translation->values);
    append_numbers(locals[i].rotation, curves.rotation->values);
    append_numbers(locals[i].scale, curves.scale->values);
  }
  return clip;
}

Curve curve_of(std::span<const double> times, std::span<const float> values,
               Interpolation interpolation) {
  return make_curve(times, values, interpolation);
}

Curve curve_of(std::span<const double> times, std::span<const Vec3> values,
               Interpolation interpolation) {
  return make_curve(times, values, interpolation);
}

Curve curve_of(std::span<const double> times, std::span<const Quat> values,
               Interpolation interpolation) {
  return make_curve(times, values, interpolation);
}

Result<void> add_track(SourceClip& clip, const std::string& name, Curve curve) {
  const std::string place = "clip '" + clip.name + "': track '" + name + "'";
  const std::size_t keys = curve.times ? curve.times->size() : 0;
  const std::size_t rows = keys * detail::values_per_key(curve);
  const std::size_t width = rows == 0 ? 0 : curve.values.size() / rows;
  if ((width != 1 && width != 3 && width != 4) || width * rows != curve.values.size()) {
    return failure(ErrorCode::kInvalidArgument, place + ": " + std::to_string(curve.values.size()) +
                                                    " numbers are not " + std::to_string(keys) +
                                                    " keys of a float, a vector or a rotation");
  }
  if (width == 4) {
    if (auto made = straighten_rotations(curve); !made) return failure(made.error().at(place));
  }
  for (std::size_t axis = 0; axis < width; ++axis) {
    Curve part{curve.interpolation, curve.times, std::vector<double>(rows)};
    for (std::size_t row = 0; row < rows; ++row)
      part.values[row] = curve.values[row * width + axis];
    clip.tracks.push_back({width == 1 ? name : name + '.' + "xyzw"[axis], std::move(part)});
  }
  return {};
}

}  // namespace tarsus
