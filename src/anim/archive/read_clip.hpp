#pragma once

#include "anim/clip_data.hpp"
#include "tarsus/anim/format.hpp"

namespace tarsus::detail {

/// Finds the parts of a clip and checks every count, index and offset that a kernel will trust.
/// The result points into the section and the skeleton.
[[nodiscard]] Result<ClipData> read_clip(const Section& section, const SkeletonData& skeleton);

}  // namespace tarsus::detail
