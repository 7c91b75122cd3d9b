#pragma once

#include <string_view>

#include "tarsus/bake/edit.hpp"
#include "tarsus/core/euler.hpp"

namespace tarsus {

/// `x`, `y` or `z`, and `zxy` and its five kin, in any letter case. Fail with kInvalidArgument.
[[nodiscard]] Result<Axis> parse_axis(std::string_view text);
[[nodiscard]] Result<EulerOrder> parse_rotation_order(std::string_view text);

}  // namespace tarsus
