#pragma once

#include <string>

#include "vision/reference.hpp"

namespace tarsus::detail::vision {

/// One map of Reference::texture.
[[nodiscard]] Plane map_texture(const Plane& level);

/// What will make the picture track poorly, as a sentence; empty if nothing will.
/// Requires its levels and texture.
[[nodiscard]] std::string judge_texture(const Reference& picture);

}  // namespace tarsus::detail::vision
