#pragma once

#include <span>

#include "play/foot_ik/foot_lock.hpp"

namespace tarsus::detail {

/// Where the body goes, as a move of the world from where the pose has it over height 0. `goals`
/// are those of the feet, and `slack` is how far it may come down on level ground.
[[nodiscard]] Transformd adjust_pelvis(std::span<const Foot> feet, std::span<const LegGoal> goals,
                                       double lean, double slack, bool is_new,
                                       PlantedBody& body) noexcept;

}  // namespace tarsus::detail
