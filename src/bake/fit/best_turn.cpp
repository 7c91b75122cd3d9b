#include "bake/fit/best_turn.hpp"

#include <algorithm>
#include <cmath>

namespace tarsus::detail {
namespace {

constexpr int kMostSweeps = 64;

/// The best turn about one axis, which has a closed form. None if that would gain almost nothing,
/// as about the line that all the vectors lie on.
Quatd best_about(Vec3d axis, std::span<const Aim> aims, Quatd so_far) {
  double sine = 0;
  double cosine = 0;
  double size = 0;
  for (const Aim& aim : aims) {
    const Vec3d from = project_on_plane(rotate(so_far, aim.from), axis);
    sine += dot(cross(from, aim.to), axis);
    cosine += dot(from, aim.to);
    size += length(aim.from) * length(aim.to);
  }
  if (std::abs(sine) + std::abs(cosine) <= 1e-4 * size) return {};
  return Quatd::from_axis_angle(axis, atan2(sine, cosine));
}

}  // namespace

Quatd best_turn(std::span<const Aim> aims) {
  if (aims.empty()) return {};
  const Aim& main = *std::ranges::max_element(
      aims, {}, [](const Aim& aim) { return length(aim.from) * length(aim.to); });
  Quatd turn = shortest_arc(main.from, main.to);
  if (aims.size() == 1 || length(main.to) == 0) return turn;

  // The twist about the longest vector is the least certain, so it gets an axis of its own.
  const Quatd axes = shortest_arc({1, 0, 0}, main.to);
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    const Quatd before = turn;
    for (const Vec3d axis : {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, 0, 1}})
      turn = normalized(best_about(rotate(axes, axis), aims, turn) * turn);
    if (length((conjugate(before) * turn).xyz()) < 1e-10) break;
  }
  return turn;
}

}  // namespace tarsus::detail
