#pragma once

#include "play/graph/graph_data.hpp"

// Fits a blend of gaits to a velocity that it does not have by itself, and to stairs.

namespace tarsus::detail {

/// The clock applies the rate, and foot IK the rest.
struct StrideWarp {
  /// What multiplies the cadence. Negative plays the gait backwards.
  double rate = 1;
  /// What multiplies the length of a stride.
  double stride = 1;
  /// Radians about +y by which the strides are turned.
  double angle = 0;
};

inline constexpr double kWholeStart = 65536;

/// The most weight that steps may have in the pose. Above 0, and eased by two parabolas.
[[nodiscard]] inline double most_stepping(const Pace& pace) noexcept {
  const double left = pace.start_left / kWholeStart;
  return left > 0.5 ? 2 * (1 - left) * (1 - left) : 1 - 2 * left * left;
}

/// Lets the smoothed part of the state's pace follow the rest.
void smooth_pace(const GraphData& graph, double seconds, GraphState& state) noexcept;

inline constexpr double kWholeBackness = 127;

/// Leads the pace to the side of its seams on which the blend is to be.
void cross_seams(const Node& node, const BlendWeights& weights, double seconds,
                 Pace& pace) noexcept;

/// Whether the blend is to go so far against its own direction that it plays backwards.
[[nodiscard]] inline bool is_reversed(const BlendWeights& weights, const Pace& pace) noexcept {
  // The squared cosines of 100 and 110 degrees. The gap keeps it from flipping to and fro.
  const double limit = pace.is_reversed != 0 ? 0.03 : 0.117;
  const double along = dot(weights.natural, weights.wanted);
  return along < 0 && along * along > limit * dot(weights.natural, weights.natural) *
                                          dot(weights.wanted, weights.wanted);
}

[[nodiscard]] StrideWarp warp_of(const GraphData& graph, const BlendWeights& weights,
                                 const Pace& pace) noexcept;

}  // namespace tarsus::detail
