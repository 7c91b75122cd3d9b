#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "tarsus/core/matrix.hpp"
#include "tarsus/scene/scene.hpp"

// Walking the hierarchy, and reparenting and pruning: changing the hierarchy so that every joint
// that stays keeps its place in model space.

namespace tarsus::detail {

/// The joint and its ancestors, upwards. Empty for -1.
[[nodiscard]] std::vector<int> ancestors_of(const Scene& scene, int joint);

/// Whether `joint` is `ancestor` or below it.
[[nodiscard]] bool descends(const Scene& scene, int joint, int ancestor);

/// The lowest joint that both descend from, or -1.
[[nodiscard]] int common_ancestor(const Scene& scene, int a, int b);

/// The joints from `top` down to `bottom`; only those two if one is not below the other.
[[nodiscard]] std::vector<int> chain_between(const Scene& scene, int top, int bottom);

/// Whether a transform scales all axes alike, and not to nothing. Only such a one can be undone, or
/// merged into a child's transform, without shear.
[[nodiscard]] bool keeps_shape(const Transformd& transform) noexcept;

/// Whether the matrix's axes are further from right angles than rounding would leave them, so that
/// no translation, rotation and scale make it.
[[nodiscard]] inline bool is_sheared(const Mat4d& matrix) noexcept {
  const auto leans = [&](std::size_t a, std::size_t b) {
    return std::abs(dot(normalized(matrix.column(a)), normalized(matrix.column(b)))) > 1e-4;
  };
  return leans(0, 1) || leans(1, 2) || leans(2, 0);
}

/// The inverse. Requires keeps_shape(transform).
[[nodiscard]] Transformd undo(const Transformd& transform) noexcept;

/// Whether every curve is constant.
[[nodiscard]] bool is_still(const JointCurves& curves);

/// Turns a joint's transform into `prefix` times it at all times, keeping every key and tangent.
/// Requires keeps_shape(prefix).
void premultiply(const Transformd& prefix, JointCurves& curves, Transformd& rest);

struct JointInClip {
  const JointCurves* curves = nullptr;
  Transformd rest;
};

struct Resampled {
  JointCurves curves;
  /// Whether the product had shear, which the curves cannot hold.
  bool lost_shear = false;
};

/// Curves for `prefix` times the transforms of all the links of `chain`, keyed at `times`.
[[nodiscard]] Resampled resample(const Transformd& prefix, std::span<const JointInClip> chain,
                                 const std::shared_ptr<const std::vector<double>>& times);

/// Removes the joints that are not `kept`, with their curves. Their meshes hang on the nearest
/// joint that is, and those without a child or a mesh become sockets. Requires parents before
/// children, and that each kept joint's parent and each skin's joints are kept.
void prune_joints(Scene& scene, const std::vector<bool>& kept);

}  // namespace tarsus::detail
