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

/// Sets whether the blend plays backwards, and leads it to the side of its seams that it is to be
/// on.
void choose_way(const Node& node, const BlendWeights& weights, double seconds, Pace& pace) noexcept;

[[nodiscard]] StrideWarp warp_of(const GraphData& graph, const BlendWeights& weights,
                                 const Pace& pace) noexcept;

}  // namespace tarsus::detail
