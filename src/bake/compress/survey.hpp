#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <vector>

#include "anim/pose_layout.hpp"
#include "bake/compress/job.hpp"
#include "bake/compress/rotation_frame.hpp"

namespace tarsus::detail {

/// The share of its rest size at which a joint is judged while it is smaller. Without a floor, a
/// hidden joint could hold anything, which would show as soon as it is blended with another clip.
inline constexpr double kSmallestJudgedSize = 0.1;

struct Interval {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void add(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  [[nodiscard]] double middle() const { return (low + high) / 2; }
  [[nodiscard]] double farthest_from(double value) const {
    return std::max(high - value, value - low);
  }
};

struct JointSurvey {
  /// The frame for a rotation that moves, and the one for a rotation that does not.
  RotationFrame moving;
  RotationFrame still;
  /// The most that the rotation differs from the rest pose's and from the still frame's centre.
  double from_rest = 0;
  double from_still = 0;
  /// Whether the turn needs its w: it goes too far or too fast to be divided by it.
  bool is_wide = false;
  /// Whether it makes an odd number of full turns, which leaves its quaternion negated.
  bool ends_negated = false;
  /// What each component's channel would have to hold.
  std::array<Interval, kComponents> ranges;
  /// The most metres that a point moves for one unit of each component.
  std::array<double, kComponents> levers{};
};

/// How far everything in a clip moves and how much that matters.
struct Survey {
  std::vector<JointSurvey> joints;
  std::vector<Interval> tracks;
};

[[nodiscard]] Survey survey_motion(const Job& job, std::span<const Moment> rows);

/// A rotation as its channels hold it.
[[nodiscard]] std::array<double, 4> channels_of(std::array<double, 4> turn, bool is_wide);

}  // namespace tarsus::detail
