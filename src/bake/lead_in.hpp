#pragma once

#include "tarsus/bake/scene.hpp"

namespace tarsus {

/// Seconds for which a clip stands still because its keys have not begun; 0 if it has none. A curve
/// of one key is the same at all times, so it counts only in a clip that has no longer curve.
[[nodiscard]] double lead_in(const SourceClip& clip);

/// Moves the clip's keys, and its end, earlier by lead_in(clip).
void trim_lead_in(SourceClip& clip);

}  // namespace tarsus
