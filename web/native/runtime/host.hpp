#pragma once

#include "bridge.hpp"
#include "tarsus/core/vec3.hpp"

// What the runtime asks of JavaScript in the middle of an update.

namespace tarsus::web {

/// The height of the ground, or NaN. It may give the normal to `vector_set`.
TARSUS_IMPORT(double, ground_at, (double x, double y, double z, Vec3d* normal));

/// The name stays where it is for as long as its graph lives.
TARSUS_IMPORT(void, event_fired, (std::size_t character, const char* name, std::size_t size));

}  // namespace tarsus::web
