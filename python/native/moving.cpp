#include "moving.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus::python {
namespace {

/// Linear keys at these times, of the joint as each of `moves` moves it.
JointCurves keys_moved(const JointCurves& curves, const Transformd& rest,
                       const std::shared_ptr<const std::vector<double>>& times,
                       std::span<const Transformd> moves, std::size_t stride) {
  Curve translation{.times = times};
  Curve rotation{.times = times};
  for (std::size_t i = 0; i < times->size(); ++i) {
    const auto [p, q, scale] = moves[i * stride] * evaluate(curves, rest, (*times)[i]);
    translation.values.insert(translation.values.end(), {p.x, p.y, p.z});
    rotation.values.insert(rotation.values.end(), {q.x, q.y, q.z, q.w});
  }
  return {std::move(translation), std::move(rotation), curves.scale};
}

void move_curves(JointCurves& curves, const Transformd& rest, const Transformd& move) {
  JointCurves still =
      keys_moved({}, rest, std::make_shared<const std::vector<double>>(1, 0.0), {&move, 1}, 1);
  if (auto& curve = curves.translation) {
    for (std::size_t i = 0; i < curve->values.size() / 3; ++i) {
      double* const v = &curve->values[3 * i];
      const bool is_tangent = detail::values_per_key(*curve) == 3 && i % 3 != 1;
      const Vec3d p = rotate(move.rotation, Vec3d{v[0], v[1], v[2]}) +
                      (is_tangent ? Vec3d{} : move.translation);
      std::ranges::copy(std::array{p.x, p.y, p.z}, v);
    }
  } else {
    curve = std::move(still.translation);
  }
  if (auto& curve = curves.rotation) {
    for (std::size_t i = 0; i < curve->values.size(); i += 4) {
      double* const v = &curve->values[i];
      const Quatd q = move.rotation * Quatd{v[0], v[1], v[2], v[3]};
      std::ranges::copy(std::array{q.x, q.y, q.z, q.w}, v);
    }
  } else {
    curve = std::move(still.rotation);
  }
}

}  // namespace

Result<void> move_joints(const Scene& rig, SourceClip& clip, std::span<const std::size_t> joints,
                         std::span<const Transformd> moves) {
  std::shared_ptr<const std::vector<double>> times;
  if (moves.size() != joints.size()) {
    Result<Frames> frames = frames_of(clip);
    if (!frames) return failure(frames.error());
    if (moves.size() != frames->times.size() * joints.size())
      return failure(ErrorCode::kInvalidArgument, "the moves are not one for each frame");
    // A file may round its duration to before its last frame.
    frames->times.back() = std::min(frames->times.back(), clip.duration);
    times = std::make_shared<const std::vector<double>>(std::move(frames->times));
  }
  for (std::size_t i = 0; i < joints.size(); ++i) {
    JointCurves& curves = clip.joints[joints[i]];
    const Transformd& rest = rig.joints[joints[i]].rest;
    if (times) {
      curves = keys_moved(curves, rest, times, moves.subspan(i), joints.size());
    } else {
      move_curves(curves, rest, moves[i]);
    }
  }
  clip.root_motion = {};
  return {};
}

}  // namespace tarsus::python
