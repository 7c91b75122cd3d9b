#pragma once

#include <span>
#include <string_view>

#include "tarsus/legs/gait.hpp"

namespace tarsus {

/// One of a file's `own` gaits or of gait_names. If `name` is empty, the usual one for so many
/// legs.
[[nodiscard]] Result<Gait> choose_gait(const Robot& robot, std::span<const Gait> own,
                                       std::string_view name);

}  // namespace tarsus
