#pragma once

#include <vector>

#include "bake/compress/clip_encoder.hpp"

namespace tarsus::detail {

/// Encodes the scene's clips side by side. Fails with the same clip whatever order the threads ran
/// in, and where an error that was asked for is too small, names the smallest round one that works.
[[nodiscard]] Result<std::vector<EncodedClip>> encode_clips(const Scene& scene, const Rig& rig,
                                                            const CompressOptions& options);

}  // namespace tarsus::detail
