#pragma once

#include <span>

#include "bake/compress/rows.hpp"
#include "bake/compress/segment.hpp"

// Float tracks use the joints' channels, but each stands alone and has a bound of its own.

namespace tarsus::detail {

/// Fills in the tracks' curves and residuals. False if the rows do not fit in one segment.
[[nodiscard]] bool encode_tracks(const Job& job, const Layout& layout, std::span<const Row> rows,
                                 Segment& segment);

}  // namespace tarsus::detail
