#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "legs/collision/convex.hpp"
#include "tarsus/legs/collision.hpp"

namespace tarsus::detail {

/// Metres. Boxes that overlap have a gap of just 0, so a gap must be more than that.
inline constexpr double kTouching = by_precision(1e-9, 1e-6);

/// How deep a part may go into an earlier one, with which it overlaps by design.
struct Allowance {
  std::uint16_t part = 0;
  double depth = 0;
};

/// One shape of a link, in that link's frame.
struct CollisionPart {
  std::size_t link = 0;
  ConvexShape shape;
  /// The box about its points, and how far they are from the link's origin at most.
  Vec3d centre;
  Vec3d half;
  double reach = 0;
  /// Among the model's parts.
  std::uint16_t index = 0;
  std::vector<Allowance> allowances;
  /// A linkage's limits are two parts, which are paired only with each other: the pointer on the
  /// tibia, and on the femur the middle of its range. Each is one point, seen from `centre`. This
  /// is half of that range, and 0 in other parts.
  double half_range = 0;
};

struct CollisionModel {
  /// In the order of their links.
  std::vector<CollisionPart> parts;
  /// The parts that must stay apart, the lower index first.
  std::vector<std::array<std::uint16_t, 2>> pairs;
  /// How far each link is from its parent, with its joint at zero.
  std::vector<double> link_offsets;
  /// The legs' mean span or, without legs, half of the robot's reach.
  double scale = 0;
};

/// Negative if they overlap by more than they may. From `enough` on, it is only a lower bound.
/// Requires that `a` is the earlier part.
[[nodiscard]] double gap_between(const CollisionPart& a, const CollisionPart& b,
                                 std::span<const LinkFrame> frames, double enough) noexcept;

/// Requires all of the robot but this and its skeleton. Fails if it has too many shapes, or a link
/// that may touch one that does not exist.
[[nodiscard]] Result<CollisionModel> make_collision_model(const Robot& robot);

}  // namespace tarsus::detail
