#pragma once

#include <vector>

#include "tarsus/anim/archive.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::detail {

/// The archive's clips as curves that play the same. An additive clip gets the rest pose as its
/// base.
[[nodiscard]] std::vector<SourceClip> decompress_clips(const Archive& archive);

/// Fails if those would take gigabytes on a rig of so many joints, which a few bytes can ask for.
[[nodiscard]] Result<void> check_decompressed_size(const Archive& archive, std::size_t joints);

}  // namespace tarsus::detail
