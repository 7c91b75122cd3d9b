#pragma once

#include <array>
#include <string_view>

#include "tarsus/jobs/robot.hpp"

namespace tarsus::detail {

inline constexpr std::array<std::string_view, 6> kKneeWords{"backward", "forward", "inward",
                                                            "outward",  "up",      "down"};

/// The robot again, standing with its knees that way, or why it cannot. `first` was made from the
/// description.
[[nodiscard]] Result<Robot> with_knees(const Robot& first, KneeDirection wanted,
                                       RobotDescription description);

/// Whether the knees point toward one another, though nothing in the file says that they must.
[[nodiscard]] bool are_knees_a_guess(const Robot& robot, const RobotDescription& description);

}  // namespace tarsus::detail
