#pragma once

#include <cstddef>
#include <vector>

#include "tarsus/anim/skeleton.hpp"
#include "tarsus/scene/scene.hpp"

// The payloads of the sections that all clips share.

namespace tarsus::detail {

[[nodiscard]] std::vector<std::byte> write_skeleton(const Skeleton& skeleton);

[[nodiscard]] std::vector<std::byte> write_skin(const SourceSkin& skin);

}  // namespace tarsus::detail
