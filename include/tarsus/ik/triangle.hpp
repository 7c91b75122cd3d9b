#pragma once

#include <cmath>

#include "tarsus/core/math.hpp"

// Analytic two-bone IK in the plane of the bend: the triangle of an upper bone, a lower bone and
// the span between their far ends. Solvers that set an angle take it from the law of cosines, and
// those that place the knee take it from Heron's formula, which needs no trigonometry.

namespace tarsus::detail {

/// Radians from straight, in [0, pi]. A span that the bones cannot make gives 0 or pi.
/// Requires bones that have a length.
[[nodiscard]] inline double two_bone_bend(double upper, double lower,
                                          double squared_span) noexcept {
  return tarsus::acos((squared_span - upper * upper - lower * lower) / (2 * upper * lower));
}

/// Where the knee is from the start of the upper bone, times twice the span.
struct KneeOffset {
  double along;
  /// Not negative. It is also four times the triangle's area.
  double across;
};

/// Requires |upper - lower| <= span <= upper + lower.
[[nodiscard]] inline KneeOffset two_bone_knee(double upper, double lower, double span) noexcept {
  const double shortest = std::abs(upper - lower);
  const double longest = upper + lower;
  // Heron's factors are exact when the triangle is flat.
  return {span * span + upper * upper - lower * lower,
          std::sqrt((longest - span) * (longest + span) * (span - shortest) * (span + shortest))};
}

}  // namespace tarsus::detail
