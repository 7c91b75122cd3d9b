#pragma once

#include "tarsus/play/stages.hpp"

// The first stage. `part` is its bytes of a character's state.

namespace tarsus::detail {

[[nodiscard]] std::size_t inertialization_bytes(const Pose& pose) noexcept;

/// Whether it will want the scratch's entered state when it next runs.
[[nodiscard]] bool is_triggered(std::span<std::byte> part) noexcept;

/// Whether that is to fade from a pose that it was given.
[[nodiscard]] bool has_given_pose(std::span<std::byte> part) noexcept;

/// For a character whose last poses it has not seen.
void forget_poses(std::span<std::byte> part) noexcept;

void run_inertialization(const StageFrame& frame, Pose& pose);

/// For a later stage: how much is left of a pose that was given to fade from, which fits its
/// ground.
[[nodiscard]] double given_pose_weight(const StageFrame& frame) noexcept;

/// For a later stage: whether it has added to the pose.
[[nodiscard]] bool is_inertializing(const StageFrame& frame) noexcept;

}  // namespace tarsus::detail
