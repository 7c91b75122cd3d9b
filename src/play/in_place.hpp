#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "tarsus/anim/marks.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/core/function_ref.hpp"

namespace tarsus::detail {

/// Two places on a path that lie far apart, at which a joint shows whether it travels.
struct PathProbes {
  /// Requires a key.
  explicit PathProbes(std::span<const RootKey> path) noexcept;

  std::array<RootKey, 2> keys;
  /// Metres and radians together.
  double distance = 0;
};

/// A joint's local transform at one of the probes.
using ProbedJoint = FunctionRef<Transform(std::size_t probe, int joint)>;

/// The lowest joint above the body that stays where it is while the body travels, such as an
/// armature's node; or -1.
[[nodiscard]] int find_holder(const Skeleton& skeleton, const PathProbes& probes,
                              ProbedJoint local_at) noexcept;

/// Moves every joint from `along` back to the origin, except for `holder` and those above it.
void remove_path(const Placement& along, int holder, Pose& pose) noexcept;

}  // namespace tarsus::detail
