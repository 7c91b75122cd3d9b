#pragma once

#include "play/matching/library.hpp"

namespace tarsus::detail {

/// Joints whose places tell one posture from another: some of all those that are not in a leg.
[[nodiscard]] std::vector<int> posture_joints(const Skeleton& skeleton, const FeatureSet& set);

/// Sets `oddness`, `is_idle` and `stands`.
/// `named_idle` says of each clip whether its author called it an idle.
void find_oddness(const MeasuredFrames& frames, const std::vector<bool>& named_idle, double size,
                  MotionLibrary& library);

}  // namespace tarsus::detail
