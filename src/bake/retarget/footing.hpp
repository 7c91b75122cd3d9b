#pragma once

#include <span>
#include <vector>

#include "bake/retarget/body.hpp"
#include "bake/retarget/smoothing.hpp"

namespace tarsus::retargeting {

/// One foot at one frame.
struct Footing {
  Vec3d ankle;
  Quatd foot;
  Quatd toe;
  /// Whether the source rests on each.
  bool ankle_down = false;
  bool ball_down = false;

  [[nodiscard]] bool is_down() const { return ankle_down || ball_down; }
};

/// Moves a foot so that whatever is down stays still, at its standing height, and nothing sinks.
/// The floor must not move under it.
void hold_foot(std::span<const double> times, const Sole& sole, double leg,
               std::span<Footing> track);

}  // namespace tarsus::retargeting
