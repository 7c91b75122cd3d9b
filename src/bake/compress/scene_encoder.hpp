#pragma once

#include <vector>

#include "bake/compress/clip_encoder.hpp"

namespace tarsus::detail {

/// Metres. No error or shell may be more.
inline constexpr double kLargestLength = 1000;

/// Encodes the scene's clips side by side. Fails with the same clip whatever order the
/// threads ran in, and where the error is too small finds the smallest round one that works.
[[nodiscard]] Result<std::vector<EncodedClip>> encode_clips(const Scene& scene, const Rig& rig,
                                                            const CompressOptions& options);

}  // namespace tarsus::detail
