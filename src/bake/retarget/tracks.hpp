#pragma once

#include <set>
#include <string>
#include <vector>

#include "tarsus/scene/scene.hpp"

namespace tarsus::retargeting {

/// A clip's float tracks, for the rig. A morph weight or an expression goes to each morph target or
/// expression of its name, and joins `left_out` if there is none. Any other track stays as it is.
[[nodiscard]] std::vector<SourceTrack> carry_tracks(const Scene& source, const SourceClip& clip,
                                                    const Scene& rig, std::span<const double> times,
                                                    std::set<std::string>& left_out);

}  // namespace tarsus::retargeting
