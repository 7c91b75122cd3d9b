#pragma once

#include <array>
#include <span>
#include <vector>

#include "bake/compress/bezier.hpp"
#include "bake/compress/motion.hpp"
#include "bake/compress/rotation_frame.hpp"
#include "tarsus/anim/format.hpp"

namespace tarsus::detail {

/// The share of its rest size at which a joint is judged while it is smaller. Without a floor, a
/// hidden joint could hold anything, which would show as soon as it is blended with another clip.
inline constexpr double kSmallestJudgedSize = 0.1;

/// The most that each thing comes to in any frame.
struct JointSurvey {
  RotationStatistics rotations;
  /// Metres that a point of the subtree moves for one unit of each component: a radian, or the
  /// joint's own units.
  std::array<double, kComponents> levers{};
  /// Metres in one of the joint's own units.
  double size = 0;
  /// Metres from its parent, and along each axis from the origin of model space.
  double bone = 0;
  Vec3d position;
};

/// How far everything in a clip moves and how much that matters, whatever error is asked for.
struct Survey {
  std::size_t frame_count = 0;
  std::vector<JointSurvey> joints;
  /// Each holds all of a track's values.
  std::vector<Interval> tracks;
};

[[nodiscard]] Survey survey_motion(const Motion& motion, std::span<const double> frames);

}  // namespace tarsus::detail
