#pragma once

#include <cmath>

#include "bridge.hpp"
#include "tarsus/play/foot_planting.hpp"

// What the runtime asks of JavaScript in the middle of an update.

namespace tarsus::web {

/// The height of the ground, or NaN. It may give its normal and its movement to `ground_set`.
TARSUS_IMPORT(double, ground_at, (double x, double y, double z, Ground* hit));

/// Runs a stage of the user's on the pose that was lent to it.
TARSUS_IMPORT(void, stage_run,
              (std::size_t stage, double seconds, bool is_teleported, std::byte* state));

/// The name stays where it is for as long as its graph lives.
TARSUS_IMPORT(void, event_fired, (std::size_t character, const char* name, std::size_t size));

inline constexpr auto kHostsGround = [](Vec3d point) -> std::optional<Ground> {
  Ground hit;
  hit.height = ground_at(point.x, point.y, point.z, &hit);
  return std::isnan(hit.height) ? std::nullopt : std::optional(hit);
};

}  // namespace tarsus::web
