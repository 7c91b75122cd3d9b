#pragma once

#include <vector>

#include "tarsus/scene/scene.hpp"

// A clip's events, contacts and root motion.

namespace tarsus::detail {

[[nodiscard]] Result<void> check_marks(const SourceClip& clip);

void scale_marks(SourceClip& clip, double factor);

/// Makes every mark earlier by `seconds`. Those that would fall before the start are at the start.
void advance_marks(SourceClip& clip, double seconds);

/// Sorted by joint, and then by time.
[[nodiscard]] std::vector<Contact> by_joint_and_time(std::vector<Contact> contacts);

}  // namespace tarsus::detail
