#pragma once

#include <span>

#include "bake/compress/meter.hpp"
#include "bake/compress/timeline.hpp"
#include "tarsus/core/box.hpp"

namespace tarsus::detail {

/// The box around the rig's hulls, with `error` to spare, while the clip that `meter` has loaded
/// plays.
[[nodiscard]] Box measure_bounds(const Rig& rig, std::span<const Moment> rows, double error,
                                 Meter& meter);

}  // namespace tarsus::detail
