#pragma once

#include "tarsus/anim/format.hpp"
#include "tarsus/anim/skeleton.hpp"
#include "tarsus/anim/skin.hpp"

namespace tarsus::detail {

[[nodiscard]] Result<Skeleton> read_skeleton(const Section& section, Allocator* allocator);

[[nodiscard]] Result<Skin> read_skin(const Section& section, const Skeleton& skeleton);

}  // namespace tarsus::detail
