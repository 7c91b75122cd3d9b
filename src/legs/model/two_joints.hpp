#pragma once

#include <optional>
#include <span>

#include "tarsus/legs/robot.hpp"

// A leg of two joints moves its foot on a surface: a plane, or a sphere or a torus about its hip.
// So it can choose the foot's height and its place along one level direction, and no more.

namespace tarsus::detail {

/// Leg::travel with the joints at `values`. None unless there are two that lift the foot and move
/// it.
[[nodiscard]] std::optional<Vec3d> travel_of(const Leg& leg, std::span<const double> values);

/// Brings the foot level with `target`, as seen along `up`, and abreast of it along Leg::travel,
/// without changing branch. Where it cannot, goes as near as it can and returns false.
bool reach_abreast(const Leg& leg, Vec3d target, Vec3d up, std::span<double> values) noexcept;

}  // namespace tarsus::detail
