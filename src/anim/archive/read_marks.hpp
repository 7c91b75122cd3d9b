#pragma once

#include <string_view>

#include "anim/clip_data.hpp"
#include "tarsus/anim/format.hpp"

namespace tarsus::detail {

/// Gives the clip its events, contacts and root motion.
[[nodiscard]] Result<void> read_marks(const Section& section, ClipData& clip);

}  // namespace tarsus::detail
