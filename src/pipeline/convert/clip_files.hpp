#pragma once

#include <span>
#include <string>
#include <vector>

#include "tarsus/scene/scene.hpp"

namespace tarsus::detail {

/// The path for each clip, if `pattern` has `{clip}` in it; or else none.
[[nodiscard]] std::vector<std::string> clip_paths(const std::string& pattern,
                                                  std::span<const SourceClip> clips);

}  // namespace tarsus::detail
