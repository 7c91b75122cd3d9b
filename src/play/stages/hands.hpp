#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "play/body_clip.hpp"
#include "tarsus/ik/two_bone.hpp"
#include "tarsus/play/stages.hpp"

namespace tarsus::detail {

struct PinnedHand {
  Limb limb;
  Vec3d position;
  /// Zero for none.
  Quatd rotation;
  /// From 0 to 1, and its change in a second. With neither, the entry is free.
  double hold = 0;
  double rate = 0;
};

using HandsState = std::array<PinnedHand, 4>;

/// GraphData::hinges.
[[nodiscard]] std::vector<Vec3> find_hinges(const Skeleton& skeleton,
                                            std::span<const BodyClip> clips);

void run_hands(const StageFrame& frame, Pose& pose) noexcept;

}  // namespace tarsus::detail
