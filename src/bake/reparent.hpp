#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tarsus/bake/scene.hpp"

// Rewriting a joint's curves so that it stays where it was under other parents.

namespace tarsus::detail {

struct JointInClip {
  const JointCurves* curves = nullptr;
  Transformd rest;
};

/// Whether a transform scales all axes alike, and not to nothing. Only such a one can be undone, or
/// merged into a child's transform, without shear.
[[nodiscard]] bool keeps_shape(const Transformd& transform) noexcept;

/// The inverse. Requires keeps_shape(transform).
[[nodiscard]] Transformd undo(const Transformd& transform) noexcept;

[[nodiscard]] bool is_still(const JointCurves& curves);

/// Turns a joint's transform into `prefix` times it at all times, keeping every key and tangent.
/// Requires keeps_shape(prefix).
void premultiply(const Transformd& prefix, JointCurves& curves, Transformd& rest);

struct Resampled {
  JointCurves curves;
  /// Whether the product had shear, which the curves cannot hold.
  bool lost_shear = false;
};

/// Curves for `prefix` times the transforms of all the links of `chain`, keyed at `times`.
[[nodiscard]] Resampled resample(const Transformd& prefix, std::span<const JointInClip> chain,
                                 const std::shared_ptr<const std::vector<double>>& times);

}  // namespace tarsus::detail
